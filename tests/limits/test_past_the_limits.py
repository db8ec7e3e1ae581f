"""Through the real commands: the limit is named, memory stays bounded, and the store is as it was."""

import gzip
import io
import resource
import sys
import zipfile
from contextlib import redirect_stderr

import pytest

from npi.cli.main import application, main
from npi.formats import yaml_tree
from tests.faults.contents import contents_at
from tests.faults.steps import load_program, run
from tests.store.processes import at_once
from tests.support.workbooks import workbook

MB = 2**20
MAX_CPU_SECONDS = 120
"""Far more than any case needs. It ends one that would run for hours."""
HEAD = "id: atlas\nstart: 2027-03-01\ntpms: [tpm]\n"
PROJECT = '<Project xmlns="http://schemas.microsoft.com/project">'
TABLE = "id,name,duration\n"
LOAD, IMPORT, ADD = ("load",), ("import", "atlas"), ("evidence", "add", "atlas")
UNITS, BUGS, DELIVERIES = ((kind, "import", "atlas") for kind in ("units", "bugs", "deliveries"))


def rows(header, row, count):
    return f"{header}\n" + "".join(f"{row.replace('#', str(n))}\n" for n in range(count))


def sheet(name, header, row, count):
    return workbook(
        {
            name: [line.split(",") for line in rows(header, row, count).splitlines()],
            "Plan": [["Task", "Duration"], ["Rack", "2d"]],
        }
    )


def listed(key, item, count):
    return HEAD + f"{key}:\n" + "".join(f"- {item.replace('#', str(n))}\n" for n in range(count))


def task(fields):
    return HEAD + f"tasks: [{{id: a, estimate: 1d, {fields}}}]\n"


def aliased(first, step, count):
    """Each anchor is made of the one before."""
    steps = (f"a{n + 1}: &a{n + 1} {step.replace('#', f'*a{n}')}\n" for n in range(count))
    return HEAD + f"a0: &a0 {first}\n" + "".join(steps)


def packed(head, filler):
    """Ten gigabytes."""
    return gzip.compress(head.encode()) + gzip.compress(filler * (MB // len(filler))) * 10_000


def swollen_workbook():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as book:
        book.writestr("[Content_Types].xml", "<Types/>")
        book.writestr("xl/workbook.xml", "<workbook/>")
        book.getinfo("xl/workbook.xml").file_size = 300 * MB  # no more than this is ever unpacked
    return data.getvalue()


CASES = {
    "tasks": (
        LOAD,
        lambda: HEAD + "tasks: [" + "a," * 500_001 + "]",
        "500,001 tasks, and the limit is 500,000",
    ),
    "rows": (IMPORT, lambda: TABLE + "1,a,1\n" * 500_001, "over 500,000 rows"),
    "criteria": (LOAD, lambda: listed("criteria", "c#", 10_001), "the limit is 10,000"),
    "phases": (LOAD, lambda: listed("phases", "p#", 101), "the limit is 100"),
    "axes": (LOAD, lambda: listed("axes", "{id: a#}", 501), "the limit is 500"),
    "groups": (LOAD, lambda: listed("product_groups", "g#", 501), "501 product groups"),
    "plans": (LOAD, lambda: listed("plans", "#.csv", 501), "501 plans"),
    "errors": (LOAD, lambda: listed("tasks", "{id: t#, estimate: soon}", 5000), "first 1,000 errors"),
    "lost parents": (LOAD, lambda: listed("tasks", "{id: t#, parent: p#, estimate: 1}", 3000), "first 1,000"),
    "repeated keys": (LOAD, lambda: HEAD * 100_000, "first 1,000 errors"),
    "hosts": (LOAD, lambda: HEAD + "nodes: n[1-99999]x[1-99999]", "over 200,000 nodes"),
    "host name": (LOAD, lambda: HEAD + f"nodes: {'n' * MB}[1-99999]", "over 255 characters"),
    "link": (LOAD, lambda: task(f"after: a{' ' * MB}b"), "over 1,000 characters"),
    "servers": (LOAD, lambda: task("servers: {lab: 10000001}"), "more than 10,000,000 servers"),
    "year": (LOAD, lambda: task("deadline: 3000-01-01"), "1900 to 2999"),
    "duration": (LOAD, lambda: task(f"remaining: {'9' * MB}"), "over 100 years"),
    "no duration": (LOAD, lambda: task(f"remaining: {'9' * MB}!"), "is not a duration"),
    "phase": (LOAD, lambda: HEAD + f"phases: {'9' * MB}x", "at most 100 characters"),
    "file name": (LOAD, lambda: HEAD + 'plans: ["a\\0b"]', "does not fit"),
    "tiny bar": (
        LOAD,
        lambda: HEAD + "criteria: [{id: a, phase: dvt, rule: {kind: failure_rate, at_most: 1e-320}}]",
        "0.000001",
    ),
    "nesting": (LOAD, lambda: HEAD + "name: " + "[" * MB, "over 50 levels"),
    "nested aliases": (LOAD, lambda: aliased("x", "[[[#]]]", 1000), "over 50 levels"),
    "aliased values": (LOAD, lambda: aliased("x", "[#, #, #, #]", 30), "over 2,000,000 values"),
    "aliased text": (LOAD, lambda: aliased("x" * MB, "[#, #, #, #]", 8), "or 64 MB"),
    "tag": (LOAD, lambda: HEAD + "name: !!python/name:os.getcwd ''", "has no meaning here"),
    "whole file": (LOAD, lambda: packed(HEAD, b"# a\n"), "over 256 MB"),
    "line": (ADD, lambda: packed('{"check": "a", "status": "pass", "time": "2020-01-01"}\n', b"x"), "64 MB"),
    "node": (
        ADD,
        lambda: f'{{"check": "a", "status": "pass", "time": "2020-01-01", "node": "a{" " * 200_000}b"}}\n',
        "over 255 characters",
    ),
    "workbook": (IMPORT, swollen_workbook, "unpacks to over 256 MB"),
    "cell": (IMPORT, lambda: f"{TABLE}1,a,1\n2,{'a' * 2 * MB},1\n", "1,048,576"),
    "units": (UNITS, lambda: rows("serial,node", "S#,n#", 400_000), "the limit is 50,000"),
    "components": (
        UNITS,
        lambda: "serial" + "".join(f",part{n} version" for n in range(51)) + "\nS1" + ",2" * 51,
        "the limit is 50",
    ),
    "bugs": (BUGS, lambda: rows("id,severity,status", "B#,P2,Open", 200_001), "200,000"),
    "deliveries": (DELIVERIES, lambda: rows("part,promised", "Part #,2027-04-01", 20_001), "20,000"),
    "risks": (LOAD, lambda: listed("risks", "r#", 5001), "the limit is 5,000"),
    "actions": (IMPORT, lambda: sheet("Actions", "Action,Owner,Due", "Do #,tpm,2027-04-01", 5001), "5,000"),
    "JSON values": (ADD, lambda: '{"nvbandwidth": {"testcases": [' + "[]," * 6_000_000, "10,000,000 values"),
    "XML nesting": (IMPORT, lambda: PROJECT + "<Tasks>" * 100_000, "over 32 levels"),
    "XML entity": (IMPORT, lambda: f'<!DOCTYPE a [<!ENTITY b "c">]>{PROJECT}&b;</Project>', "DOCTYPE"),
}


def measured(*arguments):
    """The exit status, the messages, and by how many MB the process grew."""
    unit = MB if sys.platform == "darwin" else 1024
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS, MAX_CPU_SECONDS))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with redirect_stderr(io.StringIO()) as messages, pytest.raises(SystemExit) as stopped:
        main([str(each) for each in arguments])
    grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / unit
    return stopped.value.code, messages.getvalue(), grown


@pytest.mark.parametrize("case", CASES)
def test_input_past_a_limit_is_refused(case, write, database_url):
    command, content, limit = CASES[case]
    run(load_program, database_url)
    application()  # imports the commands, once for all the children
    before, data = contents_at(database_url), content()
    file = write("large", data if isinstance(data, bytes) else data.encode())
    strict = ["--strict"] if command in (LOAD, IMPORT, ADD) else []
    [(code, messages, grown)] = at_once([(measured, *command, file, "--as", "tpm", *strict)])
    assert (code, limit in messages) == (2, True), messages[:1000]
    assert len(messages) < 300_000
    assert grown < 400
    assert contents_at(database_url) == before


def test_a_program_file_of_too_many_values_is_refused(npi, write, monkeypatch):
    monkeypatch.setattr(yaml_tree, "MAX_VALUES", 5000)
    refused = npi("load", write("atlas.yaml", listed("viewers", "v#", 5000)))
    assert (refused.code, "over 5,000 keys and values" in refused.err) == (2, True)
