"""Deliveries in a stored program. 1 March 2027 is a Monday."""

import csv
import io
from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np
import pytest

from npi.formats.input_file import InputFile
from npi.formats.registers.deliveries import delivery_rows, header_score
from npi.model.diagnostics import InputError, NotFound, Refused
from npi.model.plan.duration import Duration
from npi.model.plan.edits import TaskEdit
from npi.readiness.outlook import outlook, overdue_todos
from npi.readiness.what_if.edits import made_late
from npi.services.auth.permissions import Forbidden
from npi.services.decisions.delegations import delegate
from npi.services.deliveries.imports import import_deliveries
from npi.services.deliveries.updates import promise, receive
from npi.services.deliveries.views import list_deliveries
from npi.services.imports.exports import export_program
from npi.services.imports.files import options_for, read_file
from npi.services.imports.loading import load
from npi.services.journal.steps import extend_journal, journal_steps
from npi.services.plans.program_edits import edit_program, start_program
from npi.services.plans.task_edits import edit_tasks
from npi.services.state.snapshots import load_snapshot
from tests.support.people import person, reading_of

PROGRAM = """
id: p
start: 2027-03-01
updates: weekly
phases: [{id: dvt, deadline: 2027-03-26}]
tpms: [tpm]
suppliers: [acme, optics-rep]
product_groups: [{id: ads, signers: [ads-lead]}]
tasks:
  - {id: trays, name: Trays, kind: delivery, supplier: Acme, quantity: 64, promised: 2027-03-12}
  - {id: optics, kind: delivery, supplier: Lumen, owner: optics-rep, promised: 2027-03-05}
  - {id: assemble, name: "Assemble, rack 1", phase: dvt, estimate: 5d, after: [trays, optics]}
"""


def march(day):
    return date(2027, 3, day)


@pytest.fixture
def on(store):
    def on(day, name="tpm"):
        return replace(person(store, name), clock=lambda: datetime(2027, 3, day, 12, tzinfo=UTC))

    load(on(1), reading_of(PROGRAM))
    return on


def rows(context, as_of=None):
    return {row.id: row for row in list_deliveries(context, "p", as_of).deliveries}


def assessed(context):
    return load_snapshot(context, "p").assessment


def imported(context, text):
    return import_deliveries(context, "p", InputFile.of_bytes("parts.csv", text.encode()))


def test_a_promise_drives_the_gate_and_is_held_against_the_need_by_date(on):
    assert assessed(on(1)).forecast("dvt").date.date() == march(19)
    assert assessed(on(1)).path_to("dvt")[0] == "trays"
    found = rows(on(1))
    assert [(found[name].need_by, found[name].margin_days) for name in ("trays", "optics")] == [
        (march(12), 0),
        (march(12), 5),
    ]
    promise(on(2, "acme"), "p", "trays", march(24), "Connector shortage")
    trays = rows(on(2))["trays"]  # five days of assembly must end by 26 March
    assert (trays.need_by, trays.margin_days, trays.state) == (march(19), -3, "late")
    assert [(each.promised, each.by, each.time.day, each.sentence) for each in trays.promises] == [
        (march(12), "tpm", 1, ""),
        (march(24), "acme", 2, "Connector shortage"),
    ]
    assert rows(on(2), march(1))["trays"].promised == march(12)


@pytest.mark.parametrize(("day", "overdue"), [(5, False), (6, True), (8, True)])
def test_a_passed_promise_is_overdue_and_never_taken_as_on_plan(on, day, overdue):
    now = assessed(on(day))
    reasons = ("optics is overdue: it was promised for 5 Mar 2027",) * overdue
    assert now.forecast("dvt").unestimated_reasons == outlook(now, "dvt").reasons == reasons
    assert (rows(on(day))["optics"].state == "overdue") == overdue == bool(overdue_todos(now, "tpm"))


def test_a_partial_arrival_is_recorded_and_does_not_finish_it(on):
    receive(on(5), "p", "optics")
    receive(on(12), "p", "trays", 16, sentence="First pallet")
    parts = list_deliveries(on(15), "p")
    assert [(each.id, each.missing) for each in parts.builds] == [("assemble", ("trays",))]
    assert (parts.deliveries[0].received, parts.deliveries[0].state) == (16, "overdue")
    assert assessed(on(15)).forecast("dvt").unestimated_reasons
    receive(on(17), "p", "trays", 64, march(16))
    assert list_deliveries(on(17), "p").builds[0].all_in_hand
    assert [each[:3] for each in rows(on(17))["trays"].arrivals] == [
        (march(12), 16, False),
        (march(16), 64, True),
    ]
    forecast = assessed(on(17)).forecast("dvt")
    assert (forecast.date.date(), forecast.unestimated_reasons) == (march(23), ())


def test_the_journal_names_a_new_promise_and_a_late_delivery(on):
    receive(on(2), "p", "optics")
    promise(on(2, "acme"), "p", "trays", march(16), "Connector shortage")
    extend_journal(on(19), "p")
    days = {}
    for subject, reason, minutes in (each for step in journal_steps(on(19), "p") for each in step.charges):
        key = subject.id, subject.owner, subject.cause, reason
        days[key] = days.get(key, 0) + minutes["dvt"] / 480
    assert days == {
        ("trays", "Acme", "new_promise", "Connector shortage"): 2,
        ("trays", "Acme", "delivery_late", ""): 2,
    }


def charged(context):
    days = Counter()
    for subject, _, minutes in (each for step in journal_steps(context, "p") for each in step.charges):
        days[subject.id, subject.cause] += minutes.get("dvt", 0) / 480
    return {key: each for key, each in days.items() if each}


@pytest.mark.parametrize(
    ("updates", "arrived", "recorded", "late"),
    [(None, 13, 18, 0), (None, 16, 18, 2), ("weekly", 16, 18, 2), ("weekly", 12, 26, 0)],
)
def test_an_arrival_that_is_recorded_afterwards_keeps_only_its_real_lateness(
    on, updates, arrived, late, recorded
):
    edit_program(on(1), "p", 1, {"updates": updates})
    receive(on(1), "p", "optics")
    receive(on(recorded), "p", "trays", day=march(arrived))
    days, forecast = charged(on(recorded)), assessed(on(recorded)).forecast("dvt").date
    assert days.get(("trays", "delivery_late"), 0) == late
    assert sum(days.values()) == np.busday_count(march(19), forecast.date())
    began = march(max(15, arrived + 1))
    started = TaskEdit(id="assemble", fields={"actual_start": began})
    edit_tasks(on(recorded), "p", load_snapshot(on(recorded), "p").revision, [started])
    if recorded == 18:  # the work is still on plan, so nothing else has been lost
        assert charged(on(recorded)) == ({("trays", "delivery_late"): late} if late else {})


def test_a_promise_overrides_an_estimate_and_a_what_if_moves_it(on):
    edit_tasks(on(1), "p", 1, [TaskEdit(id="trays", fields={"estimate": "40d"})])
    schedule = assessed(on(1)).schedule
    assert schedule.finish_of("trays").date() == march(12)
    assert made_late(schedule, "trays", Duration(3)).promised == march(17)
    with pytest.raises(InputError, match="new promised date"):
        edit_tasks(on(1), "p", 2, [TaskEdit(id="trays", fields={"remaining": "3d"})])


def test_a_supplier_sees_only_their_rows_and_their_own_words(on):
    promise(on(2), "p", "trays", march(15), "They always slip")
    assert [(each.promised, each.by, each.sentence) for each in rows(on(2, "acme"))["trays"].promises] == [
        (march(15), "", "")
    ]
    promise(on(3, "acme"), "p", "trays", march(15), "On plan")
    parts = list_deliveries(on(3, "acme"), "p")
    (row,) = parts.deliveries
    assert (row.id, row.need_by, row.margin_days, row.needed_by, parts.builds) == (
        "trays",
        None,
        None,
        (),
        (),
    )
    assert [(each.by, each.sentence) for each in row.promises] == [("acme", "On plan")]
    assert list(rows(on(3, "optics-rep"))) == ["optics"]
    edit_tasks(on(4), "p", 3, [TaskEdit(id="trays", fields={"supplier": "Another"})])
    assert rows(on(4, "acme"), march(3)) == {}


@pytest.mark.parametrize(
    ("delivery", "day", "sentence", "message"),
    [
        ("optics", march(20), "Why", r'no delivery "optics"\. Use one of: trays\.$'),
        ("assemble", march(20), "Why", r'no delivery "assemble"\. Use one of: trays\.$'),
        ("trays", march(20), " ", "sentence is empty"),
        ("trays", march(1), "Why", "has passed"),
        ("trays", date(2207, 3, 20), "Why", "over 10 years"),
    ],
)
def test_a_suppliers_bad_promise_is_refused(on, delivery, day, sentence, message):
    with pytest.raises(InputError, match=message):
        promise(on(2, "acme"), "p", delivery, day, sentence)
    assert load_snapshot(on(2), "p").revision == 1


def test_the_list_of_suppliers_takes_no_role_away_and_gives_none(on):
    with pytest.raises(InputError, match="also in a product group"):
        edit_program(on(1), "p", 1, {"suppliers": ["acme", "optics-rep", "ADS-lead"]})
    with pytest.raises(Refused, match="would then see everything as the owner of optics"):
        edit_program(on(1), "p", 1, {"suppliers": ["acme"]})
    with pytest.raises(Forbidden):
        edit_program(on(1, "ads-lead"), "p", 1, {"suppliers": ["optics-rep"]})
    with pytest.raises(Refused, match="is a supplier"):
        delegate(on(1, "ads-lead"), "p", "ads", "acme", ["dvt"], march(9))
    with pytest.raises(Forbidden, match="may not create"):
        start_program(on(1, "acme"), {"id": "own", "start": "2027-03-01", "tpms": ["acme"]})
    edit_program(on(1), "p", 1, {"suppliers": ["optics-rep"]})
    (change,) = load_snapshot(on(1), "p").entries[-1].event.changes
    assert change.text == "changed the suppliers from acme, optics-rep to optics-rep"
    with pytest.raises(NotFound):
        rows(on(1, "acme"))


SHEET = """Parts tracker

Part;Vendor;Qty;ETA;Received;Needed by
Trays;Acme;64;15.03.2027;16;Assemble, rack 1
Cables;Wire Co;1,200 pcs;TBD;;assemble
Rails;Steel Co;8;02.03.2027;01.03.2027;DVT
Fans;Air Co;8;09.03.2027;no;assemble
Fans;Wind Co;8;10.03.2027;;08.03.2027
"""


def test_a_sheet_adds_updates_and_links_and_changes_nothing_the_second_time(on):
    outcome = imported(on(2), SHEET)
    assert (outcome.added, outcome.changed, outcome.unchanged) == (4, 1, 0)
    assert sorted((r.name, r.quantity, r.received, r.state, r.needed_by) for r in rows(on(2)).values()) == [
        ("Cables", 1200, 0, "no_promise", ("assemble",)),
        ("Fans", 8, 0, "expected", ("assemble",)),
        ("Fans", 8, 0, "late", ()),
        ("Rails", 8, 8, "arrived", ()),
        ("Trays", 64, 16, "expected", ("assemble",)),
        ("optics", None, 0, "expected", ("assemble",)),
    ]
    assert assessed(on(2)).forecast("dvt").unestimated_reasons == ("Cables has no promised date",)
    assert imported(on(3), SHEET).unchanged == 5
    text = io.StringIO()
    csv.writer(text).writerows(delivery_rows(assessed(on(3)).program.tasks))
    assert imported(on(3), text.getvalue()).unchanged == 6
    assert load_snapshot(on(3), "p").revision == 2


def test_the_same_part_from_another_supplier_is_another_delivery(on):
    assert imported(on(2), "part,supplier,eta\nTrays,Second source,2027-03-19\n").added == 1
    assert (rows(on(2))["trays"].supplier, rows(on(2))["trays-2"].sentence) == ("Acme", "")


def test_a_date_that_lost_its_format_is_no_count(on):
    imported(on(2), "part,qty,date received\nTrays,64,46447\n")
    assert (rows(on(2))["trays"].arrived, rows(on(2))["trays"].received) == (march(1), 64)


def test_an_old_sheet_does_not_undo_a_newer_promise_or_arrival(on):
    promise(on(2, "acme"), "p", "trays", march(18), "Connector shortage")
    receive(on(2), "p", "trays", 16)
    outcome = imported(on(3), "part,eta,received,status\nTrays,2027-03-12,0,Open\n")
    assert [each.line for each in outcome.diagnostics if each.severity == "warning"] == [2, 2]
    assert (rows(on(3))["trays"].promised, rows(on(3))["trays"].received) == (march(18), 16)
    imported(on(3), "part,eta,received,status\nTrays,2027-03-19,20,Delivered\n")
    assert (rows(on(3))["trays"].promised, rows(on(3))["trays"].state) == (march(19), "expected")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Fans,2.5,2027-03-09,,", 'In "qty".*whole number'),
        ("Fans,2,WW12,,", 'In "eta".*not a date'),
        ("Fans,2,03/04/2027,,", "could be 4 Mar 2027 or 3 Apr 2027"),
        ("Fans,2,2027-03-09,2027-03-09,", "in the future"),
        ("Fans,2,2027-03-09,,asemble rack 1", 'Did you mean "Assemble, rack 1"'),
        ("Fans,2,2027-03-09,46443,", "could be a count or a date"),
        (",2,2027-03-09,,", "names no part"),
        ("Rails,2,2027-03-09,,", "same delivery as in row 2"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_saved(on, row, message):
    with pytest.raises(InputError, match=f"parts.csv:3: .*{message}"):
        imported(on(2), f"part,qty,eta,received,needed by\nRails,1,2027-03-09,,\n{row}\n")
    assert load_snapshot(on(2), "p").revision == 1


@pytest.mark.parametrize(
    "header",
    ["id,name,duration,predecessors,supplier", "id,text,owner,due", "serial,node", "id,title,severity,eta"],
)
def test_another_list_is_not_taken_for_deliveries(header):
    assert header_score(header.split(",")) == 0


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".xml", ".yaml"])
def test_an_export_keeps_a_delivery(on, suffix):
    receive(on(2), "p", "trays", 16)
    source = InputFile.of_bytes(f"p{suffix}", export_program(on(2), "p", suffix))
    task = read_file(source, options_for(None)).program.tasks[0]
    assert (task.kind, task.promised, task.supplier, task.quantity, task.received, task.constraint) == (
        *("delivery", march(12), "Acme", 64, 16, None),
    )


def test_only_a_delivery_has_a_promise_and_a_plans_supplier_column_stays_unread():
    with pytest.raises(InputError, match="Add kind: delivery"):
        reading_of(PROGRAM.replace("kind: delivery", "estimate: 1d"))
    table = InputFile.of_bytes("p.csv", b"id,name,duration,supplier,quantity\n1,Rack,2,Acme,some\n")
    assert read_file(table, options_for(None)).unused_columns == ("supplier", "quantity")
