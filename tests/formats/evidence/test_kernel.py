from datetime import UTC, datetime

import pytest

from tests.formats.evidence.reading import read
from tests.formats.evidence.samples import KERNEL_LOG

TEN = datetime(2027, 3, 8, 10, tzinfo=UTC)
AMD = "amdgpu 0000:3b:00.0: amdgpu: "


def dmesg(*lines):
    return read("".join(f"[{seconds:12.6f}] {text}\n" for seconds, text in lines))


def xid(code, gpu="3b", text="fault"):
    return f"NVRM: Xid (PCI:0000:{gpu}:00): {code}, {text}"


@pytest.mark.parametrize(
    ("stamp", "time", "node"),
    [
        ("[Mon Mar  8 10:00:00 2027] ", TEN, None),
        ("kern  :err   : [Mon Mar  8 10:00:00 2027] ", TEN, None),
        ("2027-03-08T11:00:00,000000+01:00 ", TEN, None),
        ("2027-03-08T02:00:00-0800 n01 kernel: ", TEN, "n01"),
        ("Mar  8 10:00:00 n01 kernel: [ 55.123456] ", TEN, "n01"),
        ("Dec 31 10:00:00 n01 kernel: ", datetime(2026, 12, 31, 10, tzinfo=UTC), "n01"),
        ("1804500000.000000 n01 kernel: ", TEN, "n01"),
        ("Mon 2027-03-08 10:00:00 UTC n01 kernel: ", TEN, "n01"),
        ("<4>1 2027-03-08T10:00:00Z n01 kernel - - - ", TEN, "n01"),
        ("Mar  8 10:00:00 n01 kern.warn kernel: ", TEN, "n01"),
        ("/var/log/kern.log.1:Mar  8 10:00:00 n01 kernel: ", TEN, "n01"),
        ("syslog:2027-03-08T10:00:00Z n01 kernel: ", TEN, "n01"),
        ("10.0.0.7: [   55.123456] ", None, "10.0.0.7"),
        ("n01: [   55.123456] ", None, "n01"),
        ("<4>[   55.123456][ T901] ", None, None),
        ("4,801,55123456,-;", None, None),
        ("", None, None),
    ],
)
def test_each_style_of_stamp_gives_its_time_and_host(stamp, time, node):
    event = read(stamp + xid(79) + "\n", time=TEN).one("xid")
    assert (event.time, event.node, event.device, event.value) == (time, node, "0000:3b:00", 79)


def test_an_assumed_year_is_told(clock):
    got = read("Mar  8 10:00:00 n01 kernel: " + xid(79))
    assert (got.one("xid").time, "no year" in got.said) == (TEN, True)


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        (xid(48), "hardware"),
        (xid(119), "reset"),
        (xid(94), "degraded"),
        (xid(31), "application"),
        (xid(145, text="RLW Nonfatal XC0"), "degraded"),
        (xid(145, text="RLW Fatal XC0"), "hardware"),
        (xid(999), "other"),
        *((xid(code), "hardware") for code in (54, 136)),
        *((xid(code), "reset") for code in (46, 110, 155, 158)),
        *((xid(code), "notice") for code in (121, 137)),
        ("NVRM: Check failed: Reset required [NV_ERR_RESET_REQUIRED] (0x00000062) returned from x", "reset"),
        ("NVRM: GPU 0000:3b:00.0: RmInitAdapter failed! (0x62:0x40:1860)", "reset"),
        ("NVRM: GPU1 Assertion failed: [NV_ERR_GPU_IS_LOST] (0x0000000F) returned from x", "hardware"),
        ("nvidia: probe of 0000:3b:00.0 failed with error -1", "reset"),
        ("nvidia-modeset: ERROR: GPU:0: Error while waiting for GPU progress: 0x0000c67d", "reset"),
        (AMD + "{1}uncorrectable hardware error(ERREVENT_ATHUB_INTERRUPT) detected!", "hardware"),
        (AMD + "socket: 2, die: 0, 10 new uncorrectable hardware errors detected in umc block", "hardware"),
        (AMD + "device lost from bus!", "hardware"),
        (AMD + "GPU reset begin!", "reset"),
        (AMD + "MES failed to respond to msg=REMOVE_QUEUE", "reset"),
        ("[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring sdma1 timeout, signaled seq=5", "reset"),
        ("amdgpu: qcm fence wait loop timeout expired", "reset"),
        (AMD + "3 correctable hardware errors detected in umc block", "degraded"),
        (AMD + "[gfxhub0] no-retry page fault (src_id:0 ring:24 vmid:8)", "application"),
    ],
)
def test_a_code_has_its_class(line, kind):
    assert dmesg((1, line)).one("xid").labels["class"] == kind


def test_a_fault_counts_once_with_its_repeats_and_companions():
    got = dmesg(
        (1, xid(48)), (1, xid(171)), (2, xid(48)), (3, xid(45, "5e")), (4, xid(154)), (5, xid(48, "5e"))
    )
    assert [(each.value, each.device[5:7]) for each in got.named("xid")] == [(48, "3b"), (48, "5e")]
    assert got.values("xid_repeat") == [171, 48, 45, 154]


def test_a_fault_that_never_stops_counts_again_and_a_lone_companion_counts():
    got = dmesg(*((seconds, xid(119)) for seconds in (0, 400, 800)), (5000, xid(154)))
    assert got.values("xid") == [119, 119, 154]
    assert got.named("xid")[0]._replace(origin=None) != got.named("xid")[1]._replace(origin=None)


def test_a_gpu_that_fell_off_the_bus_counts_without_an_xid_line():
    got = dmesg(
        (1, "NVRM: The NVIDIA GPU 0000:3b:00.0"), (1, "NVRM: fallen off the bus and is not responding")
    )
    assert (got.one("xid").value, got.one("xid").device) == (79, "0000:3b:00")


def test_a_fault_of_a_partitioned_gpu_is_the_gpus():
    event = dmesg((1, "NVRM: Xid (PCI:0000:3b:00 GPU-I:02): 95, pid=8")).one("xid")
    assert (event.value, event.device) == (95, "0000:3b:00")


def test_a_log_with_an_unreadable_fault_does_not_show_a_clean_node():
    got = dmesg((1, "boot"), (2, "NVRM: Xid (PCI:0000:3b"))
    assert (got.bad_lines, got.green) == ([2], [])


def test_a_switchs_fault_is_not_an_xid():
    got = dmesg((1, "nvidia-nvswitch1: SXid (PCI:0000:07:00.0): 79, Non-fatal, Link 3"))
    assert (got.named("xid"), got.values("sxid")) == ([], [79])


@pytest.mark.parametrize("port", ["mlx5_core 0000:1a:00.0 mlx5_2: Port: 1 Link", "mlx5_2: Port: 1 Link"])
def test_a_flap_told_by_both_interface_and_port_counts_once(port):
    interface = "mlx5_core 0000:1a:00.0 eth2: Link"
    got = dmesg(
        (10, f"{interface} down"), (10.1, f"{port} DOWN"), (17, f"{interface} up"), (17.1, f"{port} ACTIVE")
    )
    assert (got.one("link_down").device, got.values("link_outage")) == ("eth2", [7])
    assert got.one("link_down").labels == got.one("link_outage").labels


@pytest.mark.parametrize(
    ("down", "up"),
    [
        ("mlx5_2: Port: 1 Link DOWN", "mlx5_2: Port: 1 Link ACTIVE"),
        ("ice 0000:1a:00.0 data0: NIC Link is Down", "ice 0000:1a:00.0 data0: NIC Link is up 100 Gbps"),
        ("e1000e: eno1 NIC Link is Down", "e1000e: eno1 NIC Link is Up"),
        (
            "bond0: (slave p1): link status definitely down, disabling",
            "bond0: (slave p1): link status definitely up",
        ),
        (
            "bond0: link status definitely down for interface p1",
            "bond0: link status definitely up for interface p1",
        ),
        ("systemd-networkd[8]: ens3: Lost carrier", "systemd-networkd[8]: ens3: Gained carrier"),
        (
            "<info> device (ib0): state change: activated -> unavailable (reason 'carrier-changed')",
            "<info> device (ib0): carrier: link connected",
        ),
    ],
)
def test_other_drivers_flaps_are_read(down, up):
    assert dmesg((1, down), (3.5, up)).values("link_outage") == [2.5]


def test_links_that_are_not_the_networks_are_left_alone():
    got = dmesg((1, "ata3: SATA link down"), (2, "pcieport 0000:00:01.0: pciehp: Slot(4): Link Down"))
    assert got.named("link_down") == []


def test_a_quiet_log_shows_how_long_it_covers_each_host():
    got = read("""
        2027-03-08T08:00:00Z n01 kernel: audit: one
        2027-03-08T09:00:00Z n02 kernel: audit: two
        2027-03-08T09:30:00Z n03 sshd[5]: only a login
        2027-03-08T10:00:00Z n01 cron[7]: three
    """)
    assert [(each.metric, each.node, each.value) for each in got.results] == [
        ("kernel_log_span", "n01", 7200),
        ("kernel_log_span", "n02", 0),
    ]


def test_cover_adds_up_across_a_reboot():
    assert dmesg((0, "boot"), (100, "a"), (0, "boot"), (50, "b")).values("kernel_log_span") == [150]


def test_events_are_the_same_after_the_log_grows():
    early = read(KERNEL_LOG.partition("[Mon Mar  8 09:30:40")[0]).results[:-1]
    assert (len(early), read(KERNEL_LOG).results[:3]) == (3, early)


def test_a_healthy_amd_gpu_has_no_fault_and_its_node_is_watched():
    got = dmesg(
        (1, AMD + "MEM ECC is active."),
        (2, AMD + "0 uncorrectable hardware errors detected in gfx block"),
        (3, AMD + "socket: 0, 0 new correctable hardware errors detected in umc block"),
        (4, AMD + "ring comp_1.0.0 uses VM inv eng 1 on hub 0"),
        (5, "systemd-networkd[8]: veth12ab: Lost carrier"),
    )
    assert [(each.metric, each.labels) for each in got.results] == [("kernel_log_span", {})]


def test_lines_with_no_xid_count_once_for_each_class():
    required = "NVRM: Reset required [NV_ERR_RESET_REQUIRED]"
    assert dmesg((1, xid(119)), (2, required), (3, required)).values("xid") == [119]
    after_a_crash = dmesg((1, xid(31)), (2, required), (3, required)).named("xid")
    assert [each.labels["class"] for each in after_a_crash] == ["application", "reset"]


@pytest.mark.parametrize(
    "line",
    [
        "mlx5_core: probe of 0000:1a:00.0 failed with error -110",
        "bnxt_en 0000:1a:00.0: probe with driver bnxt_en failed with error -19",
        "mlx5_core 0000:1a:00.0: poll_health:1: device's health compromised - reached miss count",
    ],
)
def test_an_adapter_that_failed_is_an_outage_of_unknown_length(line):
    got = dmesg((1, line), (2, line), (3, "snd_hda_intel: probe of 0000:00:1f.3 failed with error -2"))
    assert (got.one("link_down").device, got.statuses("link_outage")) == ("0000:1a:00.0", ["error"])


def test_a_message_of_several_lines_has_the_stamp_of_its_first():
    event = read(
        "2027-03-08T10:00:00+0000 n07 kernel: NVRM: The NVIDIA GPU 0000:3b:00.0\n"
        "                                     NVRM: fallen off the bus and is not responding\n"
    ).one("xid")
    assert (event.node, event.time) == ("n07", TEN)


def test_a_quiet_log_with_decoded_levels_is_recognised():
    got = read("".join(f"user  :warn  : 2027-03-08T{hour}:00:00,000000+00:00 hello\n" for hour in (10, 11)))
    assert got.values("kernel_log_span") == [3600]
