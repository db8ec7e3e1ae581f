id: firmware
name: Firmware
in_production: >-
  Signed production firmware is on every part, and updates and rolls back across the fleet safely.
