- id: repair-plan
  name: Repairs and spares are planned
  axis: fleet
  phase: por
  rework: 5d
  rerun: 1d
  depends_on: []
  parameters: {spares: 3%}
  rule:
    kind: attested
    statement: The replaceable parts, the repair flow and spares for ${spares} of the fleet are agreed.
  rationale: >-
    What can be swapped in the rack is fixed by the mechanical design, and spares have long lead times. It
    cannot see whether the spares have arrived.
  source: Example.

- id: nodes-in-service
  name: Every node is in the scheduler and can run jobs
  axis: fleet
  phase: evt
  rework: 3d
  rerun: 1d
  parameters: {max_age: 1d}
  rule: {kind: all_pass, check: slurm node, max_age: "${max_age}"}
  rationale: >-
    Servers bound how much of the program runs at once, so a drained one delays it. It cannot see a node that
    takes jobs and fails them; canary-jobs does.
  source: Example.

- id: provisioning
  name: ${share} of attempts to provision a node need no help
  axis: fleet
  phase: dvt
  rework: 5d
  rerun: 2d
  parameters: {share: 95%, runs: 20, window: 30d}
  rule: {kind: pass_rate, check: provisioning, at_least: "${share}", min_runs: "${runs}", window: "${window}"}
  rationale: >-
    Manual steps that serve for one rack stop the ramp. Report each attempt as this check. It cannot see a
    node that never provisions among many good attempts on others. Add `first_attempts` to count each node
    once.
  source: Example.

- id: automatic-repair
  name: ${share} of faults are handled automatically
  axis: fleet
  phase: pvt
  rework: 10d
  rerun: 5d
  parameters: {share: 90%, faults: 20, window: 30d}
  rule:
    kind: pass_rate
    check: automatic repair
    per: run
    at_least: ${share}
    min_runs: ${faults}
    window: ${window}
  rationale: >-
    A pass is a fault that was found, drained and sent to repair with nobody from the program involved. It
    cannot see faults that nobody detected, and so nobody reported.
  source: MegaScale (arXiv 2402.15627, second-hand) handled over 90% automatically. The rest is an example.

- id: time-to-repair
  name: Nine repairs in ten take under ${hours} hours
  axis: fleet
  phase: pvt
  rework: 10d
  rerun: 5d
  parameters: {hours: 48, repairs: 10, window: 30d}
  rule:
    kind: threshold
    metric: time_to_repair
    unit: h
    statistic: p90
    at_most: ${hours}
    min_runs: ${repairs}
    window: ${window}
  rationale: >-
    The failure rate times the repair time is the share of the fleet that is out of service. It cannot see
    repairs that are still open. Report one that has passed the limit with its time so far.
  source: Example.

- id: availability
  name: Nodes are available ${share} of the time
  axis: fleet
  phase: pvt
  rework: 10d
  rerun: 7d
  parameters: {share: 95%, window: 14d, watched: 7d}
  rule: {kind: availability, at_least: "${share}", window: "${window}", min_span: "${watched}"}
  rationale: >-
    Product groups plan on the capacity that they can schedule, not on what was delivered. It cannot see one
    node that is always down in a large fleet, or an outage between two snapshots.
  source: Example.

- id: node-failure-rate
  name: At most ${rate} node failures in 1,000 node-days
  axis: fleet
  phase: pvt
  rework: 15d
  rerun: 10d
  parameters: {rate: 6.5, confidence: 90%, window: 30d}
  rule:
    kind: failure_rate
    states: [NODE_FAIL, BOOT_FAIL]
    at_most: ${rate}
    confidence: ${confidence}
    window: ${window}
  rationale: >-
    A job's time between failures is 1 / (nodes x rate): at 6.5, under two hours on 2,048 nodes. With no
    failure, showing it takes about 355 node-days. It cannot see a GPU fault that ends a job as FAILED, or a
    node that dies while idle.
  source: Meta measured 6.50 on its RSC-1 cluster (arXiv 2410.21680, second-hand). The rest is an example.

- id: pilot-failure-rate
  name: The pilot fleet has at most ${rate} node failures in 1,000 node-days
  axis: fleet
  phase: mp-pilot
  rework: 15d
  rerun: 15d
  parameters: {rate: 2.34, confidence: 90%, window: 60d}
  rule:
    kind: failure_rate
    states: [NODE_FAIL, BOOT_FAIL]
    at_most: ${rate}
    confidence: ${confidence}
    window: ${window}
  rationale: >-
    Only the pilot has enough node-days to show the rate of a settled fleet. It cannot see a GPU fault that
    ends a job as FAILED, or a node that dies while idle.
  source: Meta measured 2.34 on its RSC-2 cluster (arXiv 2410.21680, second-hand). The rest is an example.

- id: pilot-availability
  name: The pilot fleet is available ${share} of the time
  axis: fleet
  phase: mp-pilot
  rework: 10d
  rerun: 15d
  parameters: {share: 98%, window: 30d, watched: 21d}
  rule: {kind: availability, at_least: "${share}", window: "${window}", min_span: "${watched}"}
  rationale: >-
    It shows that the data centre's own staff and spares keep up with the failures. It cannot see one node
    that is always down in a large fleet, or an outage between two snapshots.
  source: Example.
