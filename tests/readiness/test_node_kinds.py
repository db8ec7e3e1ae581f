"""A new kind of node needs only its class and its place in the list."""

import pytest

from npi.model.nodes.kinds import NODE_KINDS
from npi.model.nodes.node import Blocker, Node, Page, links_from, page_of
from npi.model.plan.duration import Duration
from npi.readiness.journal.states import state_charges
from npi.reports.schemas.schedule import schedule_json
from tests.readiness.test_graph import assessed, days

PAGE = Page("holds", {"hold": "customs"})


class HoldNode(Node):
    id_prefix = "hold:"

    @classmethod
    def add_to(cls, graph):
        if graph.state.phase.id == "dvt":
            node = cls.model_construct(id="hold:customs", name="Customs", phase="dvt", estimate=Duration(20))
            graph.gate_inputs += links_from([graph.add(node, is_open=True)], "a hold blocks its gate")

    @classmethod
    def blockers(cls, state):
        if state.phase.id == "dvt":
            yield Blocker("hold:customs", "Parts are held at customs", "logistics", PAGE)

    @property
    def page(self):
        return PAGE

    @property
    def slip_cause(self):
        return "hold"


@pytest.fixture
def before_and_after():
    before = assessed()
    NODE_KINDS.insert(0, HoldNode)
    yield before, assessed()
    NODE_KINDS.remove(HoldNode)


def test_a_listed_kind_blocks_its_gate_and_moves_its_date(before_and_after):
    before, after = before_and_after
    assert (before.gate("dvt").state, days(before)) == ("awaiting_signoff", 0)
    assert (after.gate("dvt").state, days(after)) == ("blocked", 20)
    [blocker] = after.gate("dvt").blockers
    assert after.clears_on(blocker) == after.forecast("dvt").date
    assert page_of(after.schedule.task(blocker.node)) == PAGE


def test_a_listed_kind_names_its_own_slip_and_is_not_listed_as_a_task(before_and_after):
    before, after = before_and_after
    charged = {
        (each.subject.id, each.subject.cause, each.minutes.get("dvt"))
        for each in state_charges(before, after, None, "")
    }
    assert ("hold:customs", "hold", 20 * 480) in charged
    assert [task["id"] for task in schedule_json(after.schedule).tasks] == ["a"]
