"""A small invented file in each format."""

import json

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData

from tests.formats.evidence.tool_samples import NO_DRIVER, TOOL_SAMPLES

MONDAY_TEN = 1804500000  # 2027-03-08T10:00:00Z


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def health_check(result=0, message="Fine.", **changes):
    return {
        "node": "n01",
        "cluster": "lab",
        "derived_cluster": "lab",
        "health_check": "xid errors",
        "type": "epilog",
        "result": result,
        "_msg": message,
        "job_id": 7,
        "start_time": MONDAY_TEN - 0.25,
        "end_time": MONDAY_TEN + 0.5,
    } | changes


GPU_READING = {
    "hostname": "n01",
    "gpu_id": 3,
    "job_id": -1,
    "gpu_util": 88,
    "temperature": 71,
    "power_draw": 512500,
}


def typed(record):
    """As GCM's file sink writes it."""
    kinds = {"int": int, "double": float, "normal": str, "tags": list}
    return {
        name: {key: value for key, value in record.items() if type(value) is kinds[name]} for name in kinds
    }


def attributes(record):
    kinds = {int: "intValue", float: "doubleValue", str: "stringValue"}
    return [{"key": key, "value": {kinds[type(value)]: value}} for key, value in record.items()]


def otlp_logs(*records):
    sent = [
        {
            "timeUnixNano": f"{MONDAY_TEN + 3}000000000",
            "attributes": attributes(record | {"code.line.number": 9}),
        }
        for record in records
    ]
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": sent}]}]}


def protobuf(request, kind=LogsData):
    return ParseDict(request, kind()).SerializeToString()


def nccl_log(program="all_reduce", hosts=("n01", "n01"), busbw=(100, 470, 460)):
    ranks = "".join(
        f"#  Rank {rank:2} Group  0 Pid  90{rank} on {host} device  {rank} [0000:1{rank}:00] GPU\n"
        for rank, host in enumerate(hosts)
    )
    rows = "".join(
        f"{2 ** (20 + step):12} {2 ** (18 + step):12}  float  sum  -1  90.5 {speed:.2f} {speed:.2f}  0"
        f"  91.5 {speed - 1:.2f} {speed - 1:.2f}  0\n"
        for step, speed in enumerate(busbw)
    )
    return (
        f"# Collective test starting: {program}_perf\n"
        f"# nThread 1 nGpus 1 minBytes 1048576 maxBytes {2 ** (19 + len(busbw))} validation: 1\n"
        f"{ranks}"
        "#  size  count  type  redop  root  time  algbw  busbw  #wrong  time  algbw  busbw  #wrong\n"
        f"{rows}"
        "# Out of bounds values : 0 OK\n"
        f"# Avg bus bandwidth    : {sum(busbw) / len(busbw) - 0.5:g}\n"
    )


NCCL_REPORT = {
    "start_time": "2027-03-08 09:58:00",
    "args": ["/opt/build/all_gather_perf", "-J", "out.json"],
    "nccl_version": 22807,
    "config": {"maximum_bytes": 2048, "devices": [{"rank": n, "hostname": f"n0{n + 1}"} for n in range(2)]},
    "results": [
        {
            "size": size,
            "out_of_place": {"alg_bw": 2 * speed, "bus_bw": speed, "nwrong": 0},
            "in_place": {"alg_bw": 2 * speed, "bus_bw": speed, "nwrong": None},
        }
        for size, speed in ((1024, 30.0), (2048, 20.0))
    ],
    "out_of_bounds": {"count": 0, "okay": "true"},
    "average_bus_bandwidth": {"bandwidth": 25.0, "okay": "unchecked"},
    "end_time": "2027-03-08 10:00:00",
}


def dcgm_report(**tests):
    """DCGM 4, from each test's status on each GPU."""
    listed = [
        {
            "name": name,
            "results": [
                {"entity_group": "GPU", "entity_id": n, "status": each} for n, each in enumerate(statuses)
            ],
        }
        for name, statuses in tests.items()
    ]
    return {"DCGM Diagnostic": {"test_categories": [{"category": "Hardware", "tests": listed}]}}


SACCT = """\
JobID|JobName|User|State|Start|End|Elapsed|NodeList|AllocTRES
41|burn-in|ads-engineer|COMPLETED|2027-03-05T09:00:00|2027-03-08T10:00:00|3-01:00:00|n[01-02]|cpu=8,gres/gpu=16
41.batch|batch||COMPLETED|2027-03-05T09:00:00|2027-03-08T10:00:00|3-01:00:00|n01|cpu=8
42|canary|ads-engineer|NODE_FAIL|2027-03-08T09:00:00|2027-03-08T09:30:00|00:30:00|n03|gres/gpu:a=2,gres/gpu:b=1
43|canary|ads-engineer|CANCELLED by 1000|None|2027-03-08T09:40:00|00:00:00|None assigned|
44|train|ads-engineer|RUNNING|2027-03-08T08:00:00|Unknown|02:00:00|n04|gres/gpu=8
45|train|ads-engineer|PENDING|Unknown|Unknown|00:00:00|None assigned|
"""

SACCT_JSON = {
    "jobs": [
        {
            "job_id": 42,
            "name": "canary",
            "user": "ads-engineer",
            "nodes": "n03",
            "state": {"current": ["NODE_FAIL"]},
            "time": {
                "start": MONDAY_TEN - 3600,
                "end": MONDAY_TEN - 1800,
                "elapsed": {"set": True, "number": 1800},
            },
            "tres": {"allocated": [{"type": "gres", "name": "gpu", "count": 3}]},
        }
    ]
}

SINFO = """\
NODELIST|STATE|GRES|REASON
n01|allocated|gpu:x:8(S:0-1)|none
n02|drained|gpu:x:2,gpu:y:2|fan | psu
n01|allocated|gpu:x:8(S:0-1)|none
"""

SCONTROL = """\
NodeName=n01 Arch=x86_64
   Gres=(null)
   State=IDLE ThreadsPerCore=2
   CfgTRES=cpu=8,gres/gpu=4

NodeName=n02 Arch=x86_64
   Gres=gpu:8
   State=IDLE+DRAIN ThreadsPerCore=2
   Reason=State=IDLE is wrong [root@2027-03-08T09:00:00]
"""


def ocp_run(*artifacts, end=("COMPLETE", "PASS"), name="memtester"):
    parts = [{"hardwareInfoId": f"h{n}", "name": f"dimm{n}"} for n in range(2)]
    start = {"testRunStart": {"name": name, "dutInfo": {"name": "n01", "hardwareInfos": parts}}}
    steps = [{"testStepStart": {"name": "march"}}, *artifacts]
    records = [
        {"testRunArtifact": start},
        *({"testStepArtifact": {"testStepId": "1"} | artifact} for artifact in steps),
        *([{"testRunArtifact": {"testRunEnd": {"status": end[0], "result": end[1]}}}] if end else []),
    ]
    return lines(*(record | {"timestamp": "2027-03-08T10:00:00Z"} for record in records))


def ocp_measurement(value, test="GREATER_THAN", limit=10):
    validators = [{"type": test, "value": limit}]
    return {
        "measurement": {"name": "speed", "value": value, "validators": validators, "hardwareInfoId": "h1"}
    }


OCP_GOOD_DIMM = {"diagnosis": {"verdict": "good", "type": "PASS", "hardwareInfoId": "h0"}}

SUPERBENCH = [
    {"node": node, "gemm-flops/return_code:0": 0, "gemm-flops/fp16_tc_flops:0": speed, "nccl-bw:ib/busbw": 40}
    for node, speed in (("n01", 700.0), ("n02", 690.0), ("n03", 710.0))
]


def nvbandwidth_report(**changes):
    case = {
        "name": "host_to_device_memcpy_ce",
        "status": "Passed",
        "bandwidth_description": "copy CPU(row) -> GPU(column) (GB/s)",
        "bandwidth_matrix": [["55.5", "N/A", "54"]],
    }
    return {
        "nvbandwidth": {"GPU Device list": ["0: Example (00:01:00): (n01)"], "testcases": [case | changes]}
    }


def mlperf_log(outcome="success", start=MONDAY_TEN - 1500):
    events = [
        (0, "submission_benchmark", "llama2_70b_lora", {}),
        (0, "run_start", None, {}),
        (700, "tracked_stats", {"throughput": 2.5}, {}),
        (1400, "eval_accuracy", 0.9, {}),
        *([(1500, "run_stop", None, {"status": outcome})] if outcome else []),
    ]
    return "".join(
        "0: :::MLLOG " + lines({"time_ms": (start + at) * 1000, "key": key, "value": value, "metadata": more})
        for at, key, value, more in events
    )


def titan(text, second=0):
    return f"[rank0]:[titan] 2027-03-08 10:00:{second:02},000 - root - INFO - {text}\n"


def titan_steps(*speeds, loss="2.5"):
    return "".join(
        titan(
            f"\x1b[31mstep: {n:2}  \x1b[32mloss: {loss}  tps: {speed:,}  tflops: 400.0  mfu: 41.00%\x1b[39m",
            n,
        )
        for n, speed in enumerate(speeds, start=1)
    )


TITAN_START = titan("Starting job: example") + titan("Building 2-D device mesh with ['dp', 'tp'], [4, 2]")
TORCHTITAN = TITAN_START + titan_steps(90, 1200, 1300, 1250) + titan("Training completed", 9)

MEGATRON = "  seq_length ........ 1000\n  world_size ........ 8\n" + "".join(
    f" [2027-03-08 10:00:0{n}] iteration {n}/ 3 | elapsed time per iteration (ms): {ms}"
    " | global batch size: 16 | lm loss: 3.0E+00 | number of nan iterations: 0 |\n"
    for n, ms in ((1, 9000.0), (2, 2000.0), (3, 2000.0))
)

NEMO = (
    "All distributed processes registered. Starting with 16 processes\n"
    + "".join(
        f"Training epoch 0, iteration {n}/2 | lr: 1e-05 | global_batch_size: 32 | global_step: {n}"
        f" | reduced_train_loss: 2.{9 - n} | train_step_timing in s: {seconds} | TFLOPS_per_GPU: 610.5"
        " | tokens_per_sec_per_gpu: 1.25e+04 | consumed_samples: 64\n"
        for n, seconds in enumerate((30, 4, 4))
    )
    + "`Trainer.fit` stopped: `max_steps=3` reached.\n"
)

GCM_CSV = f"""\
timestamp,_msg,cluster,derived_cluster,end_time,health_check,job_id,node,result,start_time,type
2027-03-08T10:00:01,Fine.,lab,lab,{MONDAY_TEN + 0.5},xid errors,7,n01,0,{MONDAY_TEN - 0.25},epilog
timestamp,gpu_id,gpu_util,hostname,job_id,power_draw,temperature
2027-03-08T10:00:03,3,88,n01,-1,512500,71
"""

KERNEL_LOG = """\
[Fri Mar  5 10:00:00 2027] Linux version 6.8.0
[Mon Mar  8 09:00:00 2027] NVRM: Xid (PCI:0000:3B:00): 48, pid=5, name=train, uncorrectable error
[Mon Mar  8 09:10:00 2027] NVRM: Xid (0000:5e:00): 119, timeout
[Mon Mar  8 09:30:00 2027] mlx5_core 0000:1a:00.0 ib0: Link down
[Mon Mar  8 09:30:40 2027] mlx5_core 0000:1a:00.0 ib0: Link up
[Mon Mar  8 09:45:00 2027] mlx5_core 0000:2b:00.0 ib1: Link up
[Mon Mar  8 10:00:00 2027] audit: nothing of note
"""

PROMETHEUS = {
    "status": "success",
    "data": {
        "resultType": "matrix",
        "result": [
            {
                "metric": {"__name__": name, "Hostname": "n01", "gpu": "2", "modelName": "Example"},
                "values": [[MONDAY_TEN - 60, first], [MONDAY_TEN, second]],
            }
            for name, first, second in (
                ("DCGM_FI_DEV_GPU_TEMP", "64", "66"),
                ("DCGM_FI_DEV_POWER_USAGE", "600", "610"),
            )
        ],
    },
}

EXPORTER = """\
# TYPE DCGM_FI_DEV_GPU_TEMP gauge
DCGM_FI_DEV_GPU_TEMP{gpu="0",modelName="A \\"big\\", new} GPU",Hostname="0123456789ab"} 61
DCGM_FI_DEV_GPU_TEMP{gpu="1",Hostname="n01"} 62 1804500000000
"""

JUNIT = """\
<?xml version="1.0" encoding="utf-8"?>
<testsuites><testsuite name="pytest" timestamp="2027-03-08T10:00:00" hostname="n01">
<testcase classname="kernels" name="matmul"/>
<testcase classname="kernels" name="fp8"><skipped message="no hardware"/></testcase>
</testsuite></testsuites>
"""

OWN_ROWS = [
    {"time": "2027-03-08T10:00:00Z", "check": "boot", "status": "pass", "node": "n01"},
    {"time": "2027-03-08T11:00:00Z", "metric": "speed", "value": 391.5, "gpus": 8, "build": "firmware=1.10"},
]

OWN_TABLE = """\
time,check,status,metric,value,node,gpus,build
2027-03-08T10:00:00Z,boot,pass,,,n01,,
2027-03-08T11:00:00Z,,,speed,391.5,,8,firmware=1.10
"""

_TEXTS = {
    "OTLP JSON": json.dumps(otlp_logs(health_check(), GPU_READING)),
    "JUnit XML": JUNIT,
    "GCM file sink": lines(typed(health_check()), typed(GPU_READING)),
    "GCM telemetry CSV": GCM_CSV,
    "GCM indented JSON": json.dumps([health_check()], indent=2),
    "GCM stdout or webhook sink": "OK - checked\n" + lines([health_check(1, "Slow."), GPU_READING]),
    "npi JSON Lines": lines(*OWN_ROWS),
    "npi JSON": json.dumps(OWN_ROWS, indent=2),
    "npi table": OWN_TABLE,
    "OCP Test and Validation": ocp_run(
        ocp_measurement(12), ocp_measurement("a1", "REGEX_MATCH", "a."), OCP_GOOD_DIMM
    ),
    "Prometheus reply": json.dumps(PROMETHEUS),
    "dcgmi diag": json.dumps(
        dcgm_report(software=["Pass"], memory=["Pass"], pcie=["Pass"], diagnostic=["Pass"])
    ),
    "nvbandwidth": json.dumps(nvbandwidth_report()),
    "nccl-tests JSON": json.dumps(NCCL_REPORT),
    "Slurm JSON": json.dumps(SACCT_JSON),
    "SuperBench": lines(*SUPERBENCH),
    "sacct": SACCT,
    "scontrol show node": SCONTROL,
    "sinfo": SINFO,
    "Prometheus exporter text": EXPORTER,
    "MLPerf log": mlperf_log(),
    "torchtitan or Megatron log": TORCHTITAN + MEGATRON,
    "NeMo log": NEMO,
    "nccl-tests": nccl_log(),
    "kernel log": KERNEL_LOG,
    "nvidia-smi failure": NO_DRIVER,
    **TOOL_SAMPLES,
}
SAMPLES = {name: text.encode() for name, text in _TEXTS.items()}
SAMPLES["OTLP protobuf"] = protobuf(otlp_logs(health_check(), GPU_READING))
"""By the name of their format."""
