"""Results from a cluster's tools, recognised by content."""

from npi.formats.evidence.catalogue import FORMATS, format_of
from npi.formats.evidence.entry import read_otlp, read_prometheus, read_results
from npi.formats.evidence.feed import Format, Supplied

__all__ = [
    "FORMATS",
    "Format",
    "Supplied",
    "format_of",
    "read_otlp",
    "read_prometheus",
    "read_results",
]
