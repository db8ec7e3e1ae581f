"""Random programs that live for twelve weeks."""

import random
from collections import Counter
from datetime import timedelta
from itertools import pairwise

import pytest
from sqlalchemy import text

from npi.model.diagnostics import Refused
from npi.model.plan.duration import Duration
from npi.readiness.journal.moves import dates_of
from npi.services.decisions.approvals import approve
from npi.services.decisions.vetoes import lift, veto
from npi.services.journal.accounts import account_between
from npi.services.journal.steps import journal_steps
from npi.services.state.cache import clear_cache
from npi.services.state.snapshots import load_snapshot
from tests.services.journal.programs import Stored, at, task


def random_program(store, chance, seed):
    names = ["burnin", *(f"t{n}" for n in range(6))]
    tasks = [
        task(name, chance.randint(2, 14), *chance.sample(names[:n], min(n, chance.randint(0, 2))))
        | {"servers": chance.choice((0, 4, 8))}
        for n, name in enumerate(names)
    ]
    tasks.append(task("pilot", 5, "gate:dvt", phase="pvt"))
    servers = [{"from": "2027-03-01", "count": 8}] * (seed % 2)
    return Stored(store, tasks=tasks, servers=servers, updates="weekly" if seed % 3 == 0 else None)


def act(atlas, chance, known):
    now, signer = atlas.tpm.clock(), atlas.acting("ads-lead")
    open_tasks = [each for each in known.program.tasks if not each.finished and each.phase == "dvt"]
    match chance.randrange(8):
        case 0 | 1:
            ran = now - timedelta(hours=chance.choice((0, 0, 70)))
            atlas.results(ran.isoformat(), n01="pass", n02=chance.choice(("pass", "pass", "fail")))
        case 2 if known.gate("dvt").signoff("ads").state == "vetoed":
            lift(*signer, "dvt", "ads", "Fixed")
        case 2 if chance.random() < 0.5:
            veto(*signer, "dvt", "ads", "Too slow", chance.choice((None, Duration(chance.randint(3, 30)))))
        case 3:
            approve(*signer, "dvt", "ads")
        case _ if open_tasks:
            chosen = chance.sample(open_tasks, min(len(open_tasks), chance.randint(1, 3)))
            atlas.save(**{each.id: update_of(each, chance, now.date().isoformat()) for each in chosen})


def update_of(each, chance, today):
    progress = {"remaining": f"{chance.randint(1, 9)}d"}, {"actual_finish": today, "remaining": None}
    planned = {"estimate": f"{chance.randint(4, 120)}h"}, {"notes": today}, {"actual_start": today}
    return chance.choice((*progress, planned[0]) if each.actual_start else planned)


def days_by_subject(atlas, before, after, phase):
    account = account_between(atlas.tpm, before, after, phase)
    return Counter({(share.subject.id, share.subject.cause): share.exact_days for share in account.shares})


@pytest.mark.parametrize("seed", range(3))
def test_causes_add_up_and_never_change(store, clock, seed):
    chance = random.Random(seed)
    clock.move_to(at(1))
    atlas = random_program(store, chance, seed)
    seen, charged, phase = [load_snapshot(*atlas.here)], [], chance.choice(("dvt", "pvt", None))

    def look():
        seen.append(load_snapshot(*atlas.here))
        charged.append(days_by_subject(atlas, *seen[-2:], phase))
        was, now = (dates_of(each.assessment)[phase or ""] for each in seen[-2:])
        assert float(charged[-1].total()) == seen[-1].assessment.schedule.days_between(was, now)
        return was == now

    while atlas.tpm.clock() < at(1) + timedelta(weeks=12):
        clock.shift(timedelta(hours=chance.randint(1, 130)))
        look()
        try:
            act(atlas, chance, seen[-1].assessment)
        except Refused:
            continue
        old, new = (each.assessment.program.tasks for each in (seen[-1], load_snapshot(*atlas.here)))
        if look() and sum(was != now for was, now in zip(old, new, strict=True)) <= 1:
            assert not charged[-1]

    assert [days_by_subject(atlas, *pair, phase) for pair in pairwise(seen)] == charged
    total = Counter()
    for period in charged:
        total.update(period)
    assert days_by_subject(atlas, seen[0], seen[-1], phase) == total
    assert len({cause for _, cause in total}) >= 3

    steps = journal_steps(*atlas.here)
    with store.engine.begin() as connection:
        connection.execute(text("DELETE FROM journal_progress"))
    clear_cache()
    assert journal_steps(*atlas.here) == steps
