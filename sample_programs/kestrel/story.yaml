# What `npi demo` replays. It moves every date by whole weeks, so that `today` falls in the present week.
today: 2026-12-21
loaded: 2026-09-21
steps:
  - {at: 2026-09-21T10:00, by: tpm, baseline: {phase: pvt, commitment: 2027-06-04}}
  - {at: 2026-11-16T09:00, by: tpm, units: {file: units.csv}}
  - {at: 2026-11-24T15:00, by: network-lead, evidence: {file: all-reduce-untuned.log}}
  - {at: 2026-11-26T11:00, by: hw-lead, attest: {criterion: shock-vibe, link: "https://reports.example/shock-vibe"}}
  - {at: 2026-12-08T12:00, by: fleet-lead, evidence: {file: provisioning.xml}}
  - {at: 2026-12-10T10:00, by: hw-lead, evidence: {file: health-checks-first.jsonl}}
  - {at: 2026-12-10T15:00, by: network-lead, evidence: {file: all-reduce.log}}
  - {at: 2026-12-11T16:00, by: genai-lead, evidence: {file: pretraining.log, group: genai, workload: pretraining, gpus: 256}}
  - {at: 2026-12-14T09:00, by: thermal-lead, evidence: {file: temperatures.prom}}
  - {at: 2026-12-14T16:00, by: tpm, review: {phase: dvt}}
  - at: 2026-12-15T10:00
    by: genai-lead
    veto:
      phase: dvt
      group: genai
      reason: Loss diverges after 2,000 steps in FP8
      lifts_when: A week-long run tracks the reference loss curve
      tasks: [llm-long]
  - {at: 2026-12-15T14:00, by: tooling-lead, evidence: {file: gemm.jsonl}}
  - {at: 2026-12-16T09:00, by: tooling-lead, waiver: {criterion: slow-gpus, until: 2027-01-15, reason: The tray of k23 is being replaced}}
  - {at: 2026-12-16T13:00, by: tpm, confirm: {reason: The replacement is on order}}
  - {at: 2026-12-17T12:00, by: hw-lead, evidence: {file: health-checks-latest.jsonl}}
  - {at: 2026-12-17T17:00, by: perf-lead, evidence: {file: workloads.csv}}
  - {at: 2026-12-18T09:00, by: sw-lead, evidence: {file: jobs.txt}}
