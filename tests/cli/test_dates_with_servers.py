"""Dates that make a promise respect the servers, in commands on a stored program. It starts on 8 March."""

from datetime import date

import pytest

from npi.services.reviews.packs import draft_pack
from npi.services.state.context import Caller, Context

ONE_POOL = """
  - {id: soak, name: Soak, phase: dvt, estimate: 10d, servers: 16}
  - {id: heat, name: Heat test, phase: dvt, estimate: 10d, servers: 16}
  - {id: serve, name: Serving run, phase: dvt, estimate: 10d, servers: 16}
  - {id: extra, name: Extra run, phase: dvt, estimate: 8d, servers: 16, priority: 100}
  - {id: pilot, name: Pilot, phase: pvt, estimate: 10d, servers: 8, after: ["gate:dvt"]}
"""
TWO_GATES = """
  - {id: soak, phase: dvt, estimate: 10d, servers: 16}
  - {id: fixtures, phase: pvt, estimate: 15d, servers: 16}
  - {id: line, phase: pvt, estimate: 30d, after: [fixtures]}
"""


def program(tasks, supply):
    """`supply` is a number of servers, a list in YAML, or None."""
    if isinstance(supply, int):
        supply = f"[{{from: 2027-03-08, count: {supply}}}]"
    settings = "id: lab\nstart: 2027-03-08\nsupplier_ga: 2027-03-08\ntpms: [tpm]\n"
    settings += "phases: [{id: dvt, signoff: false}, {id: pvt, signoff: false}]\n"
    return f"{settings}servers: {supply or '[]'}\ntasks:{tasks}"


LATE_DELIVERY = program(
    "\n  - {id: soak, name: Soak, phase: dvt, estimate: 10d, servers: 16}\n",
    "[{from: 2027-03-08, count: 4}, {from: 2027-05-03, count: 32}]",
)


@pytest.fixture
def load(npi, write, clock):
    def load(text):
        assert npi("load", write("lab.yaml", text), "--as", "tpm").code == 0

    return load


def gates(npi, *options):
    found = npi("status", "lab", "--json", *options).json["gates"]
    return {each["phase"]: (each["forecast"][:10], (each["with_servers"] or "")[:10]) for each in found}


def test_the_date_with_servers_leads_and_the_gap_is_explained(npi, load, store):
    load(program(ONE_POOL, 16))
    assert gates(npi) == {"dvt": ("2027-03-19", "2027-04-28"), "pvt": ("2027-04-02", "2027-05-12")}
    shown = npi("status", "lab").out
    assert "Time to production: 65 calendar days" in shown
    assert (
        "costs the PVT gate 28 working days. With 64 servers from 8 Mar 2027 it would be 2 Apr 2027." in shown
    )
    assert npi("baseline", "lab", "--as", "tpm", "--commit", "2027-04-16").code == 1
    assert "PVT gate: 12 May 2027" in npi("baseline", "lab", "--as", "tpm").out
    figures = draft_pack(Context(store, Caller("cli", "tpm")), "lab", "pvt").summary.figures
    assert (figures[0].value, figures[3].value) == ("12 May 2027", "65 calendar days")
    assert "2 Apr 2027 with no limit on servers" in figures[0].note


@pytest.mark.parametrize("supply", [None, 64])
def test_with_enough_servers_or_none_stated_the_two_dates_agree(npi, load, supply):
    load(program(ONE_POOL, supply))
    assert gates(npi)["pvt"] == ("2027-04-02", "2027-04-02")


def test_a_commitment_that_the_servers_miss_is_red_and_has_no_chance(npi, load):
    load(program(ONE_POOL, None))
    npi("baseline", "lab", "--as", "tpm")
    load(program(ONE_POOL, 16))
    buffer = npi("status", "lab", "--json").json["buffer"]
    assert (buffer["used_days"], buffer["zone"]) == (28, "red")
    assert npi("risk", "lab", "--json").json["chance"] > 0.9
    assert npi("risk", "lab", "--json", "--levelled").json["chance"] == 0


def test_a_task_that_never_fits_is_named_and_leaves_no_date(npi, load):
    load(program(ONE_POOL, 16))
    npi("baseline", "lab", "--as", "tpm")
    load(program(ONE_POOL.replace("servers: 8", "servers: 40"), 16))
    assert gates(npi) == {"dvt": ("2027-03-19", "2027-04-28"), "pvt": ("2027-04-02", "")}
    assert npi("status", "lab", "--json").json["buffer"]["zone"] == "red"
    named = '"Pilot" needs 40 servers, but there are never more than 16'
    assert named in npi("status", "lab").out
    risk = npi("risk", "lab", "--json", "--levelled")
    assert (risk.json["chance"], named in risk.err) == (0, True)
    refused = npi("baseline", "lab", "--as", "tpm", "--reason", "Again")
    assert (refused.code, named in refused.err) == (1, True)
    assert npi("what-if", "lab", "--drop", "pilot", "--json").json["forecast"][:10] == "2027-04-28"


def test_the_committed_gate_has_first_call_everywhere(npi, load):
    load(program(TWO_GATES, 16))
    assert gates(npi)["dvt"][1] == "2027-04-09"
    assert npi("baseline", "lab", "--as", "tpm", "--to", "dvt", "--commit", "2027-03-26").code == 0
    assert gates(npi)["dvt"][1] == npi("servers", "lab", "--json").json["levelled"][:10] == "2027-03-19"


def test_why_names_the_holder_or_the_delivery(npi, load, write):
    load(program(ONE_POOL, 16))
    for subject in ("lab", write("lab.yaml", program(ONE_POOL, 16))):
        shown = npi("why", subject, "heat").out
        assert 'It waits for the 16 servers that "soak" [Soak] holds until Fri 19 Mar 2027' in shown
        assert "With no limit on servers it would finish on Fri 19 Mar 2027" in shown
    load(LATE_DELIVERY)
    (cause,) = npi("why", "lab", "soak", "--json").json["with_servers"]["causes"]
    assert cause["text"] == "It waits for 12 servers to arrive on 3 May 2027."


def test_poles_follow_the_servers_only_when_asked(npi, load):
    load(program(ONE_POOL, 16))
    plain, levelled = (npi("poles", "lab", "--json", *more).json for more in ((), ("--levelled",)))
    assert {each["id"]: each["drag_days"] for each in plain["tasks"]} == {"pilot": 10}
    drag = {each["id"]: each["drag_days"] for each in levelled["tasks"]}
    assert drag == {"soak": 10, "heat": 10, "serve": 10, "extra": 8, "pilot": 10}
    assert levelled["steps"][0]["remaining"] == ["7.5d"]


def test_runs_that_a_falling_supply_defeats_are_reported(npi, load):
    load(program(ONE_POOL, "[{from: 2027-03-08, count: 16}, {from: 2027-05-03, count: 8}]"))
    risk = npi("risk", "lab", "--json", "--levelled")
    assert risk.json["over_supply"] > 0.5
    assert "may use more than exist" in risk.err


def test_dropping_work_that_holds_servers_moves_the_date(npi, load):
    load(program(ONE_POOL, 16))
    assert "If Extra run is dropped:\nPVT gate: 30 Apr 2027 (8 working days earlier)." in (
        npi("what-if", "lab", "--drop", "extra").out
    )


def test_servers_needed_says_from_when_beside_the_real_date(npi, load):
    load(LATE_DELIVERY)
    shown = npi("servers", "lab", "--by", "2027-03-19").out
    assert "takes 16 servers from 8 Mar 2027. With the deliveries as planned: 14 May 2027." in shown


def test_scenarios_are_on_one_footing_and_name_the_deliveries_that_they_remove(npi, load):
    load(LATE_DELIVERY)

    def compared():
        return npi("scenario", "compare", "lab", "--json").json[0]["impact"]

    npi("what-if", "lab", "--late", "soak=2d", "--save", "a slip", "--as", "tpm")
    alone, lost = compared(), "This removes from the plan: 32 servers from 3 May 2027."
    assert lost in npi("what-if", "lab", "--servers", "16", "--save", "more", "--as", "tpm").err
    assert (compared(), alone["before"][:10]) == (alone, str(date(2027, 5, 14)))
    assert lost in npi("scenario", "adopt", "lab", "more", "--as", "tpm").out


def test_a_saved_delay_says_when_the_task_has_since_slipped(npi, load):
    load(program(ONE_POOL, None))
    npi("what-if", "lab", "--late", "soak=7d", "--save", "slip", "--as", "tpm")
    load(program(ONE_POOL.replace("name: Soak", "name: Soak, notes: Late"), None))
    assert npi("scenario", "compare", "lab", "--json").json[0]["impact"]["move_days"] == 7
    load(program(ONE_POOL.replace("estimate: 10d", "estimate: 17d", 1), None))
    (compared,) = npi("scenario", "compare", "lab", "--json").json
    assert compared["impact"] is None
    assert '"Soak" has changed since this was saved: it ended on 19 Mar 2027 then' in compared["fault"]
    assert npi("scenario", "adopt", "lab", "slip", "--as", "tpm").code == 2


def test_an_exit_completes_the_chain_and_the_next_gate_shows_its_open_work(npi, load):
    load(program(ONE_POOL, None))
    npi("baseline", "lab", "--as", "tpm", "--to", "dvt")
    load(program(ONE_POOL.replace("phase: dvt", "phase: dvt, actual_finish: 2027-03-08"), None))
    assert npi("exit", "lab", "dvt", "--as", "tpm").code == 0
    assert npi("status", "lab", "--json").json["buffer"]["complete_percent"] == 100
    assert "1 task is still open" in npi("status", "lab").out
