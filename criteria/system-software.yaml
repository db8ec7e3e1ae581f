- id: software-stack-chosen
  name: The software stack and its owners are chosen
  axis: system-software
  phase: por
  rework: 5d
  rerun: 1d
  depends_on: []
  parameters: {components: "OS, kernel, GPU driver and collective library"}
  rule:
    kind: attested
    statement: The ${components} each have a target version, an owner and a date from the supplier.
  rationale: >-
    A driver that arrives late leaves the first servers idle. It cannot see whether those versions work
    together.
  source: Example.

- id: reboot-cycles
  name: Every node boots the image ${boots} times in a row
  axis: system-software
  phase: evt
  rework: 5d
  rerun: 2d
  parameters: {boots: 20, check: boot}
  rule: {kind: all_pass, check: "${check}", in_a_row: "${boots}"}
  rationale: >-
    Repair automation reboots nodes all day. Report each boot from your provisioning system as this check. It
    cannot see a boot that hung and was never reported, so let the provisioning system report a time-out as a
    failure.
  source: Example.

- id: driver-deployed
  name: The driver, libraries and settings are right on every node
  axis: system-software
  phase: evt
  rework: 2d
  rerun: 1d
  parameters: {check: dcgm software, max_age: 7d}
  rule: {kind: all_pass, check: "${check}", max_age: "${max_age}"}
  rationale: >-
    A wrong setting fails later tests in ways that look like hardware. DCGM 3 splits this test: list its
    parts, such as dcgm nvml library and dcgm persistence mode. It cannot see nodes whose driver versions
    differ; packages-pinned does.
  source: Example.

- id: packages-pinned
  name: Every node has the released packages and kernel modules
  axis: system-software
  phase: dvt
  rework: 2d
  rerun: 1d
  parameters: {max_age: 2d}
  rule: {kind: all_pass, check: [package version, check module], max_age: "${max_age}"}
  rationale: >-
    Results from nodes with different software cannot be compared or reproduced. It cannot see packages that
    the checks are not told of, or those inside a job's container.
  source: Example.

- id: library-tests
  name: The libraries' test suite passes
  axis: system-software
  phase: dvt
  rework: 5d
  rerun: 1d
  parameters: {suite: pytest, runs: 3, max_age: 14d}
  rule: {kind: all_pass, check: "junit ${suite}", per: run, in_a_row: "${runs}", max_age: "${max_age}"}
  rationale: >-
    New kernels and compilers can give wrong numbers without any error. One green run may be luck. It cannot
    see tests that were removed from the suite, or nodes other than the one that ran it.
  source: Example.

- id: no-gpu-hangs
  name: No GPU needed a reset in ${window}
  axis: system-software
  phase: dvt
  rework: 10d
  rerun: 3d
  parameters: {window: 7d, watched: 48h}
  rule:
    kind: event_rate
    metric: xid
    labels: {class: [reset, other]}
    at_most: 0
    window: ${window}
    min_span: ${watched}
  rationale: >-
    A time-out in the GPU's own processor ends the job as surely as broken hardware does. Codes that we do not
    know count too. It cannot see a hang that logs nothing, or one that needs load on a fleet that stood idle.
  source: The codes are from NVIDIA's Xid catalogue, in our grouping. The spans are examples.

- id: no-stuck-processes
  name: Jobs leave no process behind
  axis: system-software
  phase: pvt
  rework: 5d
  rerun: 2d
  parameters: {share: 99.9%, runs: 500, window: 14d}
  rule:
    kind: pass_rate
    check: [check dstate, nvidia smi running_procs]
    at_least: ${share}
    min_runs: ${runs}
    window: ${window}
  rationale: >-
    A process stuck in the driver holds its GPU until a reboot. Run the checks in the epilog. It cannot see
    one node that always fails among very many clean checks, or an epilog that hung before it reported.
  source: Example.
