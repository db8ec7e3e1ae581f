# An invented GPU training platform in mid-DVT. Burn-in has failed on three nodes, one group has vetoed, and
# three bugs block the gate.
format: 1
id: kestrel
name: Kestrel GPU training platform
sample: true
start: 2026-03-16
updates: weekly
calendar: {country: US}
supplier_ga: 2027-01-11
exited: {concept: 2026-04-02, hack: 2026-05-13, por: 2026-06-22, evt: 2026-09-15}
tpms: [tpm]
viewers: [leadership]
suppliers: [cable-supplier, cooling-supplier, gpu-supplier, odm]
axes:
  - {id: hardware, owners: [hw-lead, thermal-lead]}
  - {id: system-software, owners: [sw-lead, firmware-lead]}
  - {id: tooling, owners: [tooling-lead]}
  - {id: fleet, owners: [fleet-lead]}
  - {id: infrastructure, owners: [platform-lead, network-lead, dc-lead]}
  - {id: workloads, owners: [perf-lead]}
product_groups:
  - {id: ads, name: Ads, signers: [ads-lead], workloads: [ranking], stack: ads-prod, review: 3d}
  - {id: feed, name: Feed, signers: [feed-lead], workloads: [recommendation], stack: feed-prod, review: 3d}
  - {id: genai, name: GenAI team, signers: [genai-lead], workloads: [pretraining], stack: genai-prod, review: 5d}
  - {id: video, name: Video, signers: [video-lead], workloads: [understanding], stack: video-prod, review: 3d}
  - {id: speech, name: Speech, signers: [speech-lead], workloads: [recognition], stack: speech-prod, review: 2d}
build: {hardware: DVT1, firmware: "0.8"}
builds:
  - {from: 2026-12-09, components: {firmware: "0.9"}}
nodes: "k[01-64]"
servers:
  - {from: 2026-03-16, count: 8}
  - {from: 2026-10-19, count: 16}
  - {from: 2026-11-09, count: 64}
  - {from: 2027-03-29, count: 320}

# The bars are examples.
criteria:
  - {id: xid-clean, name: No Xid errors after burn-in, axis: hardware, phase: dvt, after: [burn-in],
     owner: hw-lead, rework: 10d, rerun: 2d, rule: {kind: all_pass, check: xid errors, max_age: 14d}}
  - {id: diagnostics, name: GPU diagnostics pass on every node, axis: hardware, phase: dvt, after: [burn-in],
     rework: 5d, rerun: 1d, rule: {kind: all_pass, check: check dcgmi diag, max_age: 14d}}
  - {id: temperature, name: GPUs stay under 83 C at full load, axis: hardware, phase: dvt, after: [fan-tables],
     owner: thermal-lead, rework: 10d, rerun: 1d,
     rule: {kind: threshold, metric: DCGM_FI_DEV_GPU_TEMP, at_most: 83, unit: C, per: node}}
  - {id: shock-vibe, name: Shock and vibration report accepted, axis: hardware, phase: dvt, after: [shock-vibe],
     depends_on: [hardware], rework: 15d, rerun: 1d, rule: {kind: attested, by: [hw-lead]}}
  - {id: job-success, name: Validation jobs complete, axis: system-software, phase: dvt, after: [driver-beta],
     depends_on: [hardware], rework: 5d, rerun: 3d,
     rule: {kind: job_success, at_least: 95%, min_runs: 50, window: 30d}}
  - {id: slow-gpus, name: No GPU lags the fleet, axis: tooling, phase: dvt, after: [straggler], rework: 3d,
     rerun: 1d, rule: {kind: outliers, metric: gemm-flops/bf16_tc_flops, within: 5%}}
  - {id: provisioning, name: Provisioning suite passes, axis: fleet, phase: dvt, after: [drain-flow],
     depends_on: [hardware], rework: 5d, rerun: 1d, rule: {kind: all_pass, check: junit provisioning, per: run}}
  - {id: links, name: Fabric links are up on every node, axis: infrastructure, phase: dvt, after: [fabric-up],
     owner: network-lead, rework: 3d, rerun: 1d, rule: {kind: all_pass, check: check iblink, max_age: 14d}}
  - {id: all-reduce, name: All-reduce bandwidth on 64 GPUs, axis: infrastructure, phase: dvt, after: [nccl-tune],
     owner: network-lead, rework: 8d, rerun: 1d,
     rule: {kind: threshold, metric: nccl_busbw_largest, at_least: 360, unit: GB/s, labels: {ranks: 64}}}
  - {id: ads-dvt, name: Ads ranking throughput, axis: workloads, phase: dvt, group: ads, after: [ads-perf],
     rework: 10d, rerun: 2d, rule: {kind: threshold, metric: examples_per_s_per_gpu, at_least: 9000}}
  - {id: feed-dvt, name: Feed throughput, axis: workloads, phase: dvt, group: feed, after: [feed-perf],
     rework: 10d, rerun: 2d, rule: {kind: threshold, metric: examples_per_s_per_gpu, at_least: 6000}}
  - {id: genai-dvt, name: Pre-training throughput, axis: workloads, phase: dvt, group: genai, after: [llm-perf],
     rework: 10d, rerun: 2d, rule: {kind: threshold, metric: tokens_per_s_per_gpu, at_least: 1600}}
  - {id: video-dvt, name: Video throughput, axis: workloads, phase: dvt, group: video, after: [video-perf],
     rework: 10d, rerun: 2d, rule: {kind: threshold, metric: clips_per_s_per_gpu, at_least: 42, unit: clips/s}}
  - {id: speech-dvt, name: Speech throughput, axis: workloads, phase: dvt, group: speech, after: [speech-quality],
     rework: 5d, rerun: 2d, rule: {kind: threshold, metric: audio_hours_per_gpu_hour, at_least: 310}}
  - {id: dvt-bugs, name: The P0 and P1 bug bar, axis: hardware, phase: dvt, owner: hw-lead, depends_on: [],
     rework: 5d, rerun: 0d, rule: {kind: open_bugs, severity: [P0, P1], max_age: 14d}}
  - {id: pvt-xid, name: No Xid errors in the PVT cluster, axis: hardware, phase: pvt, after: [pvt-burn-in],
     nodes: "p[001-256]", tolerance: 1%, rework: 5d, rerun: 1d, rule: {kind: all_pass, check: xid errors, max_age: 7d}}
  - {id: pvt-image, name: Production image released, axis: system-software, phase: pvt, after: [golden-image],
     rework: 5d, rerun: 1d, rule: {kind: attested}}
  - {id: pvt-alerts, name: On-call rotation owns the alerts, axis: tooling, phase: pvt, after: [alerts-live],
     rework: 3d, rerun: 1d, rule: {kind: attested}}
  - {id: pvt-availability, name: Nodes are available, axis: fleet, phase: pvt, after: [repair-drill],
     nodes: "p[001-256]", rework: 10d, rerun: 5d, rule: {kind: availability, at_least: 97%, window: 7d}}
  - {id: pvt-all-reduce, name: "All-reduce bandwidth on 1,024 GPUs", axis: infrastructure, phase: pvt,
     after: [pvt-allreduce], rework: 8d, rerun: 1d,
     rule: {kind: threshold, metric: nccl_busbw_largest, at_least: 330, unit: GB/s, min_gpus: 1024}}
  - {id: ads-pvt, name: Ads in production form, axis: workloads, phase: pvt, group: ads, after: [ads-pvt], rework: 10d,
     rerun: 3d, rule: {kind: threshold, metric: examples_per_s_per_gpu, at_least: 9000, min_gpus: 256}}
  - {id: feed-pvt, name: Feed in production form, axis: workloads, phase: pvt, group: feed, after: [feed-pvt], rework: 10d,
     rerun: 3d, rule: {kind: threshold, metric: examples_per_s_per_gpu, at_least: 6000, min_gpus: 256}}
  - {id: genai-pvt, name: Pre-training in production form, axis: workloads, phase: pvt, group: genai, after: [llm-pvt],
     rework: 10d, rerun: 3d, rule: {kind: threshold, metric: tokens_per_s_per_gpu, at_least: 1550, min_gpus: 1024}}
  - {id: video-pvt, name: Video in production form, axis: workloads, phase: pvt, group: video, after: [video-pvt],
     rework: 10d, rerun: 3d, rule: {kind: threshold, metric: clips_per_s_per_gpu, at_least: 42, min_gpus: 128}}
  - {id: speech-pvt, name: Speech in production form, axis: workloads, phase: pvt, group: speech, after: [speech-pvt],
     rework: 5d, rerun: 3d, rule: {kind: threshold, metric: audio_hours_per_gpu_hour, at_least: 310, min_gpus: 64}}

risks:
  - {id: respin, name: The Xid 79 fix needs a baseboard respin, probability: 25%, impact: 15d, task: pvt-release,
     owner: hw-lead, mitigation: Try the new retimer settings on the failing nodes first, retire_by: 2027-01-08}
  - {id: fp8-kernel, name: The FP8 fix needs a new library release, probability: 35%, impact: 10d, task: llm-numerics,
     owner: genai-lead, mitigation: Keep the last layers in BF16 meanwhile, retire_by: 2027-01-06}
  - {id: line-yield, name: Low yield on the new production line, probability: 30%, impact: 8d, task: pvt-build,
     owner: hw-lead, mitigation: Run eight DVT trays through the line first, retire_by: 2027-02-26}
  - {id: hall-permit, name: The hall's power permit comes late, probability: 15%, impact: 20d, task: hall-ready,
     owner: dc-lead, mitigation: Book the inspection now, retire_by: 2027-01-29}
  - {id: leaks, name: Quick-disconnects leak after cycling, probability: 20%, impact: 10d, task: leak-test,
     owner: thermal-lead, state: retired}

tasks:
  # CONCEPT
  - {id: roadmap, name: Supplier roadmap review, axis: hardware, phase: concept, owner: hw-lead,
     estimate: 5d, actual_start: 2026-03-16, actual_finish: 2026-03-20}
  - {id: tco, name: Performance per watt and TCO model, axis: hardware, phase: concept, owner: hw-lead,
     estimate: 8d, after: [roadmap], actual_start: 2026-03-23, actual_finish: 2026-04-02}
  - {id: risk-list, name: First risk register and supplier audit, axis: hardware, phase: concept,
     owner: hw-lead, estimate: 4d, after: [roadmap], actual_start: 2026-03-23, actual_finish: 2026-03-27}
  - {id: demand, name: Product group demand forecast, axis: workloads, phase: concept, owner: perf-lead,
     estimate: 8d, actual_start: 2026-03-16, actual_finish: 2026-03-25}
  - {id: envelope, name: Power and cooling envelope study, axis: infrastructure, phase: concept,
     owner: dc-lead, estimate: 6d, after: [roadmap], actual_start: 2026-03-23, actual_finish: 2026-03-30}
  # HACK
  - {id: eval-boards, name: Evaluation boards on the bench, axis: hardware, phase: hack, owner: hw-lead,
     estimate: 10d, after: ["gate:concept"], actual_start: 2026-04-03, actual_finish: 2026-04-16}
  - {id: eval-boot, name: Boot the fleet OS on an evaluation board, axis: system-software, phase: hack,
     owner: sw-lead, estimate: 5d, after: [eval-boards], actual_start: 2026-04-17, actual_finish: 2026-04-23}
  - {id: eval-models, name: Run two production models on evaluation boards, axis: workloads, phase: hack,
     owner: perf-lead, estimate: 10d, after: [eval-boot], actual_start: 2026-04-24,
     actual_finish: 2026-05-07}
  - {id: projection, name: Project performance at cluster scale, axis: workloads, phase: hack,
     owner: perf-lead, estimate: 5d, after: [eval-models], actual_start: 2026-05-08,
     actual_finish: 2026-05-13}
  # POR
  - {id: arch-spec, name: System architecture specification, axis: hardware, phase: por, owner: hw-lead,
     estimate: 10d, after: ["gate:hack"], actual_start: 2026-05-14, actual_finish: 2026-05-27}
  - {id: odm-award, name: Award the ODM contract, axis: hardware, phase: por, owner: hw-lead, estimate: 10d,
     after: [arch-spec SS+5d], actual_start: 2026-05-21, actual_finish: 2026-06-03}
  - {id: schematics, name: Baseboard and tray schematics, axis: hardware, phase: por, owner: hw-lead,
     estimate: 15d, after: [arch-spec], actual_start: 2026-05-28, actual_finish: 2026-06-17}
  - {id: bom, name: Bill of materials and second sources, axis: hardware, phase: por, owner: hw-lead,
     estimate: 10d, after: [schematics SS+5d], actual_start: 2026-06-04, actual_finish: 2026-06-15}
  - {id: test-plan, name: Validation test plan, axis: hardware, phase: por, owner: hw-lead, estimate: 8d,
     after: [arch-spec], actual_start: 2026-05-28, actual_finish: 2026-06-09}
  - {id: fabric-design, name: Back-end fabric topology and oversubscription, axis: infrastructure,
     phase: por, owner: network-lead, estimate: 12d, after: [arch-spec], actual_start: 2026-05-28,
     actual_finish: 2026-06-12}
  - {id: rack-spec, name: Rack power and liquid cooling specification, axis: infrastructure, phase: por,
     owner: dc-lead, estimate: 10d, after: [arch-spec, envelope], actual_start: 2026-05-28,
     actual_finish: 2026-06-10}
  - {id: pass-bars, name: Agree each group's workloads and pass bars, axis: workloads, phase: por,
     owner: perf-lead, estimate: 10d, after: [projection, demand], actual_start: 2026-05-14,
     actual_finish: 2026-05-29}
  - {id: service-reqs, name: Serviceability requirements, axis: fleet, phase: por, owner: fleet-lead,
     estimate: 5d, after: [arch-spec], actual_start: 2026-05-28, actual_finish: 2026-06-04}
  # EVT
  - {id: layout, name: Board layout and signal integrity simulation, axis: hardware, phase: evt,
     owner: hw-lead, estimate: 15d, after: [schematics, "gate:por"], actual_start: 2026-06-23,
     actual_finish: 2026-07-13}
  - {id: evt-build, name: "EVT build: 8 nodes", axis: hardware, phase: evt, owner: hw-lead, estimate: 20d,
     after: [layout, odm-award], actual_start: 2026-07-14, actual_finish: 2026-08-10}
  - {id: power-on, name: First power-on and rail sequencing, axis: hardware, phase: evt, owner: hw-lead,
     estimate: 4d, after: [evt-build], servers: 2, actual_start: 2026-08-11, actual_finish: 2026-08-14}
  - {id: pcie-train, name: PCIe link training and eye margins, axis: hardware, phase: evt, owner: hw-lead,
     estimate: 8d, after: [power-on], servers: 2, actual_start: 2026-08-17, actual_finish: 2026-08-28}
  - {id: nvlink-up, name: GPU interconnect bring-up, axis: hardware, phase: evt, owner: hw-lead,
     estimate: 8d, after: [power-on], servers: 2, actual_start: 2026-08-17, actual_finish: 2026-08-26}
  - {id: psu-qual, name: Power shelf load and failover tests, axis: hardware, phase: evt, owner: hw-lead,
     estimate: 8d, after: [power-on], servers: 1, actual_start: 2026-08-17, actual_finish: 2026-08-26}
  - {id: mech-fit, name: Tray and rack fit check, axis: hardware, phase: evt, owner: hw-lead, estimate: 3d,
     after: [evt-build], actual_start: 2026-08-11, actual_finish: 2026-08-13}
  - {id: evt-fixes, name: Schematic and layout fixes for DVT, axis: hardware, phase: evt, owner: hw-lead,
     estimate: 12d, after: [pcie-train, nvlink-up, evt-thermal], actual_start: 2026-08-31,
     actual_finish: 2026-09-15}
  - {id: cold-plate, name: Cold plate and manifold design, axis: hardware, phase: evt, owner: thermal-lead,
     estimate: 20d, after: [rack-spec], actual_start: 2026-06-11, actual_finish: 2026-07-08}
  - {id: evt-thermal, name: First thermal survey at full power, axis: hardware, phase: evt,
     owner: thermal-lead, estimate: 6d, after: [power-on, cold-plate], servers: 2, actual_start: 2026-08-17,
     actual_finish: 2026-08-24}
  - {id: bmc-port, name: Port the BMC firmware, axis: system-software, phase: evt, owner: firmware-lead,
     estimate: 25d, after: [schematics], tags: [enablement], actual_start: 2026-06-18,
     actual_finish: 2026-07-22}
  - {id: bios-port, name: Port the BIOS, axis: system-software, phase: evt, owner: firmware-lead,
     estimate: 20d, after: [schematics], tags: [enablement], actual_start: 2026-06-18,
     actual_finish: 2026-07-23}
  - {id: first-boot, name: Network boot of the fleet OS, axis: system-software, phase: evt, owner: sw-lead,
     estimate: 5d, after: [power-on, bmc-port, bios-port], servers: 1, tags: [enablement],
     actual_start: 2026-08-17, actual_finish: 2026-08-20}
  - {id: driver-alpha, name: Alpha GPU driver on the fleet kernel, axis: system-software, phase: evt,
     owner: sw-lead, estimate: 8d, after: [first-boot], servers: 1, tags: [enablement],
     actual_start: 2026-08-21, actual_finish: 2026-09-01}
  - {id: sensor-map, name: Sensor map and BMC telemetry, axis: tooling, phase: evt, owner: tooling-lead,
     estimate: 8d, after: [first-boot], servers: 1, tags: [tooling], actual_start: 2026-08-21,
     actual_finish: 2026-09-01}
  - {id: skunkworks, name: First production model on an EVT node, axis: workloads, phase: evt,
     owner: perf-lead, estimate: 3d, after: [driver-alpha], servers: 1, actual_start: 2026-09-02,
     actual_finish: 2026-09-04}
  - {id: switch-order, name: Order switches and optics, axis: infrastructure, phase: evt,
     owner: network-lead, estimate: 40d, after: [fabric-design], actual_start: 2026-06-15,
     actual_finish: 2026-07-30}
  # DVT
  - {id: dvt-build, name: "DVT build: 64 nodes", axis: hardware, phase: dvt, owner: hw-lead, estimate: 20d,
     after: [evt-fixes], actual_start: 2026-09-16, actual_finish: 2026-10-13}
  - {id: dvt-first, name: First 16 DVT nodes racked, axis: hardware, phase: dvt, owner: hw-lead,
     estimate: 4d, after: [dvt-build, lab-power], actual_start: 2026-10-14, actual_finish: 2026-10-19}
  - {id: dvt-rest, name: Remaining 48 DVT nodes racked, axis: hardware, phase: dvt, owner: hw-lead,
     estimate: 8d, after: [dvt-first +5d], actual_start: 2026-10-27, actual_finish: 2026-11-09}
  - {id: si-margin, name: PCIe and retimer margining across corners, axis: hardware, phase: dvt,
     owner: hw-lead, estimate: 10d, after: [dvt-first], servers: 4, actual_start: 2026-10-20,
     actual_finish: 2026-11-02}
  - {id: hbm-stress, name: HBM stress and ECC characterisation, axis: hardware, phase: dvt, owner: hw-lead,
     estimate: 8d, after: [dvt-first], servers: 4, actual_start: 2026-10-20, actual_finish: 2026-10-30}
  - {id: power-cycle, name: "AC and DC power cycling: 500 cycles", axis: hardware, phase: dvt,
     owner: hw-lead, estimate: 10d, after: [si-margin], servers: 4, actual_start: 2026-11-03,
     actual_finish: 2026-11-19}
  - {id: power-swing, name: Synchronised power swing test, axis: hardware, phase: dvt, owner: hw-lead,
     estimate: 5d, after: [dvt-rest, driver-beta], servers: 16, actual_start: 2026-11-10,
     actual_finish: 2026-11-13}
  - {id: cable-qual, name: Qualify copper cables and second-source optics, axis: hardware, phase: dvt,
     owner: hw-lead, estimate: 12d, after: [fabric-up], servers: 4, actual_start: 2026-11-12,
     actual_finish: 2026-12-01}
  - {id: factory-test, name: Factory test coverage review, axis: hardware, phase: dvt, owner: hw-lead,
     estimate: 8d, after: [diag-suite, burn-in, fixtures], actual_start: 2026-12-17, remaining: 8d}
  - {id: burn-in, name: Burn-in on every node, axis: hardware, phase: dvt, owner: hw-lead, estimate: 10d,
     after: [fan-tables, diag-suite, driver-beta], servers: 32, actual_start: 2026-12-02,
     actual_finish: 2026-12-16}
  - {id: shock-vibe, name: Shock and vibration, axis: hardware, phase: dvt, owner: hw-lead, estimate: 12d,
     after: [dvt-rest], servers: 2, actual_start: 2026-11-10, actual_finish: 2026-11-25}
  - {id: emc, name: EMC and safety pre-scan, axis: hardware, phase: dvt, owner: hw-lead, estimate: 10d,
     after: [shock-vibe], servers: 2, actual_start: 2026-11-26, actual_finish: 2026-12-09}
  - {id: power-cables, name: Revised GPU power cables, kind: delivery, axis: hardware, phase: dvt, owner: hw-lead,
     supplier: cable-supplier, quantity: 256, promised: 2026-12-16}
  - {id: fixtures, name: Factory test fixtures, kind: delivery, axis: hardware, phase: dvt, owner: hw-lead,
     supplier: odm, quantity: 4, promised: 2026-12-04}
  - {id: reliability, name: Reliability demonstration run, axis: hardware, phase: dvt, owner: hw-lead,
     estimate: 15d, after: ["criterion:xid-clean", power-cables], servers: 32, range: [13d, 25d]}
  - {id: pvt-release, name: Release the design for the PVT build, axis: hardware, phase: dvt, owner: hw-lead,
     estimate: 3d, after: [reliability, emc, power-cycle, leak-test, thermal-map]}
  - {id: pvt-tapeout, name: PVT board tape-out, kind: tapeout, axis: hardware, phase: dvt, owner: hw-lead,
     after: [{task: pvt-release, why: The released design is what is taped out}]}
  - {id: thermal-map, name: Thermal map at worst-case coolant temperature, axis: hardware, phase: dvt,
     owner: thermal-lead, estimate: 10d, after: [dvt-rest], servers: 8, actual_start: 2026-11-10,
     actual_finish: 2026-11-23}
  - {id: leak-test, name: Leak detection and quick-disconnect cycling, axis: hardware, phase: dvt,
     owner: thermal-lead, estimate: 8d, after: [thermal-map], servers: 2, actual_start: 2026-11-24,
     actual_finish: 2026-12-03}
  - {id: acoustics, name: Acoustic and airflow limits, axis: hardware, phase: dvt, owner: thermal-lead,
     estimate: 4d, after: [fan-tables], servers: 2, actual_start: 2026-12-02, actual_finish: 2026-12-07}
  - {id: fan-tables, name: Tune pump and fan tables, axis: hardware, phase: dvt, owner: thermal-lead,
     estimate: 6d, after: [thermal-map], servers: 4, actual_start: 2026-11-24, actual_finish: 2026-12-01}
  - {id: bmc-beta, name: BMC beta with power capping, axis: system-software, phase: dvt,
     owner: firmware-lead, estimate: 15d, after: [sensor-map], servers: 1, tags: [enablement],
     actual_start: 2026-09-02, actual_finish: 2026-09-22}
  - {id: bios-beta, name: BIOS beta with error reporting, axis: system-software, phase: dvt,
     owner: firmware-lead, estimate: 15d, after: [first-boot], servers: 1, tags: [enablement],
     actual_start: 2026-08-21, actual_finish: 2026-09-10}
  - {id: nic-firmware, name: Qualify the NIC firmware, axis: system-software, phase: dvt,
     owner: firmware-lead, estimate: 10d, after: [dvt-first], servers: 4, tags: [enablement],
     actual_start: 2026-10-20, actual_finish: 2026-11-02}
  - {id: secure-boot, name: Secure boot and firmware attestation, axis: system-software, phase: dvt,
     owner: firmware-lead, estimate: 15d, after: [bios-beta, dvt-first], servers: 2, tags: [enablement],
     actual_start: 2026-10-20, actual_finish: 2026-11-09}
  - {id: fw-update, name: Out-of-band firmware update and rollback, axis: system-software, phase: dvt,
     owner: firmware-lead, estimate: 12d, after: [bmc-beta, secure-boot], servers: 4, tags: [enablement],
     actual_start: 2026-11-10, actual_finish: 2026-11-23}
  - {id: ras, name: "Error injection: memory, PCIe and GPU recovery", axis: system-software, phase: dvt,
     owner: firmware-lead, estimate: 12d, after: [bios-beta, kernel-qual], servers: 2, tags: [enablement],
     actual_start: 2026-11-05, actual_finish: 2026-11-20}
  - {id: fw-rc, name: Firmware release candidate, axis: system-software, phase: dvt, owner: firmware-lead,
     estimate: 5d, after: [fw-update, fan-tables, nic-firmware], actual_start: 2026-12-02,
     actual_finish: 2026-12-08}
  - {id: kernel-qual, name: Qualify the production kernel, axis: system-software, phase: dvt, owner: sw-lead,
     estimate: 12d, after: [dvt-first], servers: 2, tags: [enablement], actual_start: 2026-10-20,
     actual_finish: 2026-11-04}
  - {id: driver-beta, name: Beta GPU driver and fabric manager, axis: system-software, phase: dvt,
     owner: sw-lead, estimate: 10d, after: [driver-alpha, kernel-qual SS+4d], servers: 2, tags: [enablement],
     actual_start: 2026-10-26, actual_finish: 2026-11-06}
  - {id: nccl-tune, name: Tune NCCL for the new topology, axis: system-software, phase: dvt, owner: sw-lead,
     estimate: 12d, after: [driver-beta, fabric-up], servers: 16, tags: [enablement],
     actual_start: 2026-11-12, actual_finish: 2026-11-27}
  - {id: math-libs, name: Qualify the math and attention libraries, axis: system-software, phase: dvt,
     owner: sw-lead, estimate: 10d, after: [driver-beta], servers: 2, tags: [enablement],
     actual_start: 2026-11-09, actual_finish: 2026-11-20}
  - {id: container-image, name: Production container image, axis: system-software, phase: dvt,
     owner: sw-lead, estimate: 5d, after: [math-libs], servers: 1, tags: [enablement],
     actual_start: 2026-11-23, actual_finish: 2026-11-30}
  - {id: reboot-loop, name: "Reboot loop: 200 clean boots a node", axis: system-software, phase: dvt,
     owner: sw-lead, estimate: 6d, after: [fw-rc], servers: 8, actual_start: 2026-12-09,
     actual_finish: 2026-12-17}
  - {id: driver-rc, name: Driver release candidate, axis: system-software, phase: dvt, owner: sw-lead,
     estimate: 8d, after: [nccl-tune, container-image], servers: 2, tags: [enablement],
     actual_start: 2026-12-01, actual_finish: 2026-12-10}
  - {id: security-review, name: Platform security review, axis: system-software, phase: dvt, owner: sw-lead,
     estimate: 15d, after: [secure-boot, container-image], actual_start: 2026-12-01, remaining: 6d}
  - {id: diag-suite, name: Port the GPU diagnostics suite, axis: tooling, phase: dvt, owner: tooling-lead,
     estimate: 12d, after: [driver-alpha, dvt-first], servers: 2, tags: [tooling], actual_start: 2026-10-20,
     actual_finish: 2026-11-10}
  - {id: health-checks, name: Prolog and epilog health checks, axis: tooling, phase: dvt,
     owner: tooling-lead, estimate: 10d, after: [diag-suite], servers: 2, tags: [tooling],
     actual_start: 2026-11-11, actual_finish: 2026-11-27}
  - {id: gpu-telemetry, name: GPU telemetry into the fleet dashboards, axis: tooling, phase: dvt,
     owner: tooling-lead, estimate: 8d, after: [driver-beta, sensor-map], servers: 1, tags: [tooling],
     actual_start: 2026-11-09, actual_finish: 2026-11-17}
  - {id: xid-triage, name: Map Xid codes to repair actions, axis: tooling, phase: dvt, owner: tooling-lead,
     estimate: 8d, after: [health-checks], tags: [tooling], actual_start: 2026-11-30,
     actual_finish: 2026-12-11}
  - {id: straggler, name: Slow-GPU detector, axis: tooling, phase: dvt, owner: tooling-lead, estimate: 12d,
     after: [gpu-telemetry, health-checks], servers: 4, tags: [tooling], actual_start: 2026-11-30,
     actual_finish: 2026-12-15}
  - {id: flap-monitor, name: Link flap monitor, axis: tooling, phase: dvt, owner: tooling-lead, estimate: 6d,
     after: [fabric-up, gpu-telemetry], tags: [tooling], actual_start: 2026-11-18, actual_finish: 2026-11-25}
  - {id: crash-dumps, name: Crash dump and flight recorder collection, axis: tooling, phase: dvt,
     owner: tooling-lead, estimate: 10d, after: [xid-triage], servers: 2, tags: [tooling],
     actual_start: 2026-12-14, remaining: 5d}
  - {id: profiler, name: Profiler support for the new GPU, axis: tooling, phase: dvt, owner: tooling-lead,
     estimate: 10d, after: [math-libs], servers: 1, tags: [tooling], actual_start: 2026-11-23,
     actual_finish: 2026-12-09}
  - {id: sdc-screen, name: Silent data corruption screen, axis: tooling, phase: dvt, owner: tooling-lead,
     estimate: 15d, after: [diag-suite, math-libs], servers: 8, tags: [tooling], priority: 300,
     actual_start: 2026-11-23, actual_finish: 2026-12-11}
  - {id: runbooks, name: On-call runbooks, axis: tooling, phase: dvt, owner: tooling-lead, estimate: 8d,
     after: [fault-injection], tags: [tooling]}
  - {id: fault-injection, name: Inject faults and confirm that each is caught, axis: tooling, phase: dvt,
     owner: tooling-lead, estimate: 8d, after: [crash-dumps, straggler, flap-monitor], servers: 4,
     tags: [tooling]}
  - {id: asset-model, name: Asset and part model in the inventory, axis: fleet, phase: dvt,
     owner: fleet-lead, estimate: 8d, after: [evt-fixes], actual_start: 2026-09-16,
     actual_finish: 2026-09-28}
  - {id: provisioning, name: Unattended provisioning flow, axis: fleet, phase: dvt, owner: fleet-lead,
     estimate: 15d, after: [asset-model, dvt-first], servers: 2, tags: [enablement],
     actual_start: 2026-10-20, actual_finish: 2026-11-09}
  - {id: drain-flow, name: Automatic drain on a failed check, axis: fleet, phase: dvt, owner: fleet-lead,
     estimate: 8d, after: [health-checks, provisioning], servers: 2, tags: [tooling],
     actual_start: 2026-11-30, actual_finish: 2026-12-10}
  - {id: repair-guide, name: Repair guide and tray swap trials, axis: fleet, phase: dvt, owner: fleet-lead,
     estimate: 10d, after: [service-reqs, dvt-rest], servers: 2, actual_start: 2026-11-10,
     actual_finish: 2026-11-23}
  - {id: rma-flow, name: RMA flow with the supplier, axis: fleet, phase: dvt, owner: fleet-lead,
     estimate: 12d, after: [repair-guide, xid-triage], actual_start: 2026-12-14, remaining: 7d}
  - {id: spares-model, name: Spares model from DVT failure rates, axis: fleet, phase: dvt, owner: fleet-lead,
     estimate: 5d, after: [burn-in], actual_start: 2026-12-17, remaining: 4d}
  - {id: return-flow, name: Automatic return to service after repair, axis: fleet, phase: dvt,
     owner: fleet-lead, estimate: 10d, after: [drain-flow, repair-guide], servers: 2, tags: [tooling],
     actual_start: 2026-12-11, remaining: 6d}
  - {id: repair-times, name: Time each field repair against its target, axis: fleet, phase: dvt,
     owner: fleet-lead, estimate: 6d, after: [return-flow, rma-flow], servers: 2}
  - {id: fw-rollout, name: Staged firmware rollout across the lab, axis: fleet, phase: dvt,
     owner: fleet-lead, estimate: 5d, after: [fw-rc, return-flow], servers: 8}
  - {id: lab-power, name: Lab power and coolant loop, axis: infrastructure, phase: dvt, owner: dc-lead,
     estimate: 30d, after: [rack-spec, "gate:por"], actual_start: 2026-06-23, actual_finish: 2026-08-03}
  - {id: hall-design, name: Production hall design review, axis: infrastructure, phase: dvt, owner: dc-lead,
     estimate: 15d, after: [evt-thermal], actual_start: 2026-08-25, actual_finish: 2026-09-14}
  - {id: fabric-up, name: Cable and bring up the lab fabric, axis: infrastructure, phase: dvt,
     owner: network-lead, estimate: 8d, after: [switch-order, dvt-rest SS+3d], actual_start: 2026-10-30,
     actual_finish: 2026-11-11}
  - {id: congestion, name: Tune congestion control, axis: infrastructure, phase: dvt, owner: network-lead,
     estimate: 12d, after: [fabric-up, nic-firmware], servers: 16, tags: [enablement],
     actual_start: 2026-11-12, actual_finish: 2026-11-27}
  - {id: optics-soak, name: Optics soak and link flap survey, axis: infrastructure, phase: dvt,
     owner: network-lead, estimate: 14ed, after: [fabric-up], actual_start: 2026-11-11,
     actual_finish: 2026-11-25}
  - {id: allreduce, name: All-reduce at 512 GPUs, axis: infrastructure, phase: dvt, owner: network-lead,
     estimate: 3d, after: [nccl-tune, congestion], servers: 32, tags: [performance],
     actual_start: 2026-11-30, actual_finish: 2026-12-02}
  - {id: failover, name: Switch failover under load, axis: infrastructure, phase: dvt, owner: network-lead,
     estimate: 5d, after: [allreduce], servers: 16, actual_start: 2026-12-03, actual_finish: 2026-12-09}
  - {id: scheduler, name: Topology-aware scheduling, axis: infrastructure, phase: dvt, owner: platform-lead,
     estimate: 15d, after: [provisioning], servers: 2, tags: [enablement], actual_start: 2026-11-10,
     actual_finish: 2026-11-30}
  - {id: storage-mount, name: Storage clients and checkpoint bandwidth, axis: infrastructure, phase: dvt,
     owner: platform-lead, estimate: 10d, after: [kernel-qual, fabric-up], servers: 8, tags: [enablement],
     actual_start: 2026-11-12, actual_finish: 2026-11-30}
  - {id: ingestion, name: Data ingestion at the full GPU feed rate, axis: infrastructure, phase: dvt,
     owner: platform-lead, estimate: 12d, after: [storage-mount], servers: 8, tags: [enablement],
     actual_start: 2026-12-01, actual_finish: 2026-12-16}
  - {id: framework, name: Training framework release for the new GPU, axis: infrastructure, phase: dvt,
     owner: platform-lead, estimate: 12d, after: [math-libs], servers: 2, tags: [enablement],
     actual_start: 2026-11-23, actual_finish: 2026-12-08}
  - {id: checkpoint, name: Checkpoint and restart at scale, axis: infrastructure, phase: dvt,
     owner: platform-lead, estimate: 6d, after: [ingestion, framework, scheduler], servers: 16,
     actual_start: 2026-12-17, remaining: 5d}
  - {id: power-smoothing, name: Job-level power smoothing, axis: infrastructure, phase: dvt,
     owner: platform-lead, estimate: 10d, after: [power-swing, framework], servers: 8, tags: [enablement],
     priority: 300, actual_start: 2026-12-09, remaining: 4d}
  - {id: ads-port, name: Port the ads ranking model, axis: workloads, phase: dvt, group: ads,
     owner: ads-lead, estimate: 10d, after: [framework SS+3d], servers: 2, tags: [enablement],
     actual_start: 2026-11-26, actual_finish: 2026-12-09}
  - {id: ads-perf, name: Ads ranking throughput on 64 GPUs, axis: workloads, phase: dvt, group: ads,
     owner: ads-lead, estimate: 5d, after: [ads-port], servers: 8, tags: [performance],
     actual_start: 2026-12-10, actual_finish: 2026-12-16}
  - {id: ads-quality, name: Ads ranking accuracy parity, axis: workloads, phase: dvt, group: ads,
     owner: ads-lead, estimate: 10d, after: [ads-perf], servers: 8, actual_start: 2026-12-17, remaining: 6d}
  - {id: ads-online, name: Ads online training freshness trial, axis: workloads, phase: dvt, group: ads,
     owner: ads-lead, estimate: 8d, after: [ads-quality, ingestion], servers: 8, priority: 300}
  - {id: feed-port, name: Port the feed recommendation model, axis: workloads, phase: dvt, group: feed,
     owner: feed-lead, estimate: 10d, after: [framework SS+3d], servers: 2, tags: [enablement],
     actual_start: 2026-11-26, actual_finish: 2026-12-09}
  - {id: feed-perf, name: Feed throughput on 64 GPUs, axis: workloads, phase: dvt, group: feed,
     owner: feed-lead, estimate: 5d, after: [feed-port], servers: 8, tags: [performance],
     actual_start: 2026-12-10, actual_finish: 2026-12-15}
  - {id: feed-embedding, name: Shard the largest embedding tables, axis: workloads, phase: dvt, group: feed,
     owner: feed-lead, estimate: 10d, after: [feed-perf], servers: 8, actual_start: 2026-12-16,
     remaining: 7d}
  - {id: feed-quality, name: Feed accuracy parity, axis: workloads, phase: dvt, group: feed,
     owner: feed-lead, estimate: 8d, after: [feed-embedding], servers: 8}
  - {id: llm-port, name: Port language model pre-training, axis: workloads, phase: dvt, group: genai,
     owner: genai-lead, estimate: 8d, after: [framework SS+3d], servers: 4, tags: [enablement],
     actual_start: 2026-11-26, actual_finish: 2026-12-08}
  - {id: llm-perf, name: Pre-training throughput on 256 GPUs, axis: workloads, phase: dvt, group: genai,
     owner: genai-lead, estimate: 4d, after: [llm-port], servers: 32, tags: [performance],
     actual_start: 2026-12-09, actual_finish: 2026-12-14}
  - {id: llm-numerics, name: Trace the FP8 loss divergence, axis: workloads, phase: dvt, group: genai,
     owner: genai-lead, estimate: 12d, after: [llm-perf], servers: 8, range: [8d, 25d],
     actual_start: 2026-12-15, remaining: 8d}
  - {id: llm-long, name: Week-long pre-training run, axis: workloads, phase: dvt, group: genai,
     owner: genai-lead, estimate: 7ed, after: [llm-numerics, checkpoint], servers: 32}
  - {id: video-port, name: Port the video understanding model, axis: workloads, phase: dvt, group: video,
     owner: video-lead, estimate: 12d, after: [framework, ingestion SS+5d], servers: 2, tags: [enablement],
     actual_start: 2026-12-09, remaining: 6d}
  - {id: video-perf, name: Video throughput on 32 GPUs, axis: workloads, phase: dvt, group: video,
     owner: video-lead, estimate: 5d, after: [video-port], servers: 4, tags: [performance]}
  - {id: speech-port, name: Port the speech model, axis: workloads, phase: dvt, group: speech,
     owner: speech-lead, estimate: 8d, after: [framework], servers: 1, tags: [enablement],
     actual_start: 2026-12-09, remaining: 1d}
  - {id: speech-perf, name: Speech throughput on 16 GPUs, axis: workloads, phase: dvt, group: speech,
     owner: speech-lead, estimate: 4d, after: [speech-port], servers: 2, tags: [performance]}
  - {id: speech-quality, name: Speech accuracy parity, axis: workloads, phase: dvt, group: speech,
     owner: speech-lead, estimate: 6d, after: [speech-perf], servers: 2, priority: 300}
  # PVT
  - {id: long-lead, name: Long-lead parts for the PVT build, axis: hardware, phase: pvt, owner: hw-lead,
     estimate: 60d, after: [si-margin], actual_start: 2026-11-03, remaining: 28d}
  - {id: gpu-modules, name: GPU modules for the PVT build, kind: delivery, axis: hardware, phase: pvt, owner: hw-lead,
     supplier: gpu-supplier, quantity: 2048, promised: 2027-01-29}
  - {id: cold-plates, name: Cold plates for the PVT build, kind: delivery, axis: hardware, phase: pvt,
     owner: thermal-lead, supplier: cooling-supplier, quantity: 2048, promised: 2027-01-22}
  - {id: line-ready, name: Production line and test fixtures, axis: hardware, phase: pvt, owner: hw-lead,
     estimate: 15d, after: [{task: pvt-tapeout, why: Fixtures are cut to the final board}], range: [12d, 22d]}
  - {id: pvt-build, name: "PVT build: 256 nodes", axis: hardware, phase: pvt, owner: hw-lead, estimate: 20d,
     range: [18d, 32d],
     after: [{task: line-ready, why: The nodes are built on this line}, {task: long-lead, why: The build uses them},
             {task: gpu-modules, why: The build uses them}, {task: cold-plates, why: The build uses them}, "gate:dvt"]}
  - {id: yield-review, name: First-pass yield review, axis: hardware, phase: pvt, owner: hw-lead,
     estimate: 3d, after: [pvt-build]}
  - {id: second-source, name: Qualify the second cold plate supplier, axis: hardware, phase: pvt,
     owner: hw-lead, estimate: 20d, after: [leak-test, thermal-map], actual_start: 2026-12-04, remaining: 9d}
  - {id: certification, name: Regulatory certification, axis: hardware, phase: pvt, owner: hw-lead,
     estimate: 25d, after: [emc, pvt-release], range: [22d, 40d]}
  - {id: pvt-burn-in, name: Burn-in of the PVT cluster, axis: hardware, phase: pvt, owner: hw-lead,
     estimate: 5d, after: [{task: pvt-provision, why: Burn-in runs on provisioned nodes}], servers: 128}
  - {id: ga-driver, name: Adopt the supplier's GA driver, axis: system-software, phase: pvt, owner: sw-lead,
     estimate: 5d, after: [driver-rc, supplier-ga], servers: 4, tags: [validation]}
  - {id: golden-image, name: Freeze the production image, axis: system-software, phase: pvt, owner: sw-lead,
     estimate: 3d, after: [ga-driver, fw-ga], tags: [validation]}
  - {id: fw-ga, name: Production firmware release, axis: system-software, phase: pvt, owner: firmware-lead,
     estimate: 8d, after: [reboot-loop, supplier-ga], servers: 4, tags: [validation]}
  - {id: alerts-live, name: Hand alerts to the on-call rotation, axis: tooling, phase: pvt,
     owner: tooling-lead, estimate: 5d, after: [pvt-provision, fault-injection], tags: [validation]}
  - {id: tech-training, name: Train the site technicians, axis: fleet, phase: pvt, owner: fleet-lead,
     estimate: 10d, after: [repair-guide, hall-ready]}
  - {id: spares-stock, name: Stock spares at the site, axis: fleet, phase: pvt, owner: fleet-lead,
     estimate: 20d, after: [spares-model, pvt-release]}
  - {id: pvt-provision, name: Provision the PVT cluster, axis: fleet, phase: pvt, owner: fleet-lead,
     estimate: 4d, after: [{task: pvt-racked, why: Nodes need power and a network}, golden-image, fw-rollout]}
  - {id: repair-drill, name: Repair drill by site technicians, axis: fleet, phase: pvt, owner: fleet-lead,
     estimate: 5d, after: [pvt-burn-in, tech-training, spares-stock, rma-flow], servers: 4}
  - {id: hall-ready, name: Production hall power and cooling, axis: infrastructure, phase: pvt,
     owner: dc-lead, estimate: 100d, after: [hall-design], actual_start: 2026-09-15, remaining: 61d}
  - {id: pvt-racked, name: Rack and cable the PVT cluster, axis: infrastructure, phase: pvt, owner: dc-lead,
     estimate: 8d, range: [7d, 12d],
     after: [{task: pvt-build, why: These are the nodes}, {task: hall-ready, why: The racks stand there}, hall-fabric]}
  - {id: hall-fabric, name: Production fabric build-out, axis: infrastructure, phase: pvt,
     owner: network-lead, estimate: 25d, after: [failover, hall-ready SS+70d]}
  - {id: pvt-allreduce, name: "All-reduce at 1,024 GPUs", axis: infrastructure, phase: pvt,
     owner: network-lead, estimate: 2d, after: [{task: pvt-burn-in, why: One weak node slows the whole run}], servers: 128}
  - {id: quotas, name: Capacity quotas and queues, axis: infrastructure, phase: pvt, owner: platform-lead,
     estimate: 4d, after: [pvt-provision]}
  - {id: storage-scale, name: Checkpoint bandwidth at full scale, axis: infrastructure, phase: pvt,
     owner: platform-lead, estimate: 3d, after: [pvt-burn-in], servers: 64}
  - {id: ads-pvt, name: Ads trains on its production stack, axis: workloads, phase: pvt, group: ads,
     owner: ads-lead, estimate: 10d, after: [pvt-allreduce, quotas], servers: 32}
  - {id: feed-pvt, name: Feed trains on its production stack, axis: workloads, phase: pvt, group: feed,
     owner: feed-lead, estimate: 10d, after: [pvt-allreduce, quotas], servers: 32}
  - {id: llm-pvt, name: GenAI trains on its production stack, axis: workloads, phase: pvt,
     group: genai, owner: genai-lead, estimate: 12d, after: [pvt-allreduce, quotas], servers: 128,
     range: [10d, 20d]}
  - {id: video-pvt, name: Video trains on its production stack, axis: workloads, phase: pvt, group: video,
     owner: video-lead, estimate: 8d, after: [pvt-allreduce, quotas], servers: 16}
  - {id: speech-pvt, name: Speech trains on its production stack, axis: workloads, phase: pvt, group: speech,
     owner: speech-lead, estimate: 6d, after: [pvt-allreduce, quotas], servers: 8}
  # MP
  - {id: ramp, name: Ramp to the volume build rate, axis: hardware, phase: mp, owner: hw-lead, estimate: 20d,
     after: ["gate:pvt"]}
  - {id: sustaining, name: Hand over to sustaining engineering, axis: hardware, phase: mp, owner: hw-lead,
     estimate: 10d, after: [ramp SS+10d]}
  - {id: first-hall, name: First production hall in service, axis: fleet, phase: mp, owner: fleet-lead,
     estimate: 15d, after: [ramp SS+10d]}
  - {id: migration, name: Move the first production jobs, axis: workloads, phase: mp, owner: perf-lead,
     estimate: 10d, after: [first-hall]}
  - {id: retrospective, name: Program retrospective, phase: mp, owner: tpm, estimate: 2d, after: [migration]}
  # Outside the phases
  - {id: supplier-ga, name: Supplier GA, kind: milestone, owner: tpm,
     constraint: {type: start_no_earlier_than, date: 2027-01-11}}
