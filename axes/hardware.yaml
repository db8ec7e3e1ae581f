id: hardware
name: Hardware
in_production: >-
  Boards, accelerators, links, power and cooling run at full load, at the expected yield and failure rate.
