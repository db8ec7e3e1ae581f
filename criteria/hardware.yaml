- id: hardware-design-reviewed
  name: The system design is reviewed
  axis: hardware
  phase: por
  rework: 10d
  rerun: 2d
  depends_on: []
  parameters: {power_margin: 10%}
  rule:
    kind: attested
    statement: The topology, cooling and power budget are reviewed, with ${power_margin} of power to spare.
  rationale: >-
    A change to a board costs days before layout, and a whole build after it. It cannot see whether the built
    system keeps the margin; gpu-power measures that.
  source: Example. Set the margin from your own rack's limits.

- id: gpus-enumerate
  name: Every node finds all its GPUs, ${boots} times in a row
  axis: hardware
  phase: evt
  rework: 5d
  rerun: 1d
  parameters: {boots: 5, max_age: 14d}
  rule: {kind: all_pass, check: nvidia smi gpu_num, in_a_row: "${boots}", max_age: "${max_age}"}
  rationale: >-
    A marginal PCIe link trains on most boots, so one good count shows little. Run the check after each boot.
    It cannot see whether the node booted between checks, or a check that is set to expect too few GPUs.
  source: Example.

- id: dcgm-diagnostics
  name: DCGM's memory, PCIe and compute tests pass on every GPU
  axis: hardware
  phase: evt
  rework: 5d
  rerun: 1d
  parameters: {max_age: 14d}
  rule:
    kind: all_pass
    check: [dcgm diag, dcgm memory, dcgm pcie, dcgm diagnostic]
    max_age: ${max_age}
  rationale: >-
    It reads `dcgmi diag -r 3 -j` itself, because GCM's check looks only at the first GPU. The tests are named
    so that a short run, or one that skips them, does not count. It cannot see a GPU that was absent from the
    first run on, unless the program states `gpus_per_node`.
  source: Example.

- id: host-to-gpu-bandwidth
  name: Every GPU takes at least ${bandwidth} GB/s from its host
  axis: hardware
  phase: evt
  rework: 5d
  rerun: 1d
  parameters: {bandwidth: 50, max_age: 30d}
  rule:
    kind: threshold
    metric: host_to_device_memcpy_ce
    unit: GB/s
    at_least: ${bandwidth}
    max_age: ${max_age}
    per: node
  rationale: >-
    A link that trained at half its width or speed still passes nvbandwidth, which has no bar. It cannot see
    the way back to the host, or links that slow down only when all copy at once.
  source: Example, for PCIe 5.0 x16. A public nvbandwidth report from such a host shows 56 GB/s.

- id: gpu-temperature
  name: No GPU goes above ${limit} C
  axis: hardware
  phase: dvt
  rework: 10d
  rerun: 2d
  parameters: {limit: 85, window: 7d, metric: DCGM_FI_DEV_GPU_TEMP}
  rule:
    kind: threshold
    metric: ${metric}
    unit: C
    statistic: max
    at_least: 1
    at_most: ${limit}
    window: ${window}
    per: node
  rationale: >-
    A hot GPU slows its clock, and every other GPU in the job waits for it. Collect this under full load. A
    node that reads only zero fails. With GCM's collector, set the metric to gpu_temperature. It cannot see an
    idle fleet, which stays cool, or the temperature of the memory.
  source: Example. Take the limit from the supplier's data sheet.

- id: gpu-power
  name: No GPU draws more than ${limit} W
  axis: hardware
  phase: dvt
  rework: 10d
  rerun: 2d
  parameters: {limit: 720, window: 7d, metric: DCGM_FI_DEV_POWER_USAGE}
  rule:
    kind: threshold
    metric: ${metric}
    unit: W
    statistic: p99
    at_least: 1
    at_most: ${limit}
    window: ${window}
    per: node
  rationale: >-
    The rack's power budget assumes this figure. A node that reads only zero fails. With GCM's collector, set
    the metric to gpu_power. It cannot see an idle fleet, peaks between samples, or one GPU that is over for
    under 1% of its node's samples.
  source: Example, for a 700 W part.

- id: node-all-reduce
  name: Every node's all-reduce reaches ${bandwidth} GB/s
  axis: hardware
  phase: dvt
  rework: 5d
  rerun: 1d
  parameters: {bandwidth: 455, max_age: 14d}
  rule:
    kind: threshold
    metric: nccl_busbw_largest
    unit: GB/s
    labels: {collective: all_reduce, hosts: 1}
    at_least: ${bandwidth}
    max_age: ${max_age}
    per: node
  rationale: >-
    It loads every link between a node's GPUs. It takes the largest message, since the average depends on the
    range of sizes and the peak can hide a collapse. It cannot see a slow link that the collective routes
    round, or a run on fewer GPUs than the node ever had, unless the program states `gpus_per_node`.
  source: Example, about 5% under the 481 to 482 GB/s in public logs of 8 x H100 nodes at 16 GiB.

- id: no-slow-gpus
  name: No GPU is over ${within} slower than the fleet
  axis: hardware
  phase: dvt
  rework: 3d
  rerun: 1d
  parameters: {within: 5%, metric: gemm-flops/fp16_tc_flops, max_age: 14d}
  rule: {kind: outliers, metric: "${metric}", within: "${within}", max_age: "${max_age}"}
  rationale: >-
    A slow GPU reports healthy and sets the pace of a whole job. Any figure for each GPU serves; older
    versions of SuperBench call this one gemm-flops/FP16_TC. It cannot see a fleet in which half or more are
    slow, so pair it with a threshold.
  source: SuperBench's example rules flag a result 5% under its baseline (microsoft/superbenchmark).

- id: no-slow-nodes
  name: No node's all-reduce is over ${within} slower than the fleet's
  axis: hardware
  phase: dvt
  rework: 3d
  rerun: 1d
  parameters: {within: 5%, max_age: 14d}
  rule:
    kind: outliers
    metric: nccl_busbw_largest
    unit: GB/s
    labels: {collective: all_reduce, hosts: 1}
    within: ${within}
    max_age: ${max_age}
  rationale: >-
    It needs no known good figure, so it serves from the first few nodes. Run all at the same sizes. It cannot
    see a fleet in which half or more are slow, so pair it with node-all-reduce.
  source: SuperBench's example rules flag a result 5% under its baseline (microsoft/superbenchmark).

- id: no-hardware-xids
  name: No hardware Xid in ${window}
  axis: hardware
  phase: dvt
  rework: 5d
  rerun: 3d
  parameters: {window: 7d, watched: 48h}
  rule:
    kind: event_rate
    metric: xid
    labels: {class: hardware}
    at_most: 0
    window: ${window}
    min_span: ${watched}
  rationale: >-
    These codes mean uncorrected memory errors, a failed NVLink or a GPU off the bus. A node with no kernel
    log is silent, not clean. It cannot see faults that need load on a fleet that stood idle, NVSwitch faults
    (`sxid`), or lines lost from a log.
  source: The codes are from NVIDIA's Xid catalogue, in our grouping. The spans are examples.

- id: burn-in
  name: Every node runs ${hours} hours under load
  axis: hardware
  phase: dvt
  rework: 5d
  rerun: 4d
  parameters: {hours: 72, job_name: burn-in}
  rule: {kind: soak, hours: "${hours}", workload: "${job_name}"}
  rationale: >-
    Weak parts fail early, and it is cheaper to lose them here than in a job on a thousand nodes. It cannot
    see what the job did: one of this name that only sleeps counts.
  source: Example.

- id: first-pass-yield
  name: ${share} of nodes pass their diagnostics at the first attempt
  axis: hardware
  phase: pvt
  rework: 10d
  rerun: 3d
  parameters: {share: 95%, nodes: 30, check: dcgm diag}
  rule: {kind: pass_rate, check: "${check}", first_attempts: true, at_least: "${share}", min_runs: "${nodes}"}
  rationale: >-
    Retesting until it passes hides a fault of the design or the line, which volume will multiply. It cannot
    see retests before the first result that was reported, or a short diagnostic in place of a long one.
  source: Example.

- id: hardware-xid-rate
  name: At most ${rate} hardware Xids in 1,000 node-days
  axis: hardware
  phase: mp-pilot
  rework: 15d
  rerun: 10d
  parameters: {rate: 2.2, window: 30d, watched: 14d}
  rule:
    kind: event_rate
    metric: xid
    labels: {class: hardware}
    per: 1000_node_days
    at_most: ${rate}
    window: ${window}
    min_span: ${watched}
  rationale: >-
    A pilot fleet always has some faults. It exists to find those that one node in a thousand has. It cannot
    see whether the fleet was busy, or that all the faults are on one node.
  source: >-
    Our arithmetic from the Llama 3 paper (arXiv 2407.21783): 58.7% of 419 interruptions were GPU issues, in
    54 days on about 2,048 nodes. The spans are examples.
