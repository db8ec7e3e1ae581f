"""Twelve weeks of events. Each gives what must hold on its Friday evening, worked out by hand.

Numbers are working days, as `rack.day` counts them. As planned, the gates exit on days 10, 24, 36 and 41.
One chain runs through all four gates, so a cause moves every open gate alike.
"""

from dataclasses import dataclass, field

from tests.rehearsal.rack import START, day


@dataclass(frozen=True)
class Friday:
    gates: dict[str, tuple[int, str]]
    """The day and the outlook of each open gate, the next one first."""
    causes: dict[tuple[str, str], float] = field(default_factory=dict)
    """The week's days, by id and cause."""
    criteria: dict[str, str] = field(default_factory=dict)
    silent: dict[str, list[str]] = field(default_factory=dict)
    sentence: str = ""
    """Someone's reason for a move, which must follow it everywhere."""


def every(outlook, **days):
    return {phase: (number, outlook) for phase, number in days.items()}


def parts_come_late(team):
    team.on(1, 8)
    team.begin()
    team.run("tpm", "baseline", "rack", "--to", "mp", "--commit", day(55))
    team.on(2, 10)
    sentence = "A reel of connectors is held at customs"
    team.run("board-supplier", "deliveries", "promise", "rack", "boards", day(5), "--reason", sentence)
    team.on(5, 17)
    team.run("board-lead", "deliveries", "receive", "rack", "boards")
    # 2 days of a buffer of 14 are under the 15% at which amber begins.
    return Friday(
        every("on_track", evt=12, dvt=26, pvt=38, mp=43), {("boards", "new_promise"): 2}, sentence=sentence
    )


def all_goes_to_plan(team):
    team.on(8, 11)
    team.list_bugs(["HW-2", "Fans are loud", "P2", "Open", "board-lead", "DVT", day(30)])
    return Friday(
        every("on_track", evt=12, dvt=26, pvt=38, mp=43), criteria={"boot": "missing", "bugs": "met"}
    )


def a_board_must_be_respun(team):
    team.on(12, 15)
    team.test_trays("boot", failing="t03")  # 5 days of rework follow the task, which ends today
    team.on(13, 9)
    respin = {
        "name": "Respin the board",
        "estimate": "5d",
        "after": ["power"],
        "phase": "evt",
        "axis": "hardware",
    }
    team.edit({"action": "add", "id": "respin", "fields": respin})
    team.run(
        "board-lead", "restate", "rack", "boot", "--task", "respin"
    )  # it replaces them; the rerun adds 1
    return Friday(
        every("at_risk", evt=18, dvt=32, pvt=44, mp=49),
        {("criterion:boot", "criterion_failed"): 6},
        {"boot": "failed"},
    )


def evt_exits(team):
    team.on(18, 8)
    boards = ({"serial": f"SN-{n:03}", "versions": {"board": "B"}} for n in range(1, 17))
    team.change_units(*boards, reason="The respun boards are fitted")
    team.on(18, 17)
    team.test_trays("boot")
    team.close_gate("evt", signed=False)
    team.run("tpm", "baseline", "rack", "--commit", day(57), "--reason", "Planned again after the respin")
    return Friday(every("on_track", dvt=32, pvt=44, mp=49), criteria={"boot": "met"})


def servers_run_short(team):
    team.on(21, 9)
    sentence = "A rack is lent to the optics lab"
    supply = ((START, 16), (day(21), 8), (day(31), 16))
    team.set_up(sentence, servers=[{"from": str(start), "count": count} for start, count in supply])
    # The 4 thermal days now follow the burn-in. They are half the buffer of 8.
    return Friday(
        every("at_risk", dvt=36, pvt=48, mp=53),
        {("rack", "servers"): 4},
        sentence=sentence,
    )


def a_tray_is_swapped_and_one_rack_gets_firmware(team):
    team.on(26, 17)
    team.test_trays("leak")
    team.test_trays("sensors")
    team.on(28, 10)
    spare = {"serial": "SN-101", "node": "t12", "versions": {"board": "B", "bmc": "1.0"}}
    team.change_units(spare, reason="A latch broke")
    team.on(29, 10)
    first_rack = ({"serial": f"SN-{n:03}", "versions": {"bmc": "1.1"}} for n in range(1, 9))
    team.change_units(*first_rack, reason="The new BMC goes to one rack first")
    # The reruns fit beside the training run.
    return Friday(
        every("at_risk", dvt=36, pvt=48, mp=53),
        silent={"leak": ["t12"], "sensors": [*(f"t0{n}" for n in range(1, 9)), "t12"]},
    )


def a_bug_blocks(team):
    team.on(31, 14)
    team.test_trays("leak", "t12")
    team.test_trays("sensors", "t[01-08,12]")
    team.on(32, 9)
    team.list_bugs(
        ["HW-2", "Fans are loud", "P2", "Closed", "board-lead", "DVT", day(30)],
        ["HW-3", "Retimer drops the link", "P1", "Open", "board-lead", "DVT", day(36)],
    )
    team.on(33, 9)
    sentence = "The retimer's maker needs one more day"
    answer = {"kind": "bug", "id": "HW-3", "answer": "finish_on", "day": str(day(37)), "sentence": sentence}
    team.ask("board-lead", "POST", "/answers", json=answer)
    team.on(34, 17)
    team.add_results({"metric": "samples_per_s", "value": 940, "group": "ads"})
    return Friday(
        every("at_risk", dvt=39, pvt=51, mp=56),
        {("bug:HW-3", "bug"): 3},
        {"bugs": "failed", "leak": "met", "sensors": "met", "speed": "met"},
        sentence=sentence,
    )


def a_group_vetoes_and_the_server_restarts(team):
    team.on(37, 15)  # the review can begin today, and not tomorrow
    team.list_bugs(
        ["HW-2", "Fans are loud", "P2", "Closed", "board-lead", "DVT", day(30)],
        ["HW-3", "Retimer drops the link", "P1", "Closed", "board-lead", "DVT", day(36)],
    )
    team.on(38, 9)  # days 38 to 41, and then the whole review
    sentence = "Checkpoints stall on two racks"
    team.run("ads-lead", "veto", "rack", "dvt", "--group", "ads", "--estimate", "4d", "--reason", sentence)
    team.on(39, 3)
    team.restart()
    return Friday(
        every("at_risk", dvt=43, pvt=55) | every("off_track", mp=60),
        {("bug:HW-3", "bug"): -1, ("veto:ads:dvt", "veto"): 5},
        {"bugs": "met"},
        sentence=sentence,
    )


def dvt_exits(team):
    team.on(41, 15)
    team.run("ads-lead", "lift", "rack", "dvt", "--group", "ads", "--reason", "The stall is fixed")
    team.on(42, 17)
    team.close_gate("dvt", signed=True)
    team.on(43, 8)
    sentence = "The factory adds a second shift"
    team.edit({"id": "pilot", "fields": {"estimate": "3d"}}, reason=sentence)
    # The commitment is met to the day, with no buffer left.
    return Friday(
        every("at_risk", pvt=52, mp=57),
        {("veto:ads:dvt", "veto"): -1, ("pilot", "estimate_changed"): -2},
        sentence=sentence,
    )


def a_failure_is_waived(team):
    team.on(50, 15)
    team.test_trays("stable", failing="t09")
    team.on(50, 16)
    team.run("board-lead", "waive", "rack", "stable", "--until", "2027-05-09", "--reason", "One cold plate")
    (request,) = team.npi("status", "rack", "--json").json["requests"]
    team.run("tpm", "confirm", "rack", request["number"])
    return Friday(every("at_risk", pvt=52, mp=57), criteria={"stable": "waived"})


def the_waiver_lapses(team):
    team.on(54, 15)  # the rework ran from day 51; the review can begin today
    team.test_trays("stable", "t09")
    team.on(55, 17)
    team.close_gate("pvt", signed=True)
    return Friday(every("off_track", mp=60), {("criterion:stable", "criterion_failed"): 3}, {"stable": "met"})


def mp_exits_a_day_early(team):
    team.on(59, 17)
    team.close_gate("mp", signed=False)
    return Friday({}, {("ramp", "ran_long"): -1})


WEEKS = (
    parts_come_late,
    all_goes_to_plan,
    a_board_must_be_respun,
    evt_exits,
    servers_run_short,
    a_tray_is_swapped_and_one_rack_gets_firmware,
    a_bug_blocks,
    a_group_vetoes_and_the_server_restarts,
    dvt_exits,
    a_failure_is_waived,
    the_waiver_lapses,
    mp_exits_a_day_early,
)
PLANNED_DAY, EXIT_DAYS = 41, {"evt": 18, "dvt": 42, "pvt": 55, "mp": 59}
