- id: capacity-committed
  name: Space, network, storage and servers are committed
  axis: infrastructure
  phase: por
  rework: 10d
  rerun: 1d
  depends_on: []
  parameters: {services: "power, network, storage, ingestion and the scheduler"}
  rule:
    kind: attested
    statement: The owners of ${services} have committed capacity and dates for each phase's servers.
  rationale: >-
    A validated server gives a product group nothing until the services around it are there. It cannot see a
    date that slips after it was attested.
  source: Example.

- id: fabric-links-up
  name: Every node's fabric links are up at full speed
  axis: infrastructure
  phase: evt
  rework: 3d
  rerun: 1d
  parameters: {checks: [check ibstat, check iblink], max_age: 2d}
  rule: {kind: all_pass, check: "${checks}", max_age: "${max_age}"}
  rationale: >-
    Collectives route round a dead link and only run slower. On Ethernet, use check ethlink. It cannot see a
    link that is up and drops packets, or a port that the check is not set to expect.
  source: Example. The names are GCM's.

- id: pair-bandwidth
  name: Every node exchanges ${bandwidth} GB/s with another
  axis: infrastructure
  phase: dvt
  rework: 5d
  rerun: 1d
  parameters: {bandwidth: 12, collectives: [alltoall, sendrecv], max_age: 14d}
  rule:
    kind: threshold
    metric: nccl_busbw_largest
    unit: GB/s
    labels: {collective: "${collectives}", hosts: 2}
    at_least: ${bandwidth}
    max_age: ${max_age}
    per: node
  rationale: >-
    nccl-tests prints OK for correct data at any speed, and a bad path can peak near the right figure. Pair
    each node of a failing pair with a good one to tell them apart. It cannot see paths between nodes that
    were never paired, or a listed collective that was never run.
  source: >-
    Example, from public logs of two nodes with one GPU each. At the largest size a healthy pair gives
    13.5 GB/s, and a faulty one 0.9.

- id: cluster-all-reduce
  name: All-reduce on ${nodes} nodes or more reaches ${bandwidth} GB/s
  axis: infrastructure
  phase: dvt
  rework: 10d
  rerun: 1d
  parameters: {bandwidth: 300, nodes: 8, max_age: 14d}
  rule:
    kind: threshold
    metric: nccl_busbw_largest
    unit: GB/s
    labels: {collective: all_reduce}
    min_nodes: ${nodes}
    at_least: ${bandwidth}
    max_age: ${max_age}
    per: run
  rationale: >-
    Congestion and poor routing show only when many nodes send at once. It cannot see the nodes outside the
    latest run, which replaces a slower run on others. Pair it with pair-bandwidth.
  source: Example. A public log of ten 8 x H100 nodes shows 320 GB/s at 16 GiB.

- id: no-link-flaps
  name: No link flaps in ${window}
  axis: infrastructure
  phase: dvt
  rework: 5d
  rerun: 3d
  parameters: {flaps: 0, nccl_ib_timeout: 20, nccl_ib_retry_cnt: 7, window: 7d, watched: 48h}
  rule:
    kind: link_flaps
    at_most: ${flaps}
    nccl_ib_timeout: ${nccl_ib_timeout}
    nccl_ib_retry_cnt: ${nccl_ib_retry_cnt}
    window: ${window}
    min_span: ${watched}
  rationale: >-
    A link that is down for longer than NCCL waits ends the job, and a short flap points to a poor cable. If
    you allow some flaps, give the time-out that your jobs use. It cannot see flaps between switches, which no
    node logs, or errors on a link that stays up.
  source: NCCL's defaults since 2.23 are 20 and 7, or 30 s in all (NVIDIA/nccl). The spans are examples.

- id: storage-mounted
  name: Every node reaches its storage
  axis: infrastructure
  phase: dvt
  rework: 3d
  rerun: 1d
  parameters: {checks: [check mountpoint, check path access], max_age: 1d}
  rule: {kind: all_pass, check: "${checks}", max_age: "${max_age}"}
  rationale: >-
    One node with a stale mount fails every job that lands on it. It cannot see a mount that the check is not
    told of, or storage that is only slow.
  source: Example. The names are GCM's.

- id: checkpoint-time
  name: A checkpoint stalls training for at most ${seconds} s
  axis: infrastructure
  phase: dvt
  rework: 10d
  rerun: 2d
  parameters: {seconds: 120, checkpoints: 5, window: 14d}
  rule:
    kind: threshold
    metric: checkpoint_time
    unit: s
    statistic: p95
    at_most: ${seconds}
    min_runs: ${checkpoints}
    window: ${window}
  rationale: >-
    Two minutes in each hour costs over 3% of the fleet, and rarer checkpoints lose more at each failure. It
    cannot see whether a checkpoint can be restored, or is of a model of real size.
  source: Example.

- id: ingestion-keeps-up
  name: GPUs wait for data at most ${percent}% of the time
  axis: infrastructure
  phase: dvt
  rework: 10d
  rerun: 2d
  parameters: {percent: 2, max_age: 14d}
  rule: {kind: threshold, metric: data_wait, unit: "%", at_most: "${percent}", max_age: "${max_age}"}
  rationale: >-
    Faster GPUs move the bottleneck to ingestion, which a benchmark on synthetic data never shows. It cannot
    see whether the latest run read real data at scale. Set `workload` and `min_gpus`.
  source: Example.

- id: canary-jobs
  name: ${share} of canary jobs complete
  axis: infrastructure
  phase: pvt
  rework: 5d
  rerun: 3d
  parameters: {share: 99%, jobs: 300, job_name: canary, window: 14d}
  rule:
    kind: job_success
    workload: ${job_name}
    ignore_states: [PREEMPTED]
    at_least: ${share}
    min_runs: ${jobs}
    window: ${window}
  rationale: >-
    A small job that is known to work fails only through the scheduler, the image or the storage. One that had
    to be cancelled has failed. It cannot see nodes that no canary landed on, or canaries that never start.
  source: Example.
