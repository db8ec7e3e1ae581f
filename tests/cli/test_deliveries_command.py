import json

import time_machine

from tests.reports.reading_back import text_of
from tests.support.people import ATLAS, load_program

SHEET = "Part,Supplier,Qty,ETA,Needed by\nTrays,acme,64,2027-03-12,burnin\nOptics,lumen,8,2027-03-05,burnin\n"


@time_machine.travel("2027-03-08T12:00:00Z", tick=False)
def test_deliveries_from_the_sheet_to_the_packs(store, npi, write, tmp_path):
    load_program(store, ATLAS + "suppliers: [acme]\n")
    assert "2 added" in npi("deliveries", "import", "atlas", write("parts.csv", SHEET), "--as", "tpm").out
    npi(
        "deliveries", "promise", "atlas", "trays", "2027-03-19", "--as", "acme", "--reason", "Late connectors"
    )
    npi("deliveries", "receive", "atlas", "optics", "--total", 3, "--as", "tpm")
    listed = json.loads(npi("deliveries", "list", "atlas", "--json").out)
    assert [(row["id"], row["state"], row["received"], row["need_by"]) for row in listed["deliveries"]] == [
        ("optics", "overdue", 3, "2027-03-19"),
        ("trays", "expected", 0, "2027-03-19"),
    ]
    own = npi("deliveries", "list", "atlas", "--as", "acme").out
    assert ("Trays" in own, "Optics" in own, "burnin" in own) == (True, False, False)
    assert npi("waiting", "atlas", "--as", "acme").code == 2
    for ending in (".html", ".pdf", ".pptx", ".xlsx"):
        npi("report", "atlas", "dvt", "-o", pack := tmp_path / f"pack{ending}")
        text = " ".join(text_of(ending, pack.read_bytes()).split())
        for words in ("2 of 2 parts missing", "3 of 8", "lumen", "Late connectors"):
            assert words in text, ending
