today: 2026-12-21
loaded: 2026-08-03
steps:
  - {at: 2026-08-03T10:00, by: tpm, baseline: {phase: pvt, commitment: 2027-01-15}}
  - {at: 2026-09-01T16:00, by: perf-lead, evidence: {file: dvt-workloads.csv}}
  - {at: 2026-09-07T12:00, by: hw-lead, evidence: {file: dvt-health-checks.jsonl}}
  - {at: 2026-09-15T15:00, by: silicon-lead, attest: {criterion: errata, link: "https://reports.example/a0-errata"}}
  - {at: 2026-10-01T09:00, by: tpm, update: {}}
  - {at: 2026-10-01T11:00, by: ads-lead, approve: {phase: dvt, group: ads}}
  - {at: 2026-10-02T10:00, by: feed-lead, approve: {phase: dvt, group: feed}}
  - at: 2026-10-02T14:00
    by: tpm
    review:
      phase: dvt
      ask: Agree to exit DVT today.
      recommendation: Exit, and build the PVT chassis while B0 is in the fab.
      summary: Both groups have run their own models on A0 and approved. Every erratum has a fix in B0 or a workaround.
  - {at: 2026-10-02T16:00, by: tpm, exit: {phase: dvt}}
  - {at: 2026-10-05T10:00, by: tpm, bugs: {}}
  - at: 2026-10-05T11:00
    by: tpm
    action: {text: Publish the A0 workarounds that B0 no longer needs, owner: silicon-lead, due: 2027-01-08, review: 1}
  - {at: 2026-12-01T10:00, by: silicon-lead, attest: {criterion: b0-fixes, link: "https://reports.example/b0-fixes"}}
  - {at: 2026-12-02T10:00, by: firmware-lead, attest: {criterion: firmware-release, link: "https://reports.example/firmware"}}
  - {at: 2026-12-04T10:00, by: tpm, bugs: {}}
  - {at: 2026-12-07T12:00, by: hw-lead, evidence: {file: pvt-health-checks.jsonl}}
  - {at: 2026-12-17T10:00, by: tpm, bugs: {}}
  - {at: 2026-12-17T16:00, by: perf-lead, evidence: {file: pvt-workloads.csv}}
  - {at: 2026-12-18T11:00, by: feed-lead, approve: {phase: pvt, group: feed}}
  - {at: 2026-12-18T16:00, by: silicon-lead, axis: {id: silicon, colour: green, text: B0 fixes every erratum that we taped out for.}}
  - {at: 2026-12-18T16:00, by: hw-lead, axis: {id: hardware, colour: green, text: All 32 PVT nodes passed burn-in.}}
  - {at: 2026-12-18T16:00, by: perf-lead, axis: {id: workloads, colour: green, text: Both groups beat their bars. Ads is finishing its review.}}
