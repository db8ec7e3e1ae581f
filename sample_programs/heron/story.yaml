today: 2026-12-21
loaded: 2026-10-19
steps:
  - {at: 2026-10-19T10:00, by: tpm, baseline: {phase: pvt, commitment: 2028-01-07}}
  - {at: 2026-12-11T12:00, by: hw-lead, evidence: {file: dvt-health-checks.jsonl}}
  - at: 2026-12-15T10:00
    by: sw-lead
    edit: {task: framework, set: {estimate: 60d}, reason: "Now that we have hardware, half of the kernels need rewriting"}
  - at: 2026-12-17T10:00
    by: platform-lead
    edit: {task: scheduler, set: {estimate: 50d}, reason: Nobody had told us of the new topology}
  - {at: 2026-12-18T16:00, by: hw-lead, axis: {id: hardware, colour: green, text: The contingency will cover the failed node.}}
  - {at: 2026-12-18T16:00, by: sw-lead, axis: {id: system-software, colour: red, text: "We first had hardware three weeks ago, and the port is twice the work that we planned."}}
