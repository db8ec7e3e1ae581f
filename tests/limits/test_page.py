import re
from pathlib import Path

from npi.api import limits, otlp
from npi.api.editor import application as editor
from npi.config import MAX_UPLOAD_BYTES, Settings
from npi.formats import input_file, yaml_tree
from npi.formats.evidence.json_text import MAX_DOCUMENT_VALUES
from npi.formats.evidence.otlp import MAX_JSON_OBJECTS, MAX_REQUEST_PARTS, MAX_REQUEST_RECORDS
from npi.formats.plans import mpxj_reader
from npi.formats.plans.mermaid import syntax, timing
from npi.formats.plans.mspdi import records
from npi.formats.tabular import grid, shapes, table, workbook
from npi.model import dates, diagnostics
from npi.model.bugs import bug
from npi.model.bugs import words as bug_words
from npi.model.evidence import hostlist
from npi.model.plan import duration, links, resources, staffing
from npi.model.program.limits import MAX_ITEMS, MAX_SERVERS
from npi.model.registers.actions import MAX_ACTIONS
from npi.services import text_validation
from npi.services.decisions import approvals, exits
from npi.services.evidence import validation
from npi.services.notifications.transports import MAX_SUBJECT_CHARACTERS
from npi.services.plans import scenarios
from npi.services.plans.editor.drafts import MAX_DRAFT_TASKS
from npi.services.week.answers import MAX_AXIS_CHARACTERS
from npi.services.week.mail import MAX_MAIL_CHARACTERS
from npi.store import engines, locks
from npi.store.results import repeats

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"


def size(limit):
    return f"{limit / 2**30:g} GB" if limit >= 2**30 else f"{limit / 2**20:g} MB"


def enforced():
    """By the words that each row begins with."""
    return {
        **{
            key.replace("_", " ").capitalize().replace("Plans", "Plan files"): n
            for key, n in MAX_ITEMS.items()
        },
        "Bugs, open or closed": bug.MAX_BUGS,
        "Bugs that are nodes": bug.MAX_BUG_NODES,
        "Characters kept of a bug's title": bug.MAX_TITLE_LENGTH,
        "Serials that one bug": bug.MAX_SERIALS,
        "Days to a bug's": bug.MAX_DAYS_TO_FIX,
        "Spellings of severity": bug_words.MAX_WORDS,
        "Actions": MAX_ACTIONS,
        "Different calendars": staffing.MAX_ADDED_CALENDARS,
        "Days in one entry": resources.MAX_DAYS_OFF,
        "Assignments, or splits": resources.MAX_ASSIGNMENTS,
        "Saved scenarios": scenarios.MAX_SCENARIOS,
        "Nodes in a host list": hostlist.MAX_NODES,
        "Characters in a host's name": hostlist.MAX_HOST_NAME_LENGTH,
        "Characters in a link": links.MAX_LINK_LENGTH,
        "Servers that one task needs": MAX_SERVERS,
        "Years that a date may name": f"{dates.YEARS[0]} to {dates.YEARS[-1]}",
        "Years in a duration": duration.MAX_YEARS,
        "Characters in a reason": text_validation.MAX_CHARACTERS,
        "Characters with an axis's colour": MAX_AXIS_CHARACTERS,
        "Characters in the weekly mail": MAX_MAIL_CHARACTERS,
        "Characters in its subject": MAX_SUBJECT_CHARACTERS,
        "Conditions on one approval": approvals.MAX_CONDITIONS,
        "A file that is read whole": size(input_file.MAX_WHOLE_BYTES),
        "A line of a file": size(input_file.MAX_LINE_CHARACTERS),
        "A gzip file": size(input_file.MAX_UNPACKED_BYTES),
        "Times its own size": input_file.MAX_PACKING_RATIO,
        "A workbook, unpacked": size(workbook.MAX_UNPACKED_BYTES),
        "The shapes of one sheet": size(shapes.MAX_DRAWING_BYTES),
        "Rows in a worksheet": workbook.MAX_ROWS,
        "Cells in a table": grid.MAX_CELLS,
        "Characters in a CSV cell": table.MAX_CELL_CHARACTERS,
        "Levels of nesting in a program file": yaml_tree.MAX_DEPTH,
        "Keys and values": yaml_tree.MAX_VALUES,
        "Values in one JSON document": MAX_DOCUMENT_VALUES,
        "Values that YAML aliases": yaml_tree.MAX_ALIASED_VALUES,
        "Text that YAML aliases": size(yaml_tree.MAX_ALIASED_CHARACTERS),
        "Levels of nesting in MS Project": records.MAX_DEPTH,
        "Records in MS Project": records.MAX_RECORDS,
        "Bars in a Mermaid": syntax.MAX_BARS,
        "Characters in a line of a Mermaid": syntax.MAX_LINE_LENGTH,
        "Days that the tasks of a Mermaid": timing.MAX_DAYS,
        "Seconds for MPXJ": mpxj_reader.MAX_SECONDS,
        "Errors listed": diagnostics.MAX_ERRORS,
        "Characters in the name of a check": validation.MAX_NAME_LENGTH,
        "Characters in a message": validation.MAX_MESSAGE_LENGTH,
        "Hours that a result's time": int(validation.CLOCK_SKEW.total_seconds() // 3600),
        "Batches that are remembered": repeats.MAX_HOLDERS,
        "Results that an exit checks": exits.MAX_RESULTS_VERIFIED,
        "An upload": size(MAX_UPLOAD_BYTES),
        "An OTLP request": size(otlp.MAX_REQUEST_BYTES),
        "Records in an OTLP request": MAX_REQUEST_RECORDS,
        "Records, attributes and values": MAX_REQUEST_PARTS,
        "Objects and lists in an OTLP": MAX_JSON_OBJECTS,
        "A request of the plan editor": size(editor.MAX_REQUEST_BYTES),
        "Unsaved tasks": MAX_DRAFT_TASKS,
        "A form": size(limits.MAX_FORM_BYTES),
        "Requests a minute": Settings().requests_per_minute,
        "Seconds that a change waits": engines.LOCK_WAIT_SECONDS,
        "Seconds that a delivery": locks.DELIVERY_WAIT_SECONDS,
    }


def test_the_page_states_each_limit_as_it_is_enforced(monkeypatch):
    monkeypatch.delenv("NPI_REQUESTS_PER_MINUTE", raising=False)
    wanted = {words: f"{limit:,}" if isinstance(limit, int) else limit for words, limit in enforced().items()}
    rows = re.findall(r"(?m)^\| (.+) \| (\d.*) \|$", PAGE.read_text(encoding="utf-8"))
    assert {next(filter(what.startswith, wanted), what): limit for what, limit in rows} == wanted
