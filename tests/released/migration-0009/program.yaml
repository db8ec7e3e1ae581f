format: 1
id: atlas
name: Atlas
sample: true
start: 2026-03-02
timezone: America/Los_Angeles
supplier_ga: 2026-03-02
phases: [por, dvt, {id: pvt, deadline: 2026-06-30}]
axes: [{id: hardware, owners: [hw-owner]}, workloads]
tpms: [tpm]
viewers: [viewer]
build: {hardware: DVT1, firmware: "1.20"}
nodes: "n[01-04]"
servers: [{from: 2026-03-02, count: 4}]
product_groups:
  - {id: ads, name: Ads, signers: [ads-lead, ads-second, ads-third], workloads: [ranking], stack: prod, review: 2d}
  - {id: feed, name: Feed, signers: [feed-lead, feed-second], review: 1d}
sources:
  - {id: jobs, kind: sacct, partition: pilot, backfill: 1d}
tasks:
  - {id: bringup, name: Bring-up, axis: hardware, phase: dvt, owner: hw-owner, estimate: 5d}
  - {id: burnin, name: Burn-in, axis: hardware, phase: dvt, estimate: 10d, range: [8d, 20d], after: [bringup], servers: 4}
  - {id: ads-run, name: Ads run, axis: workloads, phase: dvt, group: ads, estimate: 5d, after: ["bringup SS+2d"]}
  - {id: pvt-build, name: PVT build, axis: hardware, phase: pvt, estimate: 20d, after: ["gate:dvt"]}
criteria:
  - {id: spec, axis: hardware, phase: por, depends_on: [hardware],
     rule: {kind: attested, by: [hw-owner], statement: The specification is agreed}}
  - {id: xid, axis: hardware, phase: dvt, after: [burnin], rework: 5d, rerun: 1d, depends_on: [firmware],
     rule: {kind: all_pass, check: xid errors, max_age: 10d}}
  - {id: throughput, axis: workloads, phase: dvt, group: ads, after: [ads-run], depends_on: [hardware],
     rule: {kind: threshold, metric: tokens_per_s_per_gpu, at_least: 380}}
  - {id: boots, axis: hardware, phase: pvt, after: [pvt-build], rework: 3d, rule: {kind: all_pass, check: boot}}
