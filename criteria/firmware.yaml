- id: firmware-plan
  name: Each firmware image has an owner and a way to update it
  axis: firmware
  phase: por
  rework: 5d
  rerun: 1d
  depends_on: []
  parameters: {images: "BIOS, BMC, accelerator, switch and network adapter"}
  rule:
    kind: attested
    statement: The ${images} images each have an owner, a signing key and a remote way to update and recover.
  rationale: >-
    Recovery from a failed update needs hardware, such as a second flash, that cannot be added later. It
    cannot see whether recovery works; update-and-rollback tests that.
  source: Example.

- id: firmware-uniform
  name: Every GPU has the expected firmware
  axis: firmware
  phase: evt
  rework: 2d
  rerun: 1d
  parameters: {check: nvidia smi bios version mismatch, max_age: 7d}
  rule: {kind: all_pass, check: "${check}", max_age: "${max_age}"}
  rationale: >-
    Early parts arrive with whatever the factory had, and a result belongs to one build. It cannot see the
    firmware of the BMC, BIOS, switches and adapters.
  source: Example. The name is GCM's.

- id: sensors-healthy
  name: Every BMC reads its sensors and has logged no fault
  axis: firmware
  phase: dvt
  rework: 5d
  rerun: 1d
  parameters: {checks: [check sensors, ipmitool sel], max_age: 2d}
  rule: {kind: all_pass, check: "${checks}", max_age: "${max_age}"}
  rationale: >-
    Repair automation acts on these, so a false alarm drains a good node. It cannot see a sensor that is
    missing from the list, or an event log that was cleared before the check.
  source: Example. The names are GCM's.

- id: update-and-rollback
  name: Every node updates and rolls back, ${cycles} times in a row
  axis: firmware
  phase: dvt
  rework: 10d
  rerun: 2d
  parameters: {cycles: 3}
  rule: {kind: all_pass, check: [firmware update, firmware rollback], in_a_row: "${cycles}"}
  rationale: >-
    Most later fixes ship as firmware, and one that cannot be undone puts the whole fleet at risk. It cannot
    see an update that reports success and changes nothing, or recovery from a power cut.
  source: Example.

- id: production-signed
  name: The firmware is signed for production
  axis: firmware
  phase: pvt
  rework: 10d
  rerun: 2d
  parameters: {keys: production keys}
  rule:
    kind: attested
    statement: Every image is signed with ${keys}, secure boot is on, and the debug ports are locked.
  rationale: >-
    Locking a part changes how it boots and is debugged, so PVT must run on locked parts. It cannot see a node
    that still runs an unsigned image.
  source: Example.

- id: fleet-update
  name: ${share} of firmware updates succeed across the pilot fleet
  axis: firmware
  phase: mp-pilot
  rework: 10d
  rerun: 5d
  parameters: {share: 99%, updates: 300, confidence: 95%}
  rule:
    kind: pass_rate
    check: firmware update
    at_least: ${share}
    min_runs: ${updates}
    confidence: ${confidence}
  rationale: >-
    Each failed update is a visit to the rack. About 300 clean ones rule out a failure rate above 1%. It
    cannot see a node that always fails among many good updates of others.
  source: Example.
