"""How the graph is folded for drawing."""

import random
from itertools import pairwise

import networkx as nx
import pytest

from npi.readiness.folded_graph import MOST_OF_A_KIND, FoldedGraph
from tests.readiness.assessed import RULE, assessed, gated
from tests.schedule.random_programs import task

HARDWARE = {"axis": "hardware", "phase": "dvt"}


def ids(graph, numbers):
    return [graph.assessment.schedule.tasks[number].id for number in numbers]


def folds(graph):
    return {box.id: ids(graph, box.folded) for box in graph.boxes.values() if box.folded}


def neighbours(graph, found):
    return {ids(graph, [each.number])[0]: each.drives for each in found}


def test_a_criterion_holds_what_leads_to_it_in_its_lane_and_the_rest_is_beside_it():
    assessment = gated(
        {"id": "lab", **HARDWARE, "after": ["power"]},
        task("power", 1, **HARDWARE),
        task("rack", 2, "port", parent="lab", **HARDWARE),
        task("paint", 1, parent="lab", **HARDWARE),
        task("port", 1, axis="workloads", phase="dvt"),
        task("loose", 1),
        burnin={"after": ["rack"]},
    )
    graph = FoldedGraph(assessment, None)
    assert folds(graph) == {
        "criterion:xid": ["burnin", "power", "rack"],
        "axis:hardware:dvt:tasks": ["paint"],
        "axis:workloads:dvt:tasks": ["port"],
        "axis:workloads:pvt:tasks": ["ramp"],
    }
    xid, position = graph.boxes["criterion:xid"], assessment.schedule.position
    assert neighbours(graph, graph.waits_for([xid.node], xid.folded)) == {"burnin": True, "port": False}
    assert neighbours(graph, graph.waits_for([position("paint")])) == {"power": True}  # as its summary does
    assert neighbours(graph, graph.followers([position("gate:dvt")])) == {"ramp": True, "gate:pvt": False}
    assert graph.related([], graph.followers([xid.node])) == {
        *("axis:hardware:dvt", "signoff:ads:dvt", "gate:dvt", "gate:pvt")
    }


def test_a_criterion_that_names_a_summary_holds_its_tasks():
    criterion = {"id": "xid", **HARDWARE, "after": ["lab"], "rule": RULE}
    graph = FoldedGraph(gated({"id": "lab"}, task("rack", 2, parent="lab"), criteria=[criterion]), None)
    assert folds(graph)["criterion:xid"] == ["rack"]


def test_a_criterion_is_not_on_the_path_only_because_its_task_is():
    graph = FoldedGraph(gated(task("report", 9, "burnin"), task("sign", 1, "report", **HARDWARE)), "dvt")
    assert ids(graph, graph.path)[:3] == ["burnin", "report", "sign"]
    assert graph.path_boxes[:3] == ["axis:hardware:dvt:tasks", "gate:dvt:tasks", "axis:hardware:dvt:tasks"]
    assert "criterion:xid" not in graph.path_boxes


@pytest.mark.parametrize(("rework", "ties"), [("4d", [("criterion:xid", "axis:hardware:dvt")]), ("3d", [])])
def test_rework_that_is_as_critical_as_the_path_is_picked_out_too(rework, ties):
    chain = task("a", 3, **HARDWARE), task("b", 3, "a", **HARDWARE), task("c", 3, "b", **HARDWARE)
    assert FoldedGraph(gated(*chain, rework=rework, states={"xid": "failed"}), "dvt").ties() == ties


def test_of_many_criteria_the_worst_are_drawn_after_those_that_they_wait_for():
    criteria = [{"id": f"c{n}", **HARDWARE, "rule": RULE} for n in range(40)]
    criteria[30]["after"] = ["criterion:c39"]
    states = {f"c{n}": "met" for n in range(40)} | {"c30": "failed", "c39": "stale"}
    graph = FoldedGraph(gated(criteria=criteria, states=states), None)
    *drawn, rest = (box for box in graph.boxes.values() if box.kind == "criterion")
    assert [box.id for box in drawn][-2:] == ["criterion:c39", "criterion:c30"]
    assert (len(drawn), len(rest.folded)) == (MOST_OF_A_KIND["criterion"], 40 - len(drawn))


@pytest.mark.parametrize("seed", range(8))
def test_no_task_is_lost_and_no_line_is_invented(seed):
    chance, axes, phases = random.Random(seed), ["a", "b", None], ["evt", "dvt", None]
    tasks = [
        task(f"t{n}", chance.randint(1, 5), *(f"t{m}" for m in chance.sample(range(n), min(n, 2))))
        | {"axis": chance.choice(axes), "phase": chance.choice(phases)}
        for n in range(150)
    ]
    criteria = [
        {"id": f"c{n}", "axis": chance.choice(axes), "phase": chance.choice(phases[:2]), "rule": RULE}
        | {"after": [chance.choice(tasks)["id"]], "rework": f"{chance.randint(1, 30)}d"}
        for n in range(50)
    ]
    states = {each["id"]: chance.choice(["met", "failed"]) for each in criteria}
    settings = {"phases": phases[:2], "axes": [{"id": "a"}, {"id": "b"}], "criteria": criteria}
    assessment = assessed(*tasks, states=states, **settings)
    graph, whole = FoldedGraph(assessment, "dvt"), assessment.structure
    placed = [each["id"] for each in tasks if each["phase"]] + [f"criterion:{name}" for name in states]
    assert {graph.home(assessment.schedule.position(name)) for name in placed} <= graph.boxes.keys()
    for box in graph.boxes.values():
        if box.node is not None:
            assert set(ids(graph, box.folded)) <= nx.ancestors(whole, box.id)

    def members(name):
        box = graph.boxes[name]
        return ids(graph, box.folded if box.node is None else [box.node, *box.folded])

    for before, after in (*graph.links(), *graph.ties(), *pairwise(graph.path_boxes)):
        assert set(members(after)) & set().union(*nx.bfs_layers(whole, members(before))), (before, after)
    assert len(graph.links()) <= len(graph.boxes)
