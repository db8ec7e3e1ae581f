# An invented program that breaks the playbook: serial, padded and hardware-first. `npi playbook` lights it up.
format: 1
id: heron
name: Heron, run the old way
sample: true
start: 2026-03-02
updates: weekly
calendar: {country: US}
supplier_ga: 2026-03-02
phases: [evt, dvt, pvt, mp]
exited: {evt: 2026-07-08}
tpms: [tpm]
viewers: [leadership]
axes:
  - {id: silicon, owners: [silicon-lead]}
  - {id: hardware, owners: [hw-lead]}
  - {id: system-software, owners: [sw-lead]}
  - {id: tooling, owners: [tooling-lead]}
  - {id: fleet, owners: [fleet-lead]}
  - {id: infrastructure, owners: [platform-lead]}
  - {id: workloads, owners: [perf-lead]}
product_groups:
  - {id: ads, name: Ads, signers: [ads-lead], workloads: [ranking], stack: ads-prod}
  - {id: feed, name: Feed, signers: [feed-lead], workloads: [recommendation], stack: feed-prod}
build: {hardware: EVT1}
builds:
  - {from: 2026-10-14, components: {hardware: DVT1}}
nodes: "h[01-24]"
servers:
  - {from: 2026-03-02, count: 24}

# The bars are examples.
criteria:
  - {id: diagnostics, name: GPU diagnostics pass on every node, axis: hardware, phase: dvt, after: [burn-in],
     rule: {kind: all_pass, check: check dcgmi diag}}
  - {id: ads-pvt, name: Ads ranking throughput, axis: workloads, phase: pvt, group: ads, after: [ads-perf],
     rework: 20d, rerun: 5d, rule: {kind: threshold, metric: examples_per_s_per_gpu, at_least: 5000}}
  - {id: feed-pvt, name: Feed throughput, axis: workloads, phase: pvt, group: feed, after: [feed-perf],
     rework: 20d, rerun: 5d, rule: {kind: threshold, metric: examples_per_s_per_gpu, at_least: 3500}}

risks:
  - {id: slow-models, name: The first performance run misses its bar, probability: 60%, impact: 40d, task: ads-perf,
     owner: perf-lead}

tasks:
  # EVT
  - {id: design, name: Board design, axis: hardware, phase: evt, owner: hw-lead, estimate: 40d,
     actual_start: 2026-03-02, actual_finish: 2026-04-06}
  - {id: evt-build, name: EVT build, axis: hardware, phase: evt, owner: hw-lead, estimate: 30d,
     after: [design +10d], actual_start: 2026-04-21, actual_finish: 2026-05-12}
  - {id: bring-up, name: Board bring-up, axis: hardware, phase: evt, owner: hw-lead, estimate: 20d,
     after: [evt-build], servers: 2, actual_start: 2026-05-13, actual_finish: 2026-05-28}
  - {id: evt-tests, name: Electrical validation, axis: hardware, phase: evt, owner: hw-lead, estimate: 25d,
     after: [bring-up], servers: 4, actual_start: 2026-05-29, actual_finish: 2026-06-17}
  - {id: evt-buffer, name: Hardware schedule buffer, axis: hardware, phase: evt, owner: hw-lead,
     estimate: 15d, after: [evt-tests], actual_start: 2026-06-18, actual_finish: 2026-07-08}
  # DVT
  - {id: retimer-tapeout, name: Retimer production tape-out, kind: tapeout, axis: silicon, phase: dvt,
     owner: silicon-lead, after: ["gate:evt"], actual_finish: 2026-07-08}
  - {id: retimer-fab, name: Retimer fabrication, axis: silicon, phase: dvt, owner: silicon-lead,
     estimate: 70ed, after: [retimer-tapeout], actual_start: 2026-07-08, actual_finish: 2026-09-16}
  - {id: dvt-build, name: DVT build, axis: hardware, phase: dvt, owner: hw-lead, estimate: 30d,
     after: ["gate:evt", retimer-fab], actual_start: 2026-09-17, actual_finish: 2026-10-14}
  - {id: thermal, name: Thermal validation, axis: hardware, phase: dvt, owner: hw-lead, estimate: 20d,
     after: [dvt-build +10d], servers: 8, actual_start: 2026-10-29, actual_finish: 2026-11-12}
  - {id: mechanical, name: Shock and vibration, axis: hardware, phase: dvt, owner: hw-lead, estimate: 20d,
     after: [thermal], servers: 2, actual_start: 2026-11-13, actual_finish: 2026-11-27}
  - {id: burn-in, name: Burn-in, axis: hardware, phase: dvt, owner: hw-lead, estimate: 15d,
     after: [mechanical], servers: 16, actual_start: 2026-11-30, actual_finish: 2026-12-11}
  - {id: dvt-buffer, name: DVT contingency, axis: hardware, phase: dvt, owner: hw-lead, estimate: 15d,
     after: [burn-in], actual_start: 2026-12-14, remaining: 10d}
  - {id: os-port, name: Port the OS and driver, axis: system-software, phase: dvt, owner: sw-lead,
     estimate: 40d, after: [burn-in SS], servers: 2, tags: [enablement], actual_start: 2026-11-30,
     remaining: 25d}
  - {id: diagnostics, name: Port the diagnostics, axis: tooling, phase: dvt, owner: tooling-lead,
     estimate: 45d, after: [burn-in SS], servers: 2, tags: [tooling], actual_start: 2026-11-30,
     remaining: 30d}
  # PVT
  - {id: pvt-tapeout, name: PVT board tape-out, kind: tapeout, axis: hardware, phase: pvt, owner: hw-lead,
     after: ["gate:dvt"]}
  - {id: pvt-build, name: PVT build, axis: hardware, phase: pvt, owner: hw-lead, estimate: 15d,
     after: [pvt-tapeout]}
  - {id: libraries, name: Enable the math and collective libraries, axis: system-software, phase: pvt,
     owner: sw-lead, estimate: 30d, after: ["gate:dvt", os-port SS+10d], servers: 4, tags: [enablement]}
  - {id: framework, name: Enable the training framework, axis: system-software, phase: pvt, owner: sw-lead,
     estimate: 30d, after: [libraries], servers: 4, tags: [enablement]}
  - {id: health-checks, name: Write the health checks, axis: tooling, phase: pvt, owner: tooling-lead,
     estimate: 25d, after: [diagnostics SS+10d, "gate:dvt"], servers: 2, tags: [tooling]}
  - {id: provisioning, name: Provisioning and repair flows, axis: fleet, phase: pvt, owner: fleet-lead,
     estimate: 20d, after: [pvt-build, health-checks], servers: 4, tags: [enablement]}
  - {id: scheduler, name: Scheduler and storage support, axis: infrastructure, phase: pvt,
     owner: platform-lead, estimate: 25d, after: [provisioning, framework], servers: 8, tags: [enablement]}
  - {id: ads-port, name: Port the ads ranking model, axis: workloads, phase: pvt, group: ads,
     owner: ads-lead, estimate: 25d, after: [scheduler +10d], servers: 4, tags: [enablement]}
  - {id: ads-perf, name: First ads performance run, axis: workloads, phase: pvt, group: ads, owner: ads-lead,
     estimate: 15d, after: [ads-port], servers: 24, tags: [performance]}
  - {id: feed-port, name: Port the feed model, axis: workloads, phase: pvt, group: feed, owner: feed-lead,
     estimate: 25d, after: [ads-port], servers: 4, tags: [enablement]}
  - {id: feed-perf, name: First feed performance run, axis: workloads, phase: pvt, group: feed,
     owner: feed-lead, estimate: 15d, after: [feed-port], servers: 24, tags: [performance]}
  - {id: pvt-buffer, name: Program margin, phase: pvt, owner: tpm, estimate: 20d,
     after: [ads-perf, feed-perf]}
  # MP
  - {id: ramp, name: Ramp to the volume build rate, axis: hardware, phase: mp, owner: hw-lead, estimate: 30d,
     after: ["gate:pvt"]}
