today: 2026-12-21
loaded: 2026-10-19
steps:
  - {at: 2026-10-19T10:00, by: tpm, baseline: {phase: pvt, commitment: 2028-01-07}}
  - {at: 2026-12-11T12:00, by: hw-lead, evidence: {file: dvt-health-checks.jsonl}}
