"""Reads results from a cluster's tools. `catalogue` lists the readers, and picks one by a file's content."""

from npi.formats.evidence.catalogue import FORMATS, format_of
from npi.formats.evidence.feed import Format, Supplied
from npi.formats.evidence.reading import read_otlp, read_prometheus, read_results

__all__ = ["FORMATS", "Format", "Supplied", "format_of", "read_otlp", "read_prometheus", "read_results"]
