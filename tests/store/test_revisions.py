import random

import pytest
from sqlalchemy import text

from npi.model.plan.edits import TaskEdit
from npi.model.plan.tasks import Task
from npi.model.program.program import Program
from npi.services.admin.audit import audit
from npi.services.auth.accounts import operator_context
from npi.services.plans.revision_history import list_revisions, stored_revision
from npi.services.plans.revisions import create_program
from npi.services.plans.task_edits import edit_tasks
from npi.services.state.cache import clear_cache
from npi.services.state.transaction import LedgerIntegrityError
from npi.store.revisions import apply_deltas, delta_between, document_of, parse_checkpoint

AWKWARD = [
    {"name": 'Ünï "},{"id":"b"} \\ \u2028 🚦', "priority": 10**30, "percent_complete": 100 / 3},
    {"estimate": "0.1h", "after": ["a SS+50%"], "servers": {"id": 2}},
    {"deadline": "2027-03-01"},
    {"deadline": "2027-03-01T00:00"},
    {},
]


def program(tasks, **settings):
    return Program.model_validate(
        {"id": "p", "start": "2027-03-01", "tpms": "tpm", "tasks": tasks} | settings
    )


def edited_at_random(tasks, chance, step):
    tasks = list(tasks)
    for change in range(chance.randint(0, 3)):
        place, fields = chance.randrange(len(tasks)), chance.choice(AWKWARD)
        match chance.choice(["add", "remove", "move", "edit", "edit"]):
            case "add":
                tasks.insert(place, Task(id=f"new-{step}-{change}", **fields))
            case "remove":
                del tasks[place]
            case "move":
                tasks.insert(chance.randrange(len(tasks)), tasks.pop(place))
            case "edit":
                tasks[place] = Task(id=tasks[place].id, **fields)
    return tuple(tasks)


@pytest.mark.parametrize("seed", range(5))
def test_replaying_deltas_gives_each_program_exactly(seed):
    chance, documents = random.Random(seed), []
    checkpoint = stored = parse_checkpoint(document_of(program([{"id": f"t{n}"} for n in range(40)])))
    for step in range(60):
        wanted = program(edited_at_random(stored.program.tasks, chance, step), name=chance.choice("aab"))
        if delta := delta_between(stored, wanted):
            documents.append(document_of(delta))
            stored = apply_deltas(stored, documents[-1:])
        assert document_of(stored.program) == document_of(wanted)
    assert apply_deltas(checkpoint, documents) == stored


def test_a_revision_shares_the_tasks_that_did_not_change():
    before = parse_checkpoint(document_of(program([{"id": "kept"}, {"id": "edited", "estimate": "1d"}])))
    delta = delta_between(before, program([{"id": "kept"}, {"id": "edited", "estimate": "2d"}]))
    after = apply_deltas(before, [document_of(delta)])
    assert after.program.tasks[0] is before.program.tasks[0]
    assert [str(each.program.tasks[1].estimate) for each in (before, after)] == ["1d", "2d"]


@pytest.fixture
def edited(any_store):
    """Revision N has task t7 at N days."""
    context = operator_context(any_store, "tpm")
    create_program(context, program([{"id": f"t{n}", "estimate": "1d"} for n in range(300)]))
    for number in range(2, 26):
        edit_tasks(context, "p", number - 1, [TaskEdit(id="t7", fields={"estimate": f"{number}d"})])
    clear_cache()
    return context


def test_edits_are_stored_small_with_a_checkpoint_now_and_then_and_each_reads_back(edited):
    with edited.store.engine.connect() as connection:
        sizes = connection.scalars(text("SELECT length(document) FROM revision ORDER BY number")).all()
    whole = [revised.revision for _, revised in list_revisions(edited, "p") if not revised.delta]
    assert whole == [n for n, size in enumerate(sizes, start=1) if size > 200] == [1, 21]
    for number in (25, 3, 20, 21, 1):
        assert str(stored_revision(edited, "p", number)[1].tasks[7].estimate) == f"{number}d"
    assert audit(edited, "p").intact


def test_an_altered_delta_is_named_and_spoils_only_the_revisions_that_build_on_it(edited):
    with edited.store.engine.begin() as connection:
        connection.execute(
            text("UPDATE revision SET document = replace(document, '5d', '1d') WHERE number = 5")
        )
    assert "Revision 5" in audit(edited, "p").fault.text
    with pytest.raises(LedgerIntegrityError, match="Revision 5 was altered"):
        stored_revision(edited, "p", 9)
    assert [stored_revision(edited, "p", number)[0] for number in (4, 25)] == [4, 25]
