# Criteria on the everyday tools. See docs/tools.md.
- id: gpus-healthy
  name: nvidia-smi or amd-smi finds no fault on any GPU
  axis: hardware
  phase: evt
  rework: 5d
  rerun: 1d
  parameters: {max_age: 3d}
  rule: {kind: all_pass, check: gpu health, max_age: "${max_age}"}
  rationale: >-
    A GPU with a failed row remapping or a pending reset still takes jobs. Collect it under load, or a slowed
    clock will not show. It cannot see errors from before the driver was loaded, or a GPU whose ECC is off.
  source: Example.

- id: gpu-burn
  name: Every GPU passes gpu-burn
  axis: hardware
  phase: evt
  rework: 5d
  rerun: 1d
  parameters: {max_age: 30d}
  rule: {kind: all_pass, check: gpu-burn, max_age: "${max_age}"}
  rationale: >-
    It checks the answers of each GPU at full power. It cannot see how long the run was, which
    `gpu_burn_seconds` gives, or a slow GPU: use no-slow-gpus on `gpu_burn_gflops`.
  source: Example.

- id: node-hpl
  name: Every node's HPL reaches ${tflops} TFLOP/s
  axis: hardware
  phase: dvt
  rework: 5d
  rerun: 1d
  parameters: {tflops: 300, max_age: 30d}
  rule:
    {kind: threshold, metric: hpl_gflops, unit: TFLOP/s, at_least: "${tflops}", max_age: "${max_age}", per: node}
  rationale: >-
    HPL loads the GPUs, memory and cooling at once, and checks its answer. Run one size on one node. It cannot
    see that a run spanned several nodes, whose figure would count for each.
  source: Example, for eight GPUs.

- id: memory-bandwidth
  name: Every node's STREAM triad reaches ${bandwidth} GB/s
  axis: hardware
  phase: evt
  rework: 5d
  rerun: 1d
  parameters: {bandwidth: 400, max_age: 30d}
  rule:
    {kind: threshold, metric: stream_triad, unit: GB/s, at_least: "${bandwidth}", max_age: "${max_age}", per: node}
  rationale: >-
    A missing or slow DIMM costs a whole channel, and the node still boots. It cannot see arrays so small that
    they fit in the cache.
  source: Example, for two sockets.

- id: local-disk-bandwidth
  name: Every node reads its own disks at ${bandwidth} GB/s
  axis: hardware
  phase: dvt
  rework: 3d
  rerun: 1d
  parameters: {bandwidth: 6, job_name: seq-read, max_age: 30d}
  rule:
    kind: threshold
    metric: fio_read_bandwidth
    unit: GB/s
    labels: {test: "${job_name}"}
    at_least: ${bandwidth}
    max_age: ${max_age}
    per: node
  rationale: >-
    Checkpoints and cached data go through these disks. It cannot see which disk the job read, or that it read
    the page cache: set `direct=1`.
  source: Example, for one PCIe 4.0 drive.

- id: nvlink-fabric-up
  name: The fabric manager of every node starts, and reports no error
  axis: hardware
  phase: evt
  rework: 5d
  rerun: 1d
  parameters: {max_age: 30d}
  rule: {kind: all_pass, check: fabric manager, max_age: "${max_age}"}
  rationale: >-
    Without it the GPUs behind an NVSwitch cannot start CUDA. A pass is as old as the service's last start. It
    cannot see what happened after the log was collected.
  source: Example.

- id: bmc-log-clean
  name: No BMC's event log holds a warning or a critical event
  axis: firmware
  phase: dvt
  rework: 5d
  rerun: 1d
  parameters: {max_age: 7d}
  rule: {kind: all_pass, check: redfish log, max_age: "${max_age}"}
  rationale: >-
    Fans, power supplies and DIMMs report here and nowhere else. It cannot see a log that was cleared before it
    was collected.
  source: Example.

- id: factory-test
  name: Every unit passes the factory's test
  axis: hardware
  phase: pvt
  rework: 5d
  rerun: 2d
  parameters: {check: openhtf openhtf_test}
  rule: {kind: all_pass, check: "${check}"}
  rationale: >-
    OpenHTF names the unit by its serial, so the program needs its table of units. It cannot see retests: use
    first-pass-yield on the same check.
  source: Example.

- id: rdma-bandwidth
  name: Every adapter writes at ${bandwidth} Gb/s
  axis: infrastructure
  phase: evt
  rework: 3d
  rerun: 1d
  parameters: {bandwidth: 370, max_age: 30d}
  rule:
    kind: threshold
    metric: perftest_bandwidth
    unit: Gb/s
    labels: {test: RDMA_Write BW}
    at_least: ${bandwidth}
    max_age: ${max_age}
    per: node
  rationale: >-
    It tests one adapter at a time, and so names the slow one. It cannot see an adapter that was never tested,
    or whether the traffic left the node.
  source: Example, for a 400 Gb/s port.

- id: links-clean
  name: No link's bit error rate after correction is over ${rate}
  axis: infrastructure
  phase: dvt
  rework: 3d
  rerun: 1d
  parameters: {rate: 1e-12, max_age: 14d}
  rule: {kind: threshold, metric: mlxlink_effective_ber, at_most: "${rate}", max_age: "${max_age}", per: node}
  rationale: >-
    A dirty or bent fibre stays up and loses packets. Run `mlxlink -c` after hours of traffic. It cannot see
    counters that were just cleared, or a port that was never queried.
  source: Example. Take the rate from the specification of your links.

- id: node-health-check
  name: Every node passes NHC
  axis: fleet
  phase: dvt
  rework: 3d
  rerun: 1d
  parameters: {max_age: 2d}
  rule: {kind: all_pass, check: nhc, max_age: "${max_age}"}
  rationale: >-
    It is the check that will drain nodes in production. Run it with -v, or a pass prints nothing. It cannot
    see a configuration that checks too little.
  source: Example.
