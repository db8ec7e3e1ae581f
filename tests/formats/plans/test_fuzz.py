"""Whatever is done to a file, reading it gives a plan that can be stored, or a diagnostic."""

import io
import os
import random
import re
import zipfile
from textwrap import dedent
from xml.sax.saxutils import escape

import pytest

from npi.model.diagnostics import InputError
from npi.model.program.program import Program
from npi.model.program.references import reference_faults
from npi.services.imports.exports import export_file
from npi.services.imports.report import import_report
from npi.store.revisions import document_of
from tests.formats.plans import test_trackers as trackers
from tests.formats.plans.reading import read
from tests.formats.plans.test_dialects import JIRA
from tests.formats.plans.test_gantt_project import RACK
from tests.formats.plans.test_mermaid import CHART
from tests.formats.plans.test_psplib import PROBLEM
from tests.formats.plans.test_tables import SEMICOLONS
from tests.services.imports.test_exports import EVERYTHING

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "60"))
DATED = "ID,Task Mode,Name,Duration,Start,Finish,Predecessors,Outline Level\n" + "".join(
    f"{n},{mode},T{n},{n} days,{n + 12}/03/27 8:00 AM,{n + 14}/03/27,{after},{level}\n"
    for n, mode, after, level in ((1, "Auto", "", 1), (2, "Manual", "", 2), (3, "Auto", "2SS+1d", 2))
)
OTHERS = (RACK, CHART, trackers.AZURE, trackers.CLICKUP, trackers.NOTION, trackers.TEAMGANTT)
ODD = [
    "",
    "0",
    "1",
    "2",
    "7",
    "-1",
    "1e400",
    "9" * 30,
    "nan",
    "²",
    "٣",
    '"',
    ",",
    ";",
    "\n",
    "\x00",
    "<",
    "&",
    "%",
]
ODD += [
    "gate:dvt",
    "1900-01-01",
    "2999-12-31",
    "31/02/27",
    "PT1H",
    "x" * 300,
    "{}",
    "rack",
    "99999",
    "é",
    ".",
]


def mutated(chance, data):
    tokens = re.split(rb"([^\w.:-])", data)
    values = [n for n, token in enumerate(tokens) if token and tokens[n - 1] not in (b"<", b"/")]
    for _ in range(chance.randint(1, 3)):
        place = chance.choice(
            [n for n in values if tokens[n] not in b"<>/"] if chance.random() < 0.9 else values
        )
        tokens[place] = chance.choice([chance.choice(ODD).encode(), tokens[chance.choice(values)]])
    lines = b"".join(tokens).split(b"\n")
    if chance.random() < 0.2:
        lines[chance.randrange(len(lines))] = chance.choice([b"", chance.choice(lines)])
    return b"\n".join(lines)


def mutated_cell(chance, sheet):
    text = chance.choice(list(re.finditer(rb"(?<=>)[^<>]+(?=</[tv]>)", sheet)))
    return sheet[: text.start()] + escape(chance.choice(ODD)).encode() + sheet[text.end() :]


def mutated_workbook(chance, data):
    """Most damage to its XML only makes it unreadable, so half of the time one cell is changed instead."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed, "w") as new:
        chosen = chance.choice([name for name in old.namelist() if re.search("sheet1|Strings|styles", name)])
        chosen, mutate = chance.choice([(chosen, mutated), ("xl/worksheets/sheet1.xml", mutated_cell)])
        for name in old.namelist():
            new.writestr(name, mutate(chance, old.read(name)) if name == chosen else old.read(name))
    return packed.getvalue()


@pytest.mark.parametrize(
    "seed", [SEMICOLONS, JIRA, DATED, PROBLEM, ".csv", ".xml", ".xlsx", *OTHERS], ids=range(13)
)
def test_a_damaged_file_never_gives_a_traceback(seed):
    original = export_file(read(EVERYTHING), seed) if seed[0] == "." else dedent(seed).encode()
    chance, outcomes = random.Random(seed), set()
    for _ in range(ROUNDS // 3 if seed == ".xlsx" else ROUNDS):
        data = (mutated_workbook if seed == ".xlsx" else mutated)(chance, original)
        try:
            reading = read(data)
            import_report(reading)
        except InputError as error:
            assert all(
                found.file or found.code in ("out-of-range", "unknown-country") for found in error.diagnostics
            )
            outcomes.add("refused")
        else:
            assert not reference_faults(Program.model_validate_json(document_of(reading.program))), data
            outcomes.add("read")
    assert outcomes == {"read", "refused"}
