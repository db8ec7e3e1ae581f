"""Event rates and link flaps."""

import pytest

from tests.formats.evidence.reading import read
from tests.gating.lab import ago, check, passes, value

XIDS = {"kind": "event_rate", "metric": "xid", "labels": {"class": "hardware"}, "window": "7d"}
FLAPS = {"kind": "link_flaps", "window": "7d"}


def logs(*nodes, days=2, hours=1):
    return [value(days * 86400, node, hours, "kernel_log_span", unit="s") for node in nodes]


def xid(code, node, hours=2, kind="hardware"):
    return value(code, node, hours, "xid", device="0000:9b:00", labels={"code": str(code), "class": kind})


def flap(seconds, hours=3, device="eth0"):
    shared = {"node": "n1", "device": device, "labels": {"since": str(hours)}}
    down = value(1, hours=hours, name="link_down", **shared)
    if seconds is None:
        return [down]
    return [down, value(seconds, hours=hours - seconds / 3600, name="link_outage", unit="s", **shared)]


def test_no_events_is_good_news_only_from_nodes_that_were_watched(lab):
    fleet = lab(XIDS)
    verdict = fleet.after(*logs("n1", "n2"))
    assert (verdict.state, verdict.silent) == ("missing", ("n3",))
    assert fleet.after(*logs("n3")).summary == "3 of 3 nodes with no xid event"


def test_events_are_counted_and_not_summed_and_labels_choose_among_them(lab):
    verdict = lab(XIDS).after(*logs("n1", "n2", "n3"), xid(79, "n2"), xid(31, "n3", kind="application"))
    assert verdict.summary == "1 of 3 nodes with xid events (n2, 0000:9b:00, 1 event of code 79)"


def test_a_later_clean_log_does_not_clear_an_event_but_the_window_does(lab):
    assert lab(XIDS, "n1").after(xid(79, "n1", 100), *logs("n1")).state == "failed"
    assert lab(XIDS, "n1").after(xid(79, "n1", 200), *logs("n1")).state == "met"


def test_a_value_of_zero_says_that_there_was_no_event(lab):
    node = lab({"kind": "event_rate", "metric": "bw", "at_most": 1}, "n1")
    assert node.after(value(0, "n1", 4), value(0, "n1", 3), value(5, "n1", 2)).state == "met"
    assert node.after(value(5, "n1", 1)).state == "failed"


def test_logs_that_overlap_count_once_towards_the_time_watched(lab):
    node = lab(XIDS | {"min_span": "3d"}, "n1")
    assert "watched for only 49 h of 72 h" in node.after(*logs("n1"), *logs("n1", hours=2)).summary
    assert node.after(*logs("n1", hours=30)).state == "met"


@pytest.mark.parametrize(("per", "bar", "figure"), [("fleet", 2, 2), ("1000_node_days", 300, 1000 * 2 / 6)])
def test_a_rate_may_be_of_the_whole_fleet(lab, per, bar, figure):
    verdict = lab(XIDS | {"per": per, "at_most": bar}).after(
        *logs("n1", "n2", "n3"), xid(79, "n1"), xid(48, "n1")
    )
    assert (verdict.value, verdict.state) == (figure, "met" if figure <= bar else "failed")


def test_the_failures_of_a_check_are_events(lab):
    rule = {"kind": "event_rate", "check": "diag", "at_most": 1}
    results = check("fail", "n1", 4), check("warn", "n1", 3), check("fail", "n2", 3), check("error", "n3")
    verdict = lab(rule).after(*results, *passes("n1", "n2"))
    assert (verdict.failing, verdict.silent) == (("n1",), ("n3",))


def test_a_counters_rises_are_events_even_across_a_reset(lab):
    readings = {"n1": [7, 9, 1], "n2": [5, 5, 5], "n3": [0]}
    results = [value(n, node, 9 - place) for node, own in readings.items() for place, n in enumerate(own)]
    verdict = lab({"kind": "event_rate", "counter": "bw"}).after(*results)
    assert (verdict.failing, verdict.silent) == (("n1",), ("n3",))
    assert "n1, 3 events" in verdict.summary


@pytest.mark.parametrize(
    ("readings", "events"),
    [
        ("4:pod=a 7:pod=b 7:pod=b", 3),
        ("4: 4:pod=a 7:pod=b 7:", 3),
        ("4:driver=1 4:driver=1 7:driver=2", 3),
        ("4:driver=1 4:driver=1 4:driver=2", 0),
        ("2:delta=true 2:delta=true", 4),
        ("4:link=0 900:link=1", 0),
        ("4:link=0 900:link=1 4:link=0 902:link=1", 2),
    ],
)
def test_a_counter_is_followed_across_a_change_of_its_labels(lab, readings, events):
    results = []
    for place, (number, label) in enumerate(each.split(":") for each in readings.split()):
        labels = dict([label.split("=")]) if label else {}
        results.append(value(float(number), "n1", 9 - place, device="0", labels=labels))
    verdict = lab({"kind": "event_rate", "counter": "bw", "per": "fleet"}, "n1").after(*results)
    assert (verdict.value or 0) == events


def test_a_gap_between_checks_is_not_time_watched_but_one_between_a_counters_readings_is(lab):
    rule, hours = {"kind": "event_rate", "min_span": "3d"}, (200, 199, 198, 2, 1)
    checked = lab(rule | {"check": "diag"}, "n1").after(*(check("pass", hours=each) for each in hours))
    assert "watched for only 27 h of 72 h" in checked.summary
    assert lab(rule | {"counter": "bw"}, "n1").after(*(value(7, "n1", each) for each in hours)).state == "met"


def test_a_gap_between_checks_does_not_thin_out_a_rate(lab):
    rule = {"kind": "event_rate", "check": "diag", "per": "1000_node_days", "at_most": 200}
    results = (check("fail", hours=200), *(check("pass", hours=each) for each in (199, 198, 2, 1)))
    verdict = lab(rule, "n1").after(*results)
    # Two hours, a day of the gap, and one more hour.
    assert (verdict.state, verdict.value) == ("failed", pytest.approx(1000 * 24 / 27))
    assert (verdict.sample.size, verdict.sample.of) == (27, "node-hour")


@pytest.mark.parametrize(
    ("rule", "look"),
    [
        ({"check": "diag"}, check("pass")),
        ({"metric": "bw"}, value(0, "n1")),
        ({"counter": "bw"}, value(7, "n1")),
        ({"metric": "xid"}, *logs("n1")),
    ],
)
def test_a_node_whose_latest_look_went_wrong_is_not_known_to_be_clean(lab, rule, look):
    node = lab({"kind": "event_rate"} | rule, "n1")
    assert node.after(look._replace(time=ago(5)), look._replace(time=ago(4))).state == "met"
    assert node.after(look._replace(time=ago(3), status="error")).silent == ("n1",)
    assert node.after(look).state == "met"


def test_flaps_are_counted_for_each_link(lab):
    node = lab(FLAPS | {"at_most": 1}, "n1")
    assert node.after(*logs("n1"), *flap(2), *flap(2, device="eth1")).state == "met"
    assert node.after(*flap(2, hours=5)).summary == "1 of 1 node with a flapping link (n1, eth0, 2 flaps)"


@pytest.mark.parametrize(("timeout", "state"), [(14, "failed"), (18, "met")])
def test_an_outage_longer_than_nccl_waits_fails_however_rare(lab, timeout, state):
    """4.096 µs x 2 ** timeout x 7 retries is 0.47 s for 14, and 7.5 s for 18."""
    verdict = lab(FLAPS | {"at_most": 5, "nccl_ib_timeout": timeout}, "n1").after(*logs("n1"), *flap(6.5))
    assert verdict.state == state
    assert ("down for 6.5 s, and NCCL waits 0.47 s" in verdict.summary) == (state == "failed")


def test_a_link_that_is_still_down_fails(lab):
    verdict = lab(FLAPS | {"at_most": 5}, "n1").after(*logs("n1"), *flap(1, hours=5), *flap(None))
    assert "2 flaps, still down" in verdict.summary


def test_a_link_that_went_down_before_the_window_fails_until_it_is_up(lab):
    node, (down, outage) = lab(FLAPS, "n1"), flap(2, hours=300)
    down = down._replace(labels={})
    assert node.after(down, outage, *logs("n1")).state == "met"
    assert "eth0, 1 flap, still down" in node.after(down._replace(time=ago(250))).summary
    assert node.after(down._replace(time=ago(200), metric="link_up")).state == "met"


def link_log(changes):
    """Each change is a state and its second."""
    line = "2027-03-08T10:00:{1}Z n1 kernel: mlx5_core 0000:1a:00.0 eth0: Link {0}\n"
    return read("".join(line.format(*change.split()) for change in changes.split(","))).results


@pytest.mark.parametrize(
    ("files", "told"),
    [
        (["down 01", "up 09"], "1 of 1 node with at most 5"),
        (["down 01", "up 41"], "1 flap, down for 40 s"),
        (["down 01, up 02", "up 02", "up 41"], "1 of 1 node with at most 5"),
        (["up 01, down 01"], "1 flap, still down"),
        (["down 01, up 01, down 01"], "2 flaps, still down"),
        (["down 01", "down 50, up 51"], "2 flaps, down for an unknown time"),
    ],
)
def test_an_outage_is_followed_from_one_log_into_the_next(lab, files, told):
    results = (result for changes in files for result in link_log(changes))
    assert told in lab(FLAPS | {"at_most": 5}, "n1").after(*results).summary


def test_an_outage_of_unknown_length_is_not_taken_for_a_short_one(lab):
    down, up = flap(1)
    results = *logs("n1"), down, up._replace(value=None, status="error")
    assert lab(FLAPS | {"at_most": 5}, "n1").after(*results).state == "failed"


def test_an_event_that_names_no_node_is_not_cleared_by_later_logs(lab):
    verdict = lab(XIDS).after(xid(79, None, hours=5), *logs("n1", "n2", "n3"))
    assert (verdict.state, verdict.unexplained) == ("failed", True)


def test_events_of_several_devices_are_not_all_laid_on_one(lab):
    verdict = lab(XIDS, "n1").after(xid(79, "n1"), xid(48, "n1")._replace(device="0000:1b:00"))
    assert verdict.summary.endswith("(n1, 2 events of code 48, 79 on 2 devices)")
