import re
from pathlib import Path

from npi.api import limits, otlp
from npi.formats import source, yaml_tree
from npi.formats.evidence.otlp import MOST_REQUEST_RECORDS
from npi.formats.plans import through_mpxj
from npi.formats.plans.mspdi import records
from npi.formats.tables import delimited, table, workbook
from npi.model import diagnostics, duration, hostlist, links, moments
from npi.model.sizes import MOST_ITEMS, MOST_SERVERS
from npi.services import approving, scenarios, screening, settings, statements
from npi.store import engines

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"


def size(limit):
    return f"{limit / 2**30:g} GB" if limit >= 2**30 else f"{limit / 2**20:g} MB"


def enforced():
    """By the words that each row begins with."""
    return {
        **{
            key.replace("_", " ").capitalize().replace("Plans", "Plan files"): n
            for key, n in MOST_ITEMS.items()
        },
        "Saved scenarios": scenarios.MOST_SCENARIOS,
        "Nodes in a host list": hostlist.MOST_NODES,
        "Characters in a host's name": hostlist.LONGEST_HOST_NAME,
        "Characters in a link": links.LONGEST_LINK,
        "Servers that one task needs": MOST_SERVERS,
        "Years that a date may name": f"{moments.YEARS[0]} to {moments.YEARS[-1]}",
        "Years in a duration": duration.MOST_YEARS,
        "Characters in a reason": statements.MOST_CHARACTERS,
        "Conditions on one approval": approving.MOST_CONDITIONS,
        "A file that is read whole": size(source.MOST_WHOLE_BYTES),
        "A line of a file": size(source.MOST_LINE_CHARACTERS),
        "A gzip file": size(source.MOST_UNPACKED_BYTES),
        "Times its own size": source.MOST_PACKING_RATIO,
        "A workbook, unpacked": size(workbook.MOST_UNPACKED_BYTES),
        "Rows in a worksheet": workbook.MOST_ROWS,
        "Cells in a table": table.MOST_CELLS,
        "Characters in a CSV cell": delimited.MOST_CELL_CHARACTERS,
        "Levels of nesting in a program file": yaml_tree.MOST_DEPTH,
        "Keys and values": yaml_tree.MOST_VALUES,
        "Values that YAML aliases": yaml_tree.MOST_ALIASED_VALUES,
        "Text that YAML aliases": size(yaml_tree.MOST_ALIASED_CHARACTERS),
        "Levels of nesting in MS Project": records.MOST_DEPTH,
        "Records in MS Project": records.MOST_RECORDS,
        "Seconds for MPXJ": through_mpxj.MOST_SECONDS,
        "Errors listed": diagnostics.MOST_ERRORS,
        "Characters in the name of a check": screening.LONGEST_NAME,
        "Characters in a message": screening.LONGEST_MESSAGE,
        "Hours that a result's time": int(screening.CLOCK_SKEW.total_seconds() // 3600),
        "An upload": size(settings.MOST_UPLOAD_BYTES),
        "An OTLP request": size(otlp.MAX_REQUEST_BYTES),
        "Records in an OTLP request": MOST_REQUEST_RECORDS,
        "A form": size(limits.MOST_FORM_BYTES),
        "Requests a minute": settings.requests_per_minute(),
        "Seconds that a change waits": engines.LOCK_WAIT_SECONDS,
    }


def test_the_page_states_each_limit_as_it_is_enforced(monkeypatch):
    monkeypatch.delenv("NPI_REQUESTS_PER_MINUTE", raising=False)
    wanted = {words: f"{limit:,}" if isinstance(limit, int) else limit for words, limit in enforced().items()}
    rows = re.findall(r"(?m)^\| (.+) \| (\d.*) \|$", PAGE.read_text(encoding="utf-8"))
    assert {next(filter(what.startswith, wanted), what): limit for what, limit in rows} == wanted
