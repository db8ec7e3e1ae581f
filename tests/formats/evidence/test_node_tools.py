"""The tools that test a node's links, disks, BMC and health."""

import json

import pytest

from tests.formats.evidence import tool_samples as tools
from tests.formats.evidence.reading import read
from tests.formats.evidence.tool_samples import TOOL_SAMPLES, openhtf_record, redfish_log


def test_perftest_gives_gigabits_and_the_latency_of_the_smallest_size():
    # 390.5 MiB/s is 390.5 * 2**20 * 8 bits a second.
    assert read(tools.PERFTEST.replace("Gb/sec", "MB/sec")).values("perftest_bandwidth") == [3.275751]
    header = " #bytes #iterations t_min[usec] t_max[usec] t_typical[usec] t_avg[usec] 99% percentile[usec]"
    table = f"{header}\n 2 1000 1.0 9.0 1.1 1.2 2.0\n 4 1000 1.0 9.0 1.3 1.4 2.0\n{tools.RULE}\n"
    assert read(table.encode()).values("perftest_latency") == [1.2]


def test_fio_adds_up_the_clones_of_a_job_and_reads_version_2():
    report = json.dumps({"fio version": "fio-3.36", "jobs": [tools.FIO_JOB] * 2})
    assert read(report).values("fio_read_iops") == [12800]
    old = tools.FIO.replace("read: IOPS=6400, BW=6400MiB/s", "read : io=1.0GB, bw=1000KB/s, iops=250, runt=")
    assert read(old).values("fio_read_bandwidth") == [1.024]


def test_the_fabric_manager_is_judged_from_each_start():
    fault = "[Mar 08 2027 11:00:00] [ERROR] [tid 7] detected NVSwitch {} error 20034 on fid 0\n"
    log = tools.FABRIC_MANAGER
    got = read(
        log + fault.format("fatal") + fault.format("non-fatal") + log + fault.format("non-fatal") + log
    )
    assert [(each.status, each.time.hour) for each in got.results] == [
        ("fail", 11),
        ("warn", 11),
        ("pass", 10),
    ]
    journal = "Mar 08 10:00:00 n07 nv-fabricmanager[9]: request to query NVSwitch device information failed\n"
    assert [(each.node, each.status) for each in read(journal).results] == [("n07", "fail")]


def test_a_counter_that_a_port_lacks_is_no_fault():
    assert read(TOOL_SAMPLES["mlxlink JSON"].replace("2E-8", "N/A")).statuses("mlxlink") == ["pass"]


def test_a_port_or_a_log_speaks_only_for_itself():
    assert read(tools.MLXLINK).one("mlxlink").device == "mlx5_3"
    assert read(redfish_log({})).one("redfish log").device == "1/SEL"


def test_a_redfish_event_stands_until_it_is_resolved_whatever_its_date():
    critical = {"Severity": "Critical"}
    assert read(redfish_log(critical | {"Resolved": True})).statuses("redfish log") == ["pass"]
    assert read(redfish_log(critical | {"EntryCode": "Deassert"})).statuses("redfish log") == ["pass"]
    unset = read(redfish_log(critical | {"Created": "1970-01-01T00:00:20Z"}))
    assert [(each.status, each.time) for each in unset.results] == [("fail", None)] * 2
    assert "$expand" in read(redfish_log(Members=[{"@odata.id": "/1"}])).one("redfish log").message


def test_openhtf_names_the_unit_and_fails_on_a_measurement_whatever_its_outcome():
    got = read(openhtf_record("FAIL"))
    assert {(each.serial, each.status) for each in got.results} == {("SN-017", "fail")}
    assert read(openhtf_record(phases=[])).statuses("openhtf openhtf_test") == ["error"]


def test_one_redfish_entry_cannot_show_that_a_log_is_clean():
    entry = {"@odata.type": "#LogEntry.v1_6_1.LogEntry", "EntryType": "SEL", "Id": "1", "Severity": "OK"}
    assert "one entry" in read(json.dumps(entry)).one("redfish log").message
    assert read(json.dumps(entry | {"Severity": "Critical"})).statuses("redfish log") == ["fail"]


def test_a_summary_of_nhc_gives_each_node_its_result_though_it_quotes_the_kernel():
    failed = "ERROR: nhc: Health check failed: check_xid: [ 5.000000] NVRM: Xid (PCI:0002:00:00): 79"
    got = read(f"n01 | Healthy\nn02 | {failed}\nn03 | ERROR: No results\n")
    assert [(each.node, each.status) for each in got.named("nhc")] == [
        ("n01", "pass"),
        ("n02", "fail"),
        ("n03", "error"),
    ]


def test_azures_nhc_passes_only_with_its_closing_line():
    passed = "Running health checks using a.conf\nSUCCESS:  nhc:  Health check passed:  check_gpu_count: 8\n"
    end = "Health checks completed with exit code: {}.\n"
    failed = passed + "ERROR:  nhc:  Health check failed:  check_gpu_bw: slow\n"
    got = read(failed + end.format(1) + passed + end.format(124) + passed + end.format(0) + passed).results
    assert [each.status for each in got] == ["fail", "fail", "pass", "error"]
    assert (got[0].node, got[0].message) == (None, "check_gpu_bw: slow")


@pytest.mark.parametrize(
    ("options", "device"),
    [
        ("-d sw0 -p 12 -c", "sw0 -p 12"),
        ("-p 1/2 -c -d sw0", "sw0 -p 1/2"),
        ("-d sw0 -c --port 0x2", "sw0 --port 0x2"),
        *((f"-d sw0 {port} -c", "sw0") for port in ("-p 1", "-p 0x1", "--port_type NETWORK")),
    ],
)
def test_each_port_of_a_switch_is_a_device(options, device):
    assert {each.device for each in read(tools.MLXLINK.replace("-d mlx5_3 -c", options)).results} == {device}


@pytest.mark.parametrize("line", ["Job for nvidia-fabricmanager.service failed.", "   Active: failed (x)"])
def test_a_start_of_the_fabric_manager_that_systemctl_calls_failed_fails(line):
    older = "Mar 08 10:00:00 n07 nv-fabricmanager[9]: Successfully configured all the available NVSwitches"
    assert read(f"{line}\n{older}\n".encode()).statuses("fabric manager") == ["fail", "pass"]


@pytest.mark.parametrize(("skip", "status"), [(1, "pass"), (2, "error")])
def test_redfish_pages_that_were_joined_may_keep_their_link(skip, status):
    log = redfish_log({}, {}, **{"Members@odata.nextLink": f"/Entries?$skip={skip}"})
    assert read(log).statuses("redfish log") == [status]


@pytest.mark.parametrize(
    ("rest", "status", "words"),
    [
        ({"Members@odata.count": 0}, "pass", ""),
        ({"Members@odata.count": 3}, "error", "no Members"),
        ({}, "error", "no Members"),
        ({"Members@odata.count": 0, "error": {"message": "It is busy."}}, "error", "It is busy."),
    ],
)
def test_a_redfish_log_with_no_members_is_clean_only_if_it_counts_none(rest, status, words):
    found = read(json.dumps({"@odata.id": "/v1/Systems/1/LogServices/SEL/Entries"} | rest)).one("redfish log")
    assert (found.status, found.device) == (status, "1/SEL") and words in (found.message or "")
