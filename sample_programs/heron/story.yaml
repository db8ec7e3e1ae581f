today: 2026-12-21
loaded: 2026-04-13
steps:
  - {at: 2026-04-17T12:00, by: hw-lead, evidence: {file: dvt-health-checks.jsonl}}
  - {at: 2026-05-11T10:00, by: ads-lead, approve: {phase: dvt, group: ads}}
  - {at: 2026-05-11T11:00, by: feed-lead, approve: {phase: dvt, group: feed}}
  - {at: 2026-05-12T16:00, by: tpm, exit: {phase: dvt, reason: Hardware is done}}
  - {at: 2026-05-18T10:00, by: tpm, baseline: {phase: pvt, commitment: 2027-02-12}}
  - {at: 2026-12-11T16:00, by: ads-lead, evidence: {file: workloads.csv}}
