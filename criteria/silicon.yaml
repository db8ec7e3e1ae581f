- id: silicon-model
  name: The performance model meets the product groups' needs
  axis: silicon
  phase: por
  rework: 15d
  rerun: 3d
  depends_on: []
  parameters: {margin: 15%}
  rule:
    kind: attested
    statement: The model of the chip meets each group's bar on its own workloads, with ${margin} to spare.
  rationale: >-
    Once the masks are made, a shortfall costs a stepping. It cannot see errors in the model itself.
  source: Example.

- id: emulation-regression
  name: The regression suite passes in emulation
  axis: silicon
  phase: por
  rework: 10d
  rerun: 3d
  parameters: {suite: emulation, runs: 3}
  rule: {kind: all_pass, check: "junit ${suite}", per: run, in_a_row: "${runs}"}
  rationale: >-
    Drivers and firmware that already run in emulation make bring-up a matter of days. It cannot see tests
    that were removed from the suite, or timing and analogue faults.
  source: Example.

- id: silicon-bring-up
  name: Every block works on first silicon
  axis: silicon
  phase: evt
  rework: 15d
  rerun: 2d
  parameters: {suite: bring-up}
  rule: {kind: all_pass, check: "junit ${suite}", per: run}
  rationale: >-
    Whether another stepping is needed is the largest single question in the schedule. It cannot see blocks
    that the suite has no test for, or parts other than the one that ran it last.
  source: Example.

- id: voltage-margin
  name: Every part tested has ${percent}% of voltage margin
  axis: silicon
  phase: dvt
  rework: 20d
  rerun: 5d
  parameters: {percent: 5, parts: 30}
  rule:
    kind: threshold
    metric: voltage_margin
    unit: "%"
    statistic: min
    at_least: ${percent}
    min_runs: ${parts}
  rationale: >-
    Test slow and fast parts, hot and cold. A part with no margin gives wrong answers as it ages. It cannot
    see whether the results are of different parts and corners.
  source: Example.

- id: no-silent-corruption
  name: Every node gives the reference answer, ${runs} times in a row
  axis: silicon
  phase: dvt
  rework: 15d
  rerun: 3d
  parameters: {check: reference answer, runs: 10}
  rule: {kind: all_pass, check: "${check}", in_a_row: "${runs}"}
  rationale: >-
    Wrong arithmetic raises no error. Run a deterministic workload, and compare the bits. It cannot see errors
    rarer than these runs, units that the workload leaves idle, or a reference that is itself wrong.
  source: Example.

- id: errata-closed
  name: Each erratum is fixed or has a workaround
  axis: silicon
  phase: pvt
  rework: 15d
  rerun: 2d
  parameters: {cost: 2%}
  rule:
    kind: attested
    statement: Each erratum is fixed or has a released workaround, and together they cost under ${cost} of speed.
  rationale: >-
    Workarounds that are each small can add up to the platform's whole advantage. It cannot see errata that
    nobody has found yet.
  source: Example.

- id: final-test-yield
  name: ${share} of parts pass final test
  axis: silicon
  phase: mp-pilot
  rework: 20d
  rerun: 5d
  parameters: {share: 90%, parts: 500, confidence: 95%}
  rule:
    kind: pass_rate
    check: final test
    per: run
    at_least: ${share}
    min_runs: ${parts}
    confidence: ${confidence}
  rationale: >-
    The ramp's supply and cost assume this yield. Report one result for each part, with its serial as device.
    It cannot see retests, which count as more parts, so report only first attempts.
  source: Example.
