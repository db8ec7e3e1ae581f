- id: por-bugs-closed
  name: The PoR/Design bug bar (${severity})
  axis: hardware
  phase: por
  rework: 5d
  rerun: 0d
  depends_on: []
  parameters: {severity: [P0], at_most: 0, max_age: 7d}
  rule: {kind: open_bugs, severity: "${severity}", at_most: "${at_most}", max_age: "${max_age}"}
  rationale: >-
    A known flaw that stops the design costs least before anything is built.
    It cannot see a fault that nobody has filed, or one that was filed with too low a severity.
  source: Example.

- id: evt-bugs-closed
  name: The EVT bug bar (${severity})
  axis: hardware
  phase: evt
  rework: 5d
  rerun: 0d
  depends_on: []
  parameters: {severity: [P0], at_most: 0, max_age: 7d}
  rule: {kind: open_bugs, severity: "${severity}", at_most: "${at_most}", max_age: "${max_age}"}
  rationale: >-
    A fault that stops the platform must be fixed before the DVT build repeats it.
    It cannot see a fault that nobody has filed, or one that was filed with too low a severity.
  source: Example.

- id: dvt-bugs-closed
  name: The DVT bug bar (${severity})
  axis: hardware
  phase: dvt
  rework: 5d
  rerun: 0d
  depends_on: []
  parameters: {severity: [P0, P1], at_most: 0, max_age: 7d}
  rule: {kind: open_bugs, severity: "${severity}", at_most: "${at_most}", max_age: "${max_age}"}
  rationale: >-
    PVT should validate the product, and not be spent on faults that were already known.
    It cannot see a fault that nobody has filed, or one that was filed with too low a severity.
  source: Example.

- id: pvt-bugs-closed
  name: The PVT bug bar (${severity})
  axis: hardware
  phase: pvt
  rework: 5d
  rerun: 0d
  depends_on: []
  parameters: {severity: [P0, P1], at_most: 0, max_age: 7d}
  rule: {kind: open_bugs, severity: "${severity}", at_most: "${at_most}", max_age: "${max_age}"}
  rationale: >-
    A serious fault that is open at this gate goes into production with the fleet.
    It cannot see a fault that nobody has filed, or one that was filed with too low a severity.
  source: Example.

- id: mp-pilot-bugs-closed
  name: The pilot bug bar (${severity})
  axis: hardware
  phase: mp-pilot
  rework: 5d
  rerun: 0d
  depends_on: []
  parameters: {severity: [P0, P1], at_most: 0, max_age: 7d}
  rule: {kind: open_bugs, severity: "${severity}", at_most: "${at_most}", max_age: "${max_age}"}
  rationale: >-
    A serious fault that the pilot has shown grows with each rack that follows.
    It cannot see a fault that nobody has filed, or one that was filed with too low a severity.
  source: Example.
