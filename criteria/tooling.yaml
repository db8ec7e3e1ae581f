- id: diagnostics-planned
  name: Each replaceable part has a planned diagnostic
  axis: tooling
  phase: por
  rework: 5d
  rerun: 1d
  depends_on: []
  parameters: {ready_by: DVT}
  rule:
    kind: attested
    statement: Each replaceable part has a diagnostic and telemetry, with an owner, due by ${ready_by}.
  rationale: >-
    Tooling that is planned late is built during PVT, and crowds out the product groups' own tests. It cannot
    see whether the diagnostics find faults; injected-faults-caught measures that.
  source: Example.

- id: telemetry-flowing
  name: Every node reports GPU telemetry
  axis: tooling
  phase: evt
  rework: 3d
  rerun: 1d
  parameters: {metric: DCGM_FI_DEV_GPU_TEMP, max_age: 1d}
  rule: {kind: threshold, metric: "${metric}", unit: C, at_least: 1, at_most: 150, max_age: "${max_age}", per: node}
  rationale: >-
    A node that reports nothing looks healthy on a chart. A reading of zero, or of over 150 C, is a dead
    sensor. It cannot see a sensor that is stuck at a likely value.
  source: Example.

- id: vendor-diagnostic
  name: The supplier's diagnostic passes on every node
  axis: tooling
  phase: evt
  rework: 5d
  rerun: 1d
  parameters: {diagnostic: memtester, max_age: 30d}
  rule: {kind: all_pass, check: "ocp ${diagnostic}", max_age: "${max_age}"}
  rationale: >-
    The factory and the data centre should run the same test, in the OCP format, and agree. It cannot see a
    run with fewer steps or a shorter time than the factory's.
  source: Example.

- id: health-checks-pass
  name: Every node passes its health checks
  axis: tooling
  phase: dvt
  rework: 3d
  rerun: 1d
  parameters:
    checks: [xid errors, nvidia smi gpu_num, nvidia smi ecc_uncorrected, check ibstat]
    max_age: 1d
  rule: {kind: all_pass, check: "${checks}", max_age: "${max_age}"}
  rationale: >-
    It shows that the checks run on this platform. One that is switched off or cannot run does not pass. It
    cannot see a check that would pass on a broken node too; injected-faults-caught does.
  source: Example. The names are GCM's.

- id: injected-faults-caught
  name: The tools catch ${share} of injected faults
  axis: tooling
  phase: dvt
  rework: 10d
  rerun: 2d
  parameters: {share: 90%, faults: 20}
  rule: {kind: pass_rate, check: injected fault caught, per: run, at_least: "${share}", min_runs: "${faults}"}
  rationale: >-
    Checks that only ever pass show nothing. Pull a cable or cap a clock, and record whether the tools named
    the right part. It cannot see whether the faults differ: twenty pulls of one cable count.
  source: Example.

- id: time-to-diagnose
  name: A failed job's cause is found in ${minutes} minutes
  axis: tooling
  phase: pvt
  rework: 10d
  rerun: 3d
  parameters: {minutes: 10, faults: 10, window: 30d}
  rule:
    kind: threshold
    metric: time_to_diagnose
    unit: min
    statistic: mean
    at_most: ${minutes}
    min_runs: ${faults}
    window: ${window}
  rationale: >-
    Every GPU of a job stands idle while one part is sought. It cannot see failures whose cause was never
    found, or a wrong diagnosis.
  source: MegaScale (arXiv 2402.15627, second-hand) reports under 10 minutes. The rest is an example.

- id: debug-runbook
  name: An engineer outside the program can debug a job
  axis: tooling
  phase: pvt
  rework: 5d
  rerun: 1d
  depends_on: []
  parameters: {cases: "a hang, a crash and a slow rank"}
  rule:
    kind: attested
    statement: An engineer outside the program traced ${cases} with only the runbook and the released tools.
  rationale: >-
    After the hand-over, the people who brought the platform up work on the next one. It cannot see faults of
    other kinds, or a runbook that has aged since.
  source: Example.
