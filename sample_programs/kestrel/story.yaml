# What `npi demo` replays. It moves every date by whole weeks, so that `today` falls in the present week.
today: 2026-12-21
loaded: 2026-11-02
steps:
  - {at: 2026-11-02T09:00, by: tpm, bugs: {}}
  - {at: 2026-11-02T10:00, by: tpm, baseline: {phase: pvt, commitment: 2027-06-11}}
  - at: 2026-11-03T09:00
    by: hw-lead
    edit: {task: dvt-rest, set: {remaining: 5d}, reason: Two pallets were held at the dock}
  - at: 2026-11-03T11:00
    by: tooling-lead
    edit: {task: diag-suite, set: {remaining: 6d}, reason: The memory test needs a newer driver}
  - {at: 2026-11-16T09:00, by: tpm, units: {file: units.csv}}
  - {at: 2026-11-16T10:00, by: tpm, bugs: {}}
  - {at: 2026-11-24T15:00, by: network-lead, evidence: {file: all-reduce-untuned.log}}
  - {at: 2026-11-26T11:00, by: hw-lead, attest: {criterion: shock-vibe, link: "https://reports.example/shock-vibe"}}
  - {at: 2026-11-27T10:00, by: tpm, bugs: {}}
  - {at: 2026-11-30T11:00, by: hw-lead, units: {file: tray-swap.csv, reason: Coolant seeps at the manifold}}
  - at: 2026-12-02T14:00
    by: cooling-supplier
    promise: {task: cold-plates, date: 2027-02-12, reason: A brazing oven is down for two weeks}
  - {at: 2026-12-04T11:00, by: hw-lead, receive: {task: fixtures}}
  - {at: 2026-12-04T12:00, by: tpm, bugs: {}}
  - {at: 2026-12-08T12:00, by: fleet-lead, evidence: {file: provisioning.xml}}
  - {at: 2026-12-10T10:00, by: hw-lead, evidence: {file: health-checks-first.jsonl}}
  - {at: 2026-12-10T15:00, by: network-lead, evidence: {file: all-reduce.log}}
  - {at: 2026-12-11T16:00, by: genai-lead, evidence: {file: pretraining.log, group: genai, workload: pretraining, gpus: 256}}
  - {at: 2026-12-11T17:00, by: tpm, bugs: {}}
  - {at: 2026-12-14T09:00, by: thermal-lead, evidence: {file: temperatures.prom}}
  - at: 2026-12-14T16:00
    by: tpm
    review:
      phase: dvt
      ask: Keep DVT open, and give burn-in and the reliability run first call on the lab.
      recommendation: Hold the PVT commitment. Review DVT again once burn-in has finished on all 64 nodes.
      summary: |
        The fabric now meets its bar, and pre-training has run on 256 GPUs.
        The cold plates for PVT are three weeks later than first promised, and have little margin left.
  - at: 2026-12-14T16:30
    by: tpm
    action: {text: Get the power cable supplier's ship date in writing, owner: hw-lead, due: 2026-12-16, review: 1}
  - at: 2026-12-14T16:30
    by: tpm
    action: {text: Turn the fabric link check back on for k58, owner: network-lead, due: 2026-12-18, review: 1}
  - at: 2026-12-14T16:30
    by: tpm
    action: {text: Find a second source for the power cables, owner: hw-lead, due: 2027-01-05, review: 1}
  - at: 2026-12-15T09:00
    by: cable-supplier
    promise: {task: power-cables, date: 2026-12-29, reason: The first lot failed its pull test and is being made again}
  - at: 2026-12-15T10:00
    by: genai-lead
    veto:
      phase: dvt
      group: genai
      reason: Loss diverges after 2,000 steps in FP8
      lifts_when: A week-long run tracks the reference loss curve
      tasks: [llm-long]
  - at: 2026-12-15T10:30
    by: hw-lead
    edit: {task: burn-in, set: {remaining: 2d}, reason: Rack 3 lost a day to a coolant alarm}
  - {at: 2026-12-15T11:00, by: hw-lead, close: {action: 1, reason: The supplier has given a new date}}
  - {at: 2026-12-15T14:00, by: tooling-lead, evidence: {file: gemm.jsonl}}
  - {at: 2026-12-16T09:00, by: tooling-lead, waiver: {criterion: slow-gpus, until: 2027-01-15, reason: The tray of k23 is being replaced}}
  - {at: 2026-12-16T13:00, by: tpm, confirm: {reason: The replacement is on order}}
  - {at: 2026-12-17T12:00, by: hw-lead, evidence: {file: health-checks-latest.jsonl}}
  - {at: 2026-12-17T17:00, by: perf-lead, evidence: {file: workloads.csv}}
  - {at: 2026-12-18T09:00, by: sw-lead, evidence: {file: jobs.txt}}
  - {at: 2026-12-18T10:00, by: tpm, bugs: {}}
  - {at: 2026-12-18T11:00, by: hw-lead, receive: {task: gpu-modules, total: 512}}
  - at: 2026-12-18T15:00
    by: hw-lead
    edit: {task: reliability, set: {estimate: 18d}, reason: Quality wants three more days of run time after the Xid failures}
  - {at: 2026-12-18T16:00, by: hw-lead, axis: {id: hardware, colour: red, text: Three nodes show Xid errors after burn-in. New retimer settings are being tried on them.}}
  - {at: 2026-12-18T16:00, by: sw-lead, axis: {id: system-software, colour: green, text: Validation jobs meet their bar on the beta driver.}}
  - {at: 2026-12-18T16:00, by: tooling-lead, axis: {id: tooling, colour: amber, text: One slow GPU is waived until its tray is replaced.}}
  - {at: 2026-12-18T16:00, by: fleet-lead, axis: {id: fleet, colour: green, text: The provisioning suite passes.}}
  - {at: 2026-12-18T16:00, by: network-lead, axis: {id: infrastructure, colour: amber, text: "All-reduce meets its bar, but k58 has not reported its links."}}
  - {at: 2026-12-18T16:00, by: perf-lead, axis: {id: workloads, colour: red, text: Pre-training diverges in FP8. The veto stands until a week-long run is clean.}}
