# Every key that the first release reads.
format: 1
id: atlas
name: Atlas 訓練 platform
sample: true
start: 2026-03-02
timezone: America/Los_Angeles
supplier_ga: 2026-03-02
production_gate: pvt
minutes_per_day: 480
critical_float_days: 0.5
phases:
  - evt
  - {id: dvt, name: Design validation, signoff: true, deadline: 2026-06-30}
  - pvt
exited: {evt: 2026-02-27}
axes:
  - workloads
  - {id: hardware, name: Hardware, in_production: Racks ship, owners: [hw-owner]}
tpms: [tpm]
viewers: [viewer]
build: {hardware: DVT1, firmware: "1.10"}
builds:
  - {from: 2026-03-10, components: {firmware: "1.20"}}
nodes: "n[01-04]"
servers:
  - {from: 2026-03-02, count: 4}
  - {from: 2026-03-16, count: 2, pool: lab}
calendar:
  week: {mon: &day ["08:00-12:00", "13:00-17:00"], tue: *day, wed: *day, thu: *day, fri: *day}
  holidays: [2026-04-03]
  exceptions:
    - {from: 2026-04-11, to: 2026-04-12, hours: "09:00-13:00"}
calendars:
  factory: {country: US}
buffer: {method: root-sum-squares, amber: [10, 70], red: [30, 90]}
risk: {best_percent: 85, worst_percent: 160, distribution: pert, correlation: 0.2}
product_groups:
  - {id: ads, name: Ads, signers: [ads-lead, ads-second], members: [ads-engineer], workloads: [ranking],
     stack: prod, review: 2d}
  - {id: feed, signers: [feed-lead]}
sources:
  - {id: health, kind: files, path: "/data/health/{node}/*.jsonl", build: DVT1}
  - {id: heat, kind: prometheus, url: "https://prometheus.invalid", query: DCGM_FI_DEV_GPU_TEMP, metric: heat,
     unit: C, step: 30s, delay: 2m, backfill: 2d, node: n01}
  - {id: jobs, kind: sacct, partition: pilot, backfill: 3d, workload: ranking, group: ads, run_by: ads-engineer,
     stack: prod, gpus: 8}
  - {id: states, kind: sinfo, partition: pilot}
plans:
  - {file: plan.csv, prefix: "site/", axis: hardware, phase: dvt, group: feed, date_order: dmy,
     summaries: {Hall: {axis: workloads, phase: dvt, group: ads}},
     columns: {id: Key, name: What, estimate: Length, start: Begins}, after: {r2: [bringup]}}
tasks:
  - {id: board, name: Board, axis: hardware, phase: dvt}
  - {id: bringup, parent: board, owner: hw-owner, estimate: 5d, actual_start: 2026-03-02,
     actual_finish: 2026-03-06, baseline_finish: 2026-03-05, tags: [lab], notes: "Rev A, 0402 parts"}
  - {id: burnin, parent: board, estimate: 10d, range: [8d, 20d], after: ["bringup SS+2d"], servers: 4,
     actual_start: "2026-03-04T09:00", percent_complete: 40, remaining: 6d, priority: 700, deadline: 2026-03-27}
  - {id: chip, kind: tapeout, axis: hardware, phase: dvt, estimate: 72eh, calendar: factory,
     constraint: {type: start_no_earlier_than, date: 2026-03-23}}
  - {id: audit, axis: hardware, phase: dvt, manual: {start: 2026-03-24, finish: 2026-03-25}}
  - {id: ads-run, axis: workloads, phase: dvt, group: ads, estimate: 1w, servers: {lab: 2},
     after: [{task: burnin, type: FF, lag: 50%, why: Shares its racks}]}
  - {id: spare, estimate: 4h, active: false}
  - {id: pvt-build, axis: hardware, phase: pvt, estimate: 1mo, after: ["gate:dvt", "axis:hardware:dvt"]}
  - {id: shipped, kind: milestone, axis: hardware, phase: pvt, after: [pvt-build, "criterion:xid"]}
criteria:
  - {use: gpus-enumerate, phase: pvt, with: {boots: 2}}
  - id: xid
    name: No Xid errors
    axis: hardware
    phase: dvt
    owner: hw-owner
    after: [burnin]
    rework: 5d
    rerun: 1d
    depends_on: [firmware]
    grace: 1h
    rationale: A fault stops a whole job.
    source: https://example.com/xid
    rule: {kind: all_pass, check: xid errors, max_age: 30d, in_a_row: 1, accept_warn: true, per: node}
  - id: throughput
    axis: workloads
    phase: dvt
    group: ads
    depends_on: [hardware]
    rule: {kind: threshold, metric: tokens_per_s_per_gpu, at_least: 1.5, at_most: 9, unit: tokens/s,
           statistic: median, min_runs: 1, window: 30d, per: run, workload: ranking, stack: prod, min_gpus: 8,
           relative_to: {name: the last platform, value: 200}}
  - {id: safety, axis: hardware, phase: dvt, depends_on: [hardware],
     rule: {kind: attested, by: [hw-owner], statement: It is certified, max_age: 365d}}
  - {id: gain, phase: pvt, rule: {kind: threshold, metric: gemm, at_least: 1, relative_to: {build: EVT1}}}
  - {id: yield, phase: pvt, nodes: "n[01-03]", tolerance: 34%,
     rule: {kind: pass_rate, check: [xid errors], at_least: 50%, min_runs: 1, confidence: 0.5,
            first_attempts: true, accept_warn: false, per: node}}
  - {id: even, phase: pvt,
     rule: {kind: outliers, metric: gemm, within: 5%, worse: lower, unit: TFLOP/s, min_peers: 3}}
  - {id: faults, phase: pvt,
     rule: {kind: event_rate, metric: xid, labels: {class: [hardware]}, at_most: 1, per: fleet, min_span: 1d}}
  - {id: relapses, phase: pvt, rule: {kind: event_rate, check: xid errors, accept_warn: true}}
  - {id: ecc, phase: pvt, rule: {kind: event_rate, counter: ecc_errors}}
  - {id: links, phase: pvt,
     rule: {kind: link_flaps, at_most: 1, nccl_ib_timeout: 18, nccl_ib_retry_cnt: 6, min_span: 1d}}
  - {id: uptime, phase: pvt, rule: {kind: availability, check: slurm node, at_least: 99%, min_span: 1d}}
  - {id: jobs, phase: pvt,
     rule: {kind: job_success, check: slurm job, at_least: 50%, min_runs: 2, min_nodes: 2, confidence: 0.6,
            ignore_states: [CANCELLED]}}
  - {id: mtbf, phase: pvt, rule: {kind: failure_rate, at_most: 6.5, confidence: 90%, states: [NODE_FAIL]}}
  - {id: goodput, phase: pvt,
     rule: {kind: effective_training_time, at_least: 90%, checkpoint_every: 2h, restart: 5m, min_span: 1h}}
  - {id: soak, phase: pvt, rule: {kind: soak, hours: 12, unbroken: true, per: run}}
  - {id: scaling, phase: pvt,
     rule: {kind: scaling, metric: tokens_per_s_per_gpu, from_gpus: 8, to_gpus: 32, at_least: 90%, per_gpu: true}}
