"""An invented, passing output of each everyday tool."""

import json

RULE = "-" * 87

GPU_BURN = """\
Burning for 60 seconds.
GPU 0: Test GPU (UUID: GPU-a)
GPU 1: Test GPU (UUID: GPU-b)
Initialized device 0 with 81000 MB of memory (80000 MB available, using 72000 MB of it), using FLOATS
Initialized device 1 with 81000 MB of memory (80000 MB available, using 72000 MB of it), using FLOATS
50.0%  proc'd: 500 (51000 Gflop/s) - 400 (49000 Gflop/s)   errors: 0 - 0   temps: 71 C - 78 C
\tSummary at:   Mon Mar  8 09:59:30 UTC 2027

100.0%  proc'd: 900 (50000 Gflop/s) - 800 (48000 Gflop/s)   errors: 0 - 0   temps: 70 C - 75 C
\tSummary at:   Mon Mar  8 10:00:00 UTC 2027

Killing processes.. done

Tested 2 GPUs:
\tGPU 0: OK
\tGPU 1: OK
"""

STREAM = """\
STREAM version $Revision: 5.10 $
Function    Best Rate MB/s  Avg time     Min time     Max time
Copy:          401000.5     0.017811     0.017748     0.017950
Scale:         402000.5     0.017753     0.017684     0.017948
Add:           403000.5     0.027626     0.027541     0.028479
Triad:         404000.5     0.027448     0.027362     0.027785
Solution Validates: avg error less than 1.000000e-13 on all three arrays
"""

HPL = """\
HPLinpack 2.3  --  High-Performance Linpack benchmark  --   December 2, 2018
T/V                N    NB     P     Q               Time                 Gflops
WR11C2R4      200000   512     4     2              16.67             3.2000e+05
HPL_pdgesv() end time   Mon Mar  8 10:00:00 2027
||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=   2.10000000e-03 ...... PASSED
Finished      1 tests with the following results:
              1 tests completed and passed residual checks,
              0 tests completed and failed residual checks,
              0 tests skipped because of illegal input values.
End of Tests.
"""

NHC = """\
Node Health Check starting.
Running check:  "check_hw_ib 400"
Node Health Check completed successfully (2s).
"""

FABRIC_MANAGER = """\
[Mar 08 2027 09:59:50] [INFO] [tid 7] Fabric Manager version 570.1 is running with the following options
[Mar 08 2027 10:00:00] [INFO] [tid 7] Successfully configured all the available NVSwitches to route traffic.
"""

MLXLINK = """\
$ sudo mlxlink -d mlx5_3 -c

Operational Info
----------------
State                           : Active
Physical state                  : LinkUp
Width                           : 4x

Troubleshooting Info
--------------------
Status Opcode                   : 0
Recommendation                  : No issue was observed

Physical Counters and BER Info
------------------------------
Effective Physical BER          : 15E-255
Raw Physical BER                : 2E-8
Link Down Counter               : 0
"""

MLXLINK_REPORT = {
    "Operational Info": {"State": "Active"},
    "Physical Counters and BER Info": {"Effective Physical BER": "15E-255", "Raw Physical BER": "2E-8"},
    "Troubleshooting Info": {"Recommendation": "No issue was observed", "Status Opcode": "0"},
}

PERFTEST = f"""\
{RULE}
                    RDMA_Write BW Test
 Dual-port       : OFF\t\tDevice         : mlx5_3
{RULE}
 local address: LID 0x01 QPN 0x0100 PSN 0x1
{RULE}
 #bytes     #iterations    BW peak[Gb/sec]    BW average[Gb/sec]   MsgRate[Mpps]
 2          5000           0.10               0.09                 5.600000
 65536      5000           391.00             390.50               0.744000
{RULE}
"""

FIO = """\
seq-read: (g=0): rw=read, bs=(R) 1024KiB-1024KiB, ioengine=libaio, iodepth=32
fio-3.36
seq-read: (groupid=0, jobs=1): err= 0: pid=41: Mon Mar  8 10:00:00 2027
  read: IOPS=6400, BW=6400MiB/s (6711MB/s)(375GiB/60000msec)
    clat percentiles (usec):
     | 99.00th=[ 5200], 99.50th=[ 5400]

Run status group 0 (all jobs):
   READ: bw=6400MiB/s (6711MB/s), io=375GiB (403GB), run=60000-60000msec
"""

FIO_JOB = {
    "jobname": "seq-read",
    "error": 0,
    "read": {"io_bytes": 9, "bw": 6553600, "iops": 6400, "clat_ns": {"percentile": {"99.000000": 5200000}}},
    "write": {"io_bytes": 0},
}


def dcgm_table(*rows):
    rule = f"+{'-' * 27}+{'-' * 48}+"
    lines = [
        f"| {row[0]:26}| {row[1]:47}|" if isinstance(row, tuple) else f"|-----  {row}  ----+----|"
        for row in rows
    ]
    return "\n".join([rule, f"| {'Diagnostic':26}| {'Result':47}|", rule.replace("-", "="), *lines, rule, ""])


DCGM_OPENING = (
    "Metadata",
    ("GPU Device IDs Detected", "2330,2330"),
    "Deployment",
    ("Denylist", "Pass"),
    "Hardware",
)
DCGM_TABLE = dcgm_table(*DCGM_OPENING, ("GPU Memory", "Pass - All"), ("Diagnostic", "Pass - All"))

NVBANDWIDTH = """\
nvbandwidth Version: v0.8
n01
Device 0: Test GPU (00000000:01:00)
Device 1: Test GPU (00000000:02:00)

Running host_to_device_memcpy_ce.
memcpy CE CPU(row) -> GPU(column) bandwidth (GB/s)
           0         1
 0     55.25     54.50

SUM host_to_device_memcpy_ce 109.75

NOTE: The reported results may not reflect the full capabilities of the platform.
"""

SMI_GPU = """\
GPU 00000000:0{0}:00.0
    Product Name                          : Test GPU
    Serial Number                         : 165000000000{0}
    VBIOS Version                         : 96.00.01
    GPU Recovery Action                   : None
    PCI
        GPU Link Info
            Link Width
                Max                       : 16x
                Current                   : 16x
    Clocks Event Reasons
        HW Slowdown                       : Not Active
            HW Thermal Slowdown           : Not Active
    ECC Errors
        Volatile
            SRAM Uncorrectable Parity     : 0
            DRAM Uncorrectable            : 0
        Aggregate
            DRAM Uncorrectable            : 4
    Remapped Rows
        Pending                           : No
        Remapping Failure Occurred        : No
    Temperature
        GPU Current Temp                  : 6{0} C
    Fabric
        State                             : Completed
    Processes                             : None
"""
SMI_QUERY = f"""\
==============NVSMI LOG==============

Timestamp                                 : Mon Mar  8 10:00:00 2027
Driver Version                            : 570.10

Attached GPUs                             : 2
{SMI_GPU.format(1)}
{SMI_GPU.format(2)}"""

SMI_XML_GPU = """\
<gpu id="00000000:0{0}:00.0">
<product_name>Test GPU</product_name><serial>165000000000{0}</serial><vbios_version>96.00.01</vbios_version>
<ecc_errors><volatile><dram_uncorrectable>0</dram_uncorrectable></volatile></ecc_errors>
<remapped_rows><remapped_row_failure>No</remapped_row_failure></remapped_rows>
<temperature><gpu_temp>6{0} C</gpu_temp></temperature>
</gpu>
"""
SMI_XML = f"""\
<?xml version="1.0" ?>
<!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd">
<nvidia_smi_log>
<timestamp>Mon Mar  8 10:00:00 2027</timestamp>
<driver_version>570.10</driver_version>
<attached_gpus>2</attached_gpus>
{SMI_XML_GPU.format(1)}{SMI_XML_GPU.format(2)}</nvidia_smi_log>
"""

SMI_CSV = """\
timestamp, index, serial, temperature.gpu, power.draw [W], ecc.errors.uncorrected.volatile.total
2027/03/08 10:00:00.000, 0, 1650000000001, 61, 512.50 W, 0
2027/03/08 10:00:00.000, 1, 1650000000002, 62, [N/A], 0
"""

AMD_GPU = """\
GPU: {0}
    POWER:
        SOCKET_POWER: 640 W
    TEMPERATURE:
        EDGE: N/A
        HOTSPOT: 6{0} °C
    ECC:
        TOTAL_CORRECTABLE_COUNT: 3
        TOTAL_UNCORRECTABLE_COUNT: 0
"""
AMD_SMI = f"{AMD_GPU.format(0)}\n{AMD_GPU.format(1)}"
AMD_REPORT = [
    {
        "gpu": number,
        "power": {"socket_power": {"value": 640, "unit": "W"}},
        "temperature": {"edge": "N/A", "hotspot": {"value": 60 + number, "unit": "C"}},
        "ecc": {"total_correctable_count": 3, "total_uncorrectable_count": 0},
    }
    for number in range(2)
]


def redfish_log(*entries, **changes):
    members = [
        {"Id": str(number), "Created": "2027-03-08T10:00:00Z", "Message": "Fan 2", "Severity": "OK"} | each
        for number, each in enumerate(entries)
    ]
    log = {
        "@odata.id": "/redfish/v1/Systems/1/LogServices/SEL/Entries",
        "@odata.type": "#LogEntryCollection.LogEntryCollection",
        "Members@odata.count": len(members),
        "Members": members,
    }
    return json.dumps(log | changes, indent=2)


def openhtf_record(measured="PASS", **changes):
    rail = {"outcome": measured, "measured_value": 12.1, "units": {"suffix": "V"}}
    record = {
        "dut_id": "SN-017",
        "start_time_millis": 1804499990000,
        "end_time_millis": 1804500000000,
        "outcome": "PASS",
        "metadata": {"test_name": "openhtf_test"},
        "phases": [{"name": "power", "outcome": "PASS", "measurements": {"rail_12v": rail}}],
    }
    return json.dumps(record | changes, indent=2)


SERVING = """\
Starting main benchmark run...
Traffic request rate: inf
Maximum request concurrency: 64
============ Serving Benchmark Result ============
Successful requests:                     200
Failed requests:                         0
Request throughput (req/s):              20.00
Output token throughput (tok/s):         5000.50
---------------Time to First Token----------------
Median TTFT (ms):                        120.25
P99 TTFT (ms):                           480.75
==================================================
"""
SERVING_REPORT = {
    "date": "20270308-100000",
    "num_prompts": 200,
    "request_rate": "inf",
    "max_concurrency": 64,
    "completed": 200,
    "request_throughput": 20.0,
    "output_throughput": 5000.5,
    "median_ttft_ms": 120.25,
    "p99_ttft_ms": 480.75,
}

TRAINER_HISTORY = [
    {"loss": 2.5, "grad_norm": 1.5, "learning_rate": 2e-05, "epoch": 0.25},
    {"loss": 2.25, "grad_norm": 1.25, "learning_rate": 1e-05, "epoch": 0.5},
    {"loss": 1.75, "grad_norm": 0.75, "learning_rate": 0.0, "epoch": 1.0},
    {
        "train_runtime": 60.0,
        "train_samples_per_second": 32.0,
        "train_steps_per_second": 0.5,
        "train_tokens_per_second": 400.0,
        "train_loss": 2.1,
        "epoch": 1.0,
    },
]
TRAINER = "".join(f"{each}\n" for each in TRAINER_HISTORY)

TOOL_SAMPLES = {
    "vLLM benchmark": SERVING,
    "vLLM benchmark JSON": json.dumps(SERVING_REPORT),
    "Hugging Face Trainer log": TRAINER,
    "Hugging Face Trainer JSON": json.dumps({"global_step": 30, "log_history": TRAINER_HISTORY}, indent=2),
    "gpu-burn": GPU_BURN,
    "STREAM": STREAM,
    "HPL": HPL,
    "NHC": NHC,
    "fabric manager log": FABRIC_MANAGER,
    "mlxlink": MLXLINK,
    "mlxlink JSON": json.dumps(
        {"result": {"output": MLXLINK_REPORT}, "status": {"code": 0, "message": "success"}}, indent=2
    ),
    "perftest": PERFTEST,
    "fio": FIO,
    "fio JSON": json.dumps({"fio version": "fio-3.36", "timestamp": 1804500000, "jobs": [FIO_JOB]}, indent=2),
    "dcgmi diag table": DCGM_TABLE,
    "nvbandwidth text": NVBANDWIDTH,
    "nvidia-smi -q": SMI_QUERY,
    "nvidia-smi XML": SMI_XML,
    "nvidia-smi CSV": SMI_CSV,
    "amd-smi": AMD_SMI,
    "amd-smi JSON": json.dumps(AMD_REPORT, indent=2),
    "Redfish event log": redfish_log({}, {}),
    "OpenHTF": openhtf_record(),
}
NO_DRIVER = "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.\n"
