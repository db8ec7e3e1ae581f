import csv
import io
from datetime import UTC, date, datetime

import pytest

from npi.formats.input_file import InputFile
from npi.formats.registers.actions import action_rows
from npi.model.diagnostics import InputError, NotFound, Refused
from npi.services.imports.loading import load
from npi.services.registers.actions import change_action, close_action, list_actions, raise_action
from npi.services.registers.sheets import import_actions
from npi.services.reviews.packs import draft_pack, freeze_review
from npi.services.state.context import Caller, Context
from npi.services.state.snapshots import load_snapshot
from tests.support.people import reading_of

PROGRAM = "{id: p, start: 2027-03-01, phases: [evt], tpms: [tpm], tasks: [{id: a, phase: evt, estimate: 9d}]}"
MINUTES = """No.,Action item,Owner,Due date,Meeting,Status
1,Send the thermal report,lab-lead,19/03/2027,EVT sync,Open
2,Order spare fans,supply-lead,05/03/2027,EVT sync,In progress
3,Book the room,tpm,,EVT sync,Done
"""
FRIDAY = date(2027, 3, 5)


@pytest.fixture
def person(store):
    def person(name="tpm", day=1):
        return Context(store, Caller("dashboard", name), lambda: datetime(2027, 3, day, 7, tzinfo=UTC))

    load(person(), reading_of(PROGRAM))
    return person


def terms(context, as_of=None):
    return [each.terms for each in list_actions(context, "p", as_of)[0]]


def counts(context, text):
    outcome = import_actions(context, "p", InputFile.of_bytes("a.csv", text.encode()))
    return outcome.added, outcome.changed, outcome.unchanged


def test_an_action_blocks_nothing_and_is_in_each_pack_until_it_is_closed(person):
    def in_pack(day):
        listings = draft_pack(person(day=day), "p", "evt").listings
        return [row[4] for each in listings if each.title == "Actions" for row in each.rows]

    freeze_review(person(), "p", "evt")
    before = load_snapshot(person(), "p")
    raised = raise_action(person(), "p", "Send the report", "lab-lead", FRIDAY, 1)
    assert raise_action(person(), "p", "Send the report", "lab-lead", FRIDAY, 1) == raised
    after = load_snapshot(person(), "p")
    assert after.assessment.gate("evt") == before.assessment.gate("evt")
    assert after.version_of(("schedule", "decisions")) == before.version_of(("schedule", "decisions"))
    assert (in_pack(5), in_pack(8)) == (["Open"], ["Overdue by 3 days"])
    closed = close_action(person("lab-lead", 9), "p", 1, "Sent")
    assert close_action(person("lab-lead", 9), "p", 1, "Sent") == closed
    assert in_pack(9) == ["Closed: Sent"]
    assert [each.open for each in terms(person(day=9), FRIDAY) + terms(person(day=9))] == [True, False]
    freeze_review(person(day=9), "p", "evt")
    assert in_pack(10) == []


def test_what_is_refused(person):
    raise_action(person(), "p", "Send the report", "lab-lead", FRIDAY)
    with pytest.raises(Refused, match="Only a TPM of p may reword"):
        change_action(person("lab-lead"), "p", 1, owner="outsider")
    with pytest.raises(InputError, match="sentence is empty"):
        close_action(person("lab-lead"), "p", 1, " ")
    with pytest.raises(InputError, match="has passed"):
        change_action(person(day=9), "p", 1, due=date(2027, 3, 8))
    with pytest.raises(NotFound):
        close_action(person(), "p", 2, "Done")
    with pytest.raises(InputError, match="review"):
        raise_action(person(), "p", "Other", "lab-lead", FRIDAY, 4)
    with pytest.raises(InputError, match=r'a.csv:3: In "Due date": "soon" is not a date'):
        counts(person(), MINUTES.replace("05/03/2027", "soon"))
    assert len(terms(person())) == 1


def test_the_same_sheet_adds_nothing_twice_and_undoes_no_edit(person):
    assert counts(person(), MINUTES) == (3, 0, 0)
    assert [(each.due, each.open) for each in terms(person())][1:] == [(FRIDAY, True), (None, False)]
    close_action(person("lab-lead"), "p", 1, "Sent")
    change_action(person("supply-lead"), "p", 2, "Held at customs", due=date(2027, 3, 12))
    assert counts(person(), MINUTES) == (0, 0, 3)
    assert counts(person(), reworded := MINUTES.replace("spare fans", "the spare fans")) == (0, 1, 2)
    assert counts(person(), reworded.replace("supply-lead", "buyer")) == (0, 1, 2)
    first, second, _ = terms(person())
    assert (first.open, second.text, second.owner, second.due.day) == (
        False,
        "Order the spare fans",
        "buyer",
        12,
    )
    csv.writer(written := io.StringIO()).writerows(action_rows(enumerate(terms(person()), start=1)))
    assert counts(person(), written.getvalue()) == (0, 0, 3)


def test_another_meetings_rows_are_new_actions_even_with_the_same_numbers_and_words(person):
    counts(person(), MINUTES)
    assert counts(person(), MINUTES.replace("EVT sync", "DVT sync")) == (3, 0, 0)
