# A program: its plan, and the criteria and product groups that judge it.
# Only `id`, `start`, and each task's `id` and `estimate` are required.
format: 1
id: my-platform
name: My platform
start: $start
supplier_ga: $supplier_ga   # time to production runs from here to the PVT exit
timezone: UTC
updates: weekly   # a start or finish that has fallen due is taken as on plan for a week

# Leave this out for all seven: concept, hack, por, evt, dvt, pvt, mp.
phases: [dvt, pvt]
axes: [hardware, system-software, workloads]   # from the library; define your own as {id: optics}

# People go by the names of their accounts. On the command line, `--as NAME` says who acts.
tpms: [tpm]
product_groups:
  - {id: ads, name: Ads, signers: [ads-lead], review: 3d}

build: {hardware: DVT1, firmware: "1.0"}   # results from an earlier build stop counting
nodes: "n[01-04]"                          # the roster: every one of these must report

# To use the plan that you have, name it here and delete `tasks`:
# plans:
#   - {file: plan.xlsx, axis: hardware, phase: dvt}
tasks:
  - {id: bringup, name: Board bring-up, axis: hardware, phase: dvt, estimate: 5d}
  - {id: driver, name: GPU driver, axis: system-software, phase: dvt, estimate: 8d, after: ["bringup SS+2d"]}
  - {id: burnin, name: Burn-in, axis: hardware, phase: dvt, estimate: 10d, after: [bringup, driver]}
  - {id: ads-run, name: Ads ranking run, axis: workloads, phase: dvt, group: ads, estimate: 5d, after: [driver]}
  - {id: pvt-build, name: PVT build, axis: hardware, phase: pvt, estimate: 20d, after: ["gate:dvt"]}

# `npi criteria` lists ready-made ones. Take one with `- use: ID`.
criteria:
  - id: xid-clean
    name: No Xid errors on any node
    axis: hardware
    phase: dvt
    after: [burnin]
    rework: 5d   # what a failure adds to the forecast
    rerun: 1d    # what missing or stale evidence adds
    rule: {kind: all_pass, check: xid errors, max_age: 7d}
  - id: ads-throughput
    name: Ads ranking throughput
    axis: workloads
    phase: dvt
    group: ads
    after: [ads-run]
    rework: 10d
    rerun: 2d
    rule: {kind: threshold, metric: tokens_per_s_per_gpu, at_least: 380}
