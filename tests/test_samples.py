from datetime import UTC, date, datetime, time
from shutil import copy

import pytest

from npi.formats.evidence import Supplied
from npi.formats.input_file import InputFile
from npi.model.formatting import format_date
from npi.readiness.deliveries import parts_of
from npi.readiness.outlook import outlook
from npi.readiness.playbook.audits import audit_playbook
from npi.readiness.updates import axis_reports
from npi.reports.text.weekly import weekly_status
from npi.services.bugs.views import list_bugs
from npi.services.evidence.ingest import add_evidence
from npi.services.registers.actions import list_actions
from npi.services.reviews.diffs import compare
from npi.services.state.context import Caller, Context
from npi.services.state.snapshots import load_snapshot
from npi.services.units.views import list_units
from tests.formats.evidence.samples import nccl_log


@pytest.fixture
def store_on(samples_on, tmp_path, request):
    def store_on(day):
        copy(samples_on(day), tmp_path / "npi.db")
        return request.getfixturevalue("store")

    return store_on


@pytest.mark.parametrize("today", [date(2027, 3, 8), date(2031, 8, 17)], ids=["a Monday", "a Sunday"])
def test_the_samples_tell_their_stories_on_any_day(store_on, today):
    store = store_on(today)
    context = Context(store, Caller("cli", operator=True), lambda: datetime.combine(today, time(9), UTC))
    kestrel, osprey, heron = (
        load_snapshot(context, name).assessment for name in ("kestrel", "osprey", "heron")
    )

    dvt, verdicts = kestrel.evaluation.next_gate, kestrel.evaluation.verdicts
    assert (dvt.phase.id, dvt.state) == ("dvt", "blocked")
    assert [name for name, verdict in verdicts.items() if verdict.state == "failed"] == [
        "xid-clean",
        "dvt-bugs",
    ]
    assert [each.group.id for each in dvt.signoffs if each.state == "vetoed"] == ["genai"]
    assert kestrel.path_to("dvt")[0] == "criterion:xid-clean"

    outlooks = [outlook(each, "pvt").state for each in (osprey, kestrel, heron)]
    assert outlooks == ["on_track", "at_risk", "off_track"]
    assert "the PVT gate is past the commitment" in outlook(heron, "dvt").reasons[-1]
    assert {verdict.state for verdict in osprey.evaluation.verdicts.values()} == {"met"}
    assert osprey.gate("pvt").state == "awaiting_signoff"
    assert osprey.ttp_days < 40 < 100 < kestrel.ttp_days < 150 < 500 < heron.ttp_days

    flagged = [[a.id for a in audit_playbook(each) if a.state == "flagged"] for each in (osprey, heron)]
    assert flagged[0] == []
    assert len(flagged[1]) >= 5


def test_kestrel_has_each_register_and_its_owners_sentences(store_on):
    store = store_on(date(2027, 3, 8))
    here = (
        Context(store, Caller("cli", operator=True), lambda: datetime(2027, 3, 8, 9, tzinfo=UTC)),
        "kestrel",
    )
    now, bugs = load_snapshot(*here), list_bugs(*here)

    assert [row.bug.id for row in bugs.open if row.state == "blocking"] == ["KES-119", "KES-117", "KES-114"]
    assert [each.closed for each in bugs.counts] == [0, 0, 5, 7, 9, 11, 11]
    assert [unit.serial for unit in list_units(*here) if not unit.in_service] == ["KS-1037"]
    assert [each.terms.open for each in list_actions(*here)[0]] == [False, True, True]
    parts = {each.id: each for each in parts_of(now.assessment, now.entries).deliveries}
    assert (parts["fixtures"].state, parts["gpu-modules"].received) == ("arrived", 512)
    assert len(parts["power-cables"].earlier_promises) == 1
    assert "Quality wants three more days" in compare(*here).account.shares[0].reasons[0]
    assert axis_reports(now.entries).keys() == {axis.id for axis in now.assessment.program.axes}

    # The veto waits for a run that waits for servers.
    veto, unlimited = "veto:genai:dvt", now.assessment
    clears = unlimited.with_servers.schedule.finish_of(veto)
    assert clears > unlimited.schedule.finish_of(veto)
    assert f"(genai-lead; {format_date(clears)})" in weekly_status(compare(*here))


def test_a_larger_all_reduce_is_not_judged_against_the_bar_for_64_gpus(store_on):
    store = store_on(date(2027, 3, 8))
    now = datetime(2027, 3, 8, 9, tzinfo=UTC)
    context = Context(store, Caller("cli", operator=True), lambda: now)
    log = nccl_log(hosts=[f"k{1 + rank // 8:02}" for rank in range(512)], busbw=(340,))
    add_evidence(context, "kestrel", InputFile.of_bytes("large.log", log.encode()), Supplied(now))

    verdict = load_snapshot(context, "kestrel").assessment.evaluation.verdicts["all-reduce"]
    assert (verdict.state, verdict.value) == ("met", 371.8)
