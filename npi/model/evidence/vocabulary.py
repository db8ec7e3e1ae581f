"""The names that readers of evidence give to results, and that rules look for."""

SLURM_JOB = "slurm job"
"""A check: one finished attempt of a job. Its time is the end, and its value the seconds it ran."""
STEP_FAILED = "STEP_FAILED"
"""The state of a job that Slurm calls COMPLETED, although one of its steps did not end well."""
SLURM_JOB_RUNNING = "slurm_job_running"
"""The seconds for which an unfinished job has run."""
SLURM_NODE = "slurm node"
"""A check: whether the node could run jobs at that moment."""

MLPERF_RUN = "mlperf run"
MLPERF_METRICS = ("time_to_train", "eval_accuracy", "mlperf_throughput")

GPU_HEALTH = "gpu health"
"""A check: what nvidia-smi or amd-smi says of one GPU."""
GPU_PRESENT = "gpu present"
"""A check: the GPU answered with its serial or versions."""
GPU_IDENTITY = ("gpu_model", "gpu_serial", "uuid", "driver_version", "vbios_version", "inforom_version")
"""Its labels, which only describe the GPU."""

RUN_DIGEST = "run-"
"""Begins the `job` that a reader gives to a report that names none."""

XID = "xid"
"""An event, once for each fault. Its value is the code, or 1 if the driver gave none."""
LINK_DOWN = "link_down"
"""An event. It ends with the `LINK_OUTAGE` of the same node, device and `SINCE`, or else a `LINK_UP`."""
LINK_OUTAGE = "link_outage"
"""The seconds for which a link was down, at the moment it came back."""
LINK_UP = "link_up"
"""A link came up, and its log does not show it going down. An earlier log may."""
KERNEL_LOG_SPAN = "kernel_log_span"
"""The seconds, up to its time, that a node's kernel log covers. Spans may overlap."""

INCONCLUSIVE = "inconclusive"
"""A label on a warning that may hide a failure, so no rule accepts it."""
DELTA = "delta"
"""A label on a counter whose values are its rises, and not its total."""
DRIVER = "driver"
"""A label on a `KERNEL_LOG_SPAN`: the log's only GPU driver is one whose faults are not recognised."""
KNOWN_DRIVERS = frozenset(("NVRM", "nvidia", "amdgpu"))
"""The GPU drivers whose faults are recognised, by the names in their lines."""
UNCHECKED, FLAKY = "unchecked", "flaky"
CAVEATS = {UNCHECKED: "ran without checking its data", FLAKY: "passed only when the test runner retried it"}
"""Labels on a pass that a verdict mentions, with their words."""
SINCE = "since"
"""A label: the stamp of the line on which a link went down."""

SERIAL = "serial"
"""The label that holds the serial number of the unit that a result is about."""
