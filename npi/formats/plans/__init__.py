"""Plans from other tools, recognised by content."""

import re

from npi.formats.plans import psplib, table
from npi.formats.reading import PlanOptions, Reading
from npi.formats.source import Source


def read_plan(source: Source, options: PlanOptions) -> Reading:
    if re.search(r"<(\w+:)?Project[\s>]", source.head) and source.head.lstrip().startswith("<"):
        from npi.formats.plans.mspdi import reader

        return reader.read(source, options)
    return (psplib if psplib.recognises(source) else table).read(source, options)
