from datetime import UTC
from textwrap import dedent

from npi.formats.evidence import Supplied, read_results
from npi.formats.input_file import InputFile
from npi.model.evidence.results import Result


class Read:
    """What a file gave."""

    def __init__(self, source, zone=UTC, **supplied):
        items = list(read_results(source, Supplied(**supplied), zone))
        self.results = [item for item in items if isinstance(item, Result)]
        self.diagnostics = [item for item in items if not isinstance(item, Result)]
        self.errors = [found for found in self.diagnostics if found.severity == "error"]
        self.bad_lines = [found.line for found in self.errors]
        self.said = " ".join(map(str, self.diagnostics))

    def named(self, name):
        return [result for result in self.results if name in (result.check, result.metric)]

    def one(self, name):
        (result,) = self.named(name)
        return result

    def values(self, name):
        return [result.value for result in self.named(name)]

    def statuses(self, name):
        return [result.status for result in self.named(name)]

    @property
    def content(self):
        return [result._replace(origin=None) for result in self.results]

    @property
    def green(self):
        """The results that could meet a criterion."""
        return [result for result in self.results if result.status in (None, "pass")]


def read(content, zone=UTC, **supplied):
    data = content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode()
    return Read(InputFile.of_bytes("sample", data), zone, **supplied)


def said(got):
    return [(each.check or each.metric, each.device, each.status, each.value) for each in got.results]
