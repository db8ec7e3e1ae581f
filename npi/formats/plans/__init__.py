"""Plans from other tools, recognised by content."""

from npi.formats.plans import mspdi, table
from npi.formats.reading import PlanOptions, Reading
from npi.formats.source import Source


def read_plan(source: Source, options: PlanOptions) -> Reading:
    reader = mspdi if mspdi.recognises(source) else table
    reading: Reading = reader.read(source, options)
    return reading
