# An invented custom accelerator that aims at one month to production. All enablement is done on A0 silicon,
# so PVT only confirms the production stepping. One group has approved PVT, and the other has yet to.
format: 1
id: osprey
name: Osprey inference accelerator
sample: true
start: 2025-12-03
updates: weekly
calendar: {country: US}
supplier_ga: 2026-11-24   # production parts are available
phases: [por, evt, dvt, pvt, mp]
exited: {por: 2026-01-05, evt: 2026-07-29}
tpms: [tpm]
viewers: [leadership]
axes:
  - {id: silicon, owners: [silicon-lead]}
  - {id: firmware, owners: [firmware-lead]}
  - {id: hardware, owners: [hw-lead]}
  - {id: system-software, owners: [sw-lead]}
  - {id: tooling, owners: [tooling-lead]}
  - {id: fleet, owners: [fleet-lead]}
  - {id: infrastructure, owners: [platform-lead]}
  - {id: workloads, owners: [perf-lead]}
product_groups:
  - {id: ads, name: Ads, signers: [ads-lead], workloads: [ranking], stack: ads-prod, review: 7d}
  - {id: feed, name: Feed, signers: [feed-lead], workloads: [ranking], stack: feed-prod, review: 2d}
build: {silicon: A0}
builds:
  - {from: 2026-11-30, components: {silicon: B0}}
nodes: "o[01-32]"
servers:
  - {from: 2025-12-03, count: 12}
  - {from: 2026-08-19, count: 44}

# The bars are examples.
criteria:
  - {id: errata, name: Every erratum has a fix or a workaround, axis: silicon, phase: dvt, after: [errata],
     depends_on: [], rework: 10d, rerun: 1d, rule: {kind: attested}}
  - {id: dvt-diagnostics, name: Diagnostics pass on every DVT node, axis: hardware, phase: dvt, after: [burn-in],
     depends_on: [], rework: 5d, rerun: 1d, rule: {kind: all_pass, check: accelerator diag}}
  - {id: ads-dvt, name: Ads inference on A0, axis: workloads, phase: dvt, group: ads, after: [ads-perf],
     depends_on: [], rework: 10d, rerun: 2d,
     rule: {kind: threshold, metric: queries_per_s_per_chip, at_least: 2000}}
  - {id: feed-dvt, name: Feed inference on A0, axis: workloads, phase: dvt, group: feed, after: [feed-perf],
     depends_on: [], rework: 10d, rerun: 2d,
     rule: {kind: threshold, metric: queries_per_s_per_chip, at_least: 1500}}
  - {id: b0-fixes, name: B0 fixes confirmed, axis: silicon, phase: pvt, after: [b0-check], rework: 60d, rerun: 1d,
     rule: {kind: attested}}
  - {id: firmware-release, name: Signed production firmware released, axis: firmware, phase: pvt, after: [fw-ga],
     rework: 5d, rerun: 1d, rule: {kind: attested}}
  - {id: pvt-diagnostics, name: Diagnostics pass on every PVT node, axis: hardware, phase: pvt, after: [pvt-burn-in],
     rework: 5d, rerun: 1d, rule: {kind: all_pass, check: accelerator diag, max_age: 30d}}
  - {id: ads-pvt, name: Ads serves in production form, axis: workloads, phase: pvt, group: ads, after: [ads-pvt],
     rework: 10d, rerun: 2d, rule: {kind: threshold, metric: queries_per_s_per_chip, at_least: 2100, min_gpus: 64}}
  - {id: feed-pvt, name: Feed serves in production form, axis: workloads, phase: pvt, group: feed, after: [feed-pvt],
     rework: 10d, rerun: 2d, rule: {kind: threshold, metric: queries_per_s_per_chip, at_least: 1550, min_gpus: 64}}
  - {id: pvt-bugs, name: The P0 and P1 bug bar, axis: hardware, phase: pvt, depends_on: [], rework: 5d, rerun: 0d,
     rule: {kind: open_bugs, severity: [P0, P1]}}

risks:
  - {id: substrates, name: Package substrates limit the ramp, probability: 30%, impact: 10d, task: ramp,
     owner: silicon-lead, mitigation: Qualify the second substrate source, retire_by: 2027-01-15}

tasks:
  # POR
  - {id: arch, name: Accelerator architecture freeze, axis: silicon, phase: por, owner: silicon-lead,
     estimate: 20d, actual_start: 2025-12-03, actual_finish: 2026-01-01}
  - {id: bars, name: Agree each group's models and pass bars, axis: workloads, phase: por, owner: perf-lead,
     estimate: 10d, after: [arch SS+10d], actual_start: 2025-12-17, actual_finish: 2025-12-29}
  # EVT
  - {id: rtl, name: RTL freeze, axis: silicon, phase: evt, owner: silicon-lead, estimate: 40d, after: [arch],
     actual_start: 2026-01-02, actual_finish: 2026-03-04}
  - {id: emulation, name: Full-chip emulation, axis: silicon, phase: evt, owner: silicon-lead, estimate: 25d,
     after: [rtl SS+20d], actual_start: 2026-01-30, actual_finish: 2026-03-05}
  - {id: physical, name: Physical design and timing closure, axis: silicon, phase: evt, owner: silicon-lead,
     estimate: 35d, after: [rtl], actual_start: 2026-03-05, actual_finish: 2026-04-27}
  - {id: a0-tapeout, name: A0 tape-out, kind: tapeout, axis: silicon, phase: evt, owner: silicon-lead,
     after: [physical, emulation, emu-models], actual_finish: 2026-04-27}
  - {id: a0-fab, name: A0 fabrication and packaging, axis: silicon, phase: evt, owner: silicon-lead,
     estimate: 84ed, after: [a0-tapeout], actual_start: 2026-04-27, actual_finish: 2026-07-20}
  - {id: a0-bringup, name: A0 bring-up, axis: silicon, phase: evt, owner: silicon-lead, estimate: 5d,
     after: [a0-fab, evt-board, boot-rom], servers: 2, actual_start: 2026-07-21, actual_finish: 2026-07-28}
  - {id: emu-models, name: Production models on the emulator, axis: workloads, phase: evt, owner: perf-lead,
     estimate: 15d, after: [emulation SS+10d, bars], tags: [performance], actual_start: 2026-02-13,
     actual_finish: 2026-03-04}
  - {id: first-model, name: First production model on A0, axis: workloads, phase: evt, owner: perf-lead,
     estimate: 1d, after: [a0-bringup, compiler], servers: 1, actual_start: 2026-07-29,
     actual_finish: 2026-07-29}
  - {id: boot-rom, name: Boot ROM and management firmware on the emulator, axis: firmware, phase: evt,
     owner: firmware-lead, estimate: 40d, after: [emulation SS+5d], tags: [enablement],
     actual_start: 2026-02-06, actual_finish: 2026-03-27}
  - {id: evt-board, name: Accelerator module and EVT board, axis: hardware, phase: evt, owner: hw-lead,
     estimate: 60d, after: [rtl], actual_start: 2026-03-05, actual_finish: 2026-05-19}
  - {id: driver, name: Kernel driver on the emulator, axis: system-software, phase: evt, owner: sw-lead,
     estimate: 40d, after: [emulation SS+5d], tags: [enablement], actual_start: 2026-02-06,
     actual_finish: 2026-04-08}
  - {id: compiler, name: Compiler and kernel library, axis: system-software, phase: evt, owner: sw-lead,
     estimate: 70d, after: [emulation SS+5d], tags: [enablement], actual_start: 2026-02-06,
     actual_finish: 2026-05-14}
  # DVT
  - {id: characterise, name: Voltage and frequency characterisation, axis: silicon, phase: dvt,
     owner: silicon-lead, estimate: 15d, after: [a0-bringup], servers: 4, actual_start: 2026-07-29,
     actual_finish: 2026-08-18}
  - {id: errata, name: Errata review and metal fixes, axis: silicon, phase: dvt, owner: silicon-lead,
     estimate: 12d, after: [characterise, ads-perf, feed-perf], actual_start: 2026-09-01,
     actual_finish: 2026-09-15}
  - {id: b0-tapeout, name: B0 production tape-out, kind: tapeout, axis: silicon, phase: dvt,
     owner: silicon-lead, after: [errata], actual_finish: 2026-09-15}
  - {id: power-fw, name: Power management firmware, axis: firmware, phase: dvt, owner: firmware-lead,
     estimate: 20d, after: [a0-bringup], servers: 2, tags: [enablement], actual_start: 2026-07-29,
     actual_finish: 2026-08-25}
  - {id: fw-signing, name: Signed update and rollback, axis: firmware, phase: dvt, owner: firmware-lead,
     estimate: 15d, after: [power-fw], servers: 2, tags: [enablement], actual_start: 2026-08-26,
     actual_finish: 2026-09-16}
  - {id: dvt-build, name: "DVT build on A0: 32 nodes", axis: hardware, phase: dvt, owner: hw-lead,
     estimate: 15d, after: [a0-bringup], actual_start: 2026-07-29, actual_finish: 2026-08-19}
  - {id: thermal, name: Thermal and power validation, axis: hardware, phase: dvt, owner: hw-lead,
     estimate: 12d, after: [dvt-build], servers: 8, actual_start: 2026-08-20, actual_finish: 2026-09-04}
  - {id: burn-in, name: Burn-in on every node, axis: hardware, phase: dvt, owner: hw-lead, estimate: 8d,
     after: [dvt-build, diagnostics], servers: 16, actual_start: 2026-08-26, actual_finish: 2026-09-07}
  - {id: runtime, name: Runtime and framework integration, axis: system-software, phase: dvt, owner: sw-lead,
     estimate: 15d, after: [driver, first-model], servers: 2, tags: [enablement], actual_start: 2026-07-30,
     actual_finish: 2026-08-18}
  - {id: image, name: Production image, axis: system-software, phase: dvt, owner: sw-lead, estimate: 8d,
     after: [runtime, fw-signing], servers: 2, tags: [enablement], actual_start: 2026-09-17,
     actual_finish: 2026-09-29}
  - {id: diagnostics, name: Diagnostics and health checks, axis: tooling, phase: dvt, owner: tooling-lead,
     estimate: 20d, after: [driver, a0-bringup], servers: 2, tags: [tooling], actual_start: 2026-07-29,
     actual_finish: 2026-08-25}
  - {id: debugger, name: Debugger and profiler, axis: tooling, phase: dvt, owner: tooling-lead,
     estimate: 20d, after: [runtime], servers: 2, tags: [tooling], actual_start: 2026-08-19,
     actual_finish: 2026-09-11}
  - {id: provisioning, name: "Provisioning, drain and repair flows", axis: fleet, phase: dvt,
     owner: fleet-lead, estimate: 20d, after: [dvt-build, diagnostics], servers: 4, tags: [enablement],
     actual_start: 2026-08-26, actual_finish: 2026-09-22}
  - {id: serving, name: Serving tier and scheduler support, axis: infrastructure, phase: dvt,
     owner: platform-lead, estimate: 20d, after: [runtime, dvt-build], servers: 4, tags: [enablement],
     actual_start: 2026-08-20, actual_finish: 2026-09-16}
  - {id: ads-shadow, name: Mirror ads traffic to the serving tier, axis: infrastructure, phase: dvt,
     owner: platform-lead, estimate: 10d, after: [ads-perf, serving], servers: 8, actual_start: 2026-09-17,
     actual_finish: 2026-09-30}
  - {id: feed-shadow, name: Mirror feed traffic to the serving tier, axis: infrastructure, phase: dvt,
     owner: platform-lead, estimate: 10d, after: [feed-perf, serving], servers: 8, actual_start: 2026-09-17,
     actual_finish: 2026-09-30}
  - {id: ads-perf, name: Ads inference performance on A0, axis: workloads, phase: dvt, group: ads,
     owner: ads-lead, estimate: 8d, after: [runtime], servers: 2, tags: [performance],
     actual_start: 2026-08-19, actual_finish: 2026-08-31}
  - {id: feed-perf, name: Feed inference performance on A0, axis: workloads, phase: dvt, group: feed,
     owner: feed-lead, estimate: 8d, after: [runtime], servers: 2, tags: [performance],
     actual_start: 2026-08-19, actual_finish: 2026-08-27}
  # PVT
  - {id: b0-fab, name: B0 fabrication and packaging, axis: silicon, phase: pvt, owner: silicon-lead,
     estimate: 70ed, after: [b0-tapeout], actual_start: 2026-09-15, actual_finish: 2026-11-24}
  - {id: b0-parts, name: Production parts available, kind: milestone, axis: silicon, phase: pvt,
     owner: silicon-lead, after: [b0-fab], actual_finish: 2026-11-24}
  - {id: b0-check, name: Confirm the B0 fixes, axis: silicon, phase: pvt, owner: silicon-lead, estimate: 3d,
     after: [b0-parts], servers: 2, actual_start: 2026-11-25, actual_finish: 2026-11-27}
  - {id: chassis, name: "PVT chassis built ahead, awaiting modules", axis: hardware, phase: pvt,
     owner: hw-lead, estimate: 25d, after: [thermal, "gate:dvt"], actual_start: 2026-10-05,
     actual_finish: 2026-11-11}
  - {id: pvt-build, name: "Fit B0 modules: 32 nodes", axis: hardware, phase: pvt, owner: hw-lead,
     estimate: 5d, after: [b0-parts, chassis], actual_start: 2026-11-25, actual_finish: 2026-11-30}
  - {id: pvt-burn-in, name: Burn-in of the PVT nodes, axis: hardware, phase: pvt, owner: hw-lead,
     estimate: 3d, after: [pvt-provision], servers: 32, actual_start: 2026-12-03, actual_finish: 2026-12-07}
  - {id: fw-ga, name: Production firmware release, axis: firmware, phase: pvt, owner: firmware-lead,
     estimate: 2d, after: [b0-check, fw-signing], actual_start: 2026-11-30, actual_finish: 2026-12-01}
  - {id: pvt-provision, name: Provision the PVT nodes, axis: fleet, phase: pvt, owner: fleet-lead,
     estimate: 1d, after: [pvt-build, fw-ga, image, provisioning], actual_start: 2026-12-02,
     actual_finish: 2026-12-02}
  - {id: ads-pvt, name: Ads serves on its production stack, axis: workloads, phase: pvt, group: ads,
     owner: ads-lead, estimate: 7d, after: [pvt-burn-in], servers: 16, actual_start: 2026-12-08,
     actual_finish: 2026-12-17}
  - {id: feed-pvt, name: Feed serves on its production stack, axis: workloads, phase: pvt, group: feed,
     owner: feed-lead, estimate: 7d, after: [pvt-burn-in], servers: 16, actual_start: 2026-12-08,
     actual_finish: 2026-12-16}
  # MP
  - {id: ramp, name: Ramp to the volume build rate, axis: hardware, phase: mp, owner: hw-lead, estimate: 20d,
     after: ["gate:pvt"]}
  - {id: racks, name: Racks for the first region, kind: delivery, axis: fleet, phase: mp, owner: fleet-lead,
     supplier: odm, quantity: 40, promised: 2027-01-04}
  - {id: first-region, name: First region in service, axis: fleet, phase: mp, owner: fleet-lead,
     estimate: 15d, after: [ramp SS+10d, racks]}
