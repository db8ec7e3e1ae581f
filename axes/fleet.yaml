id: fleet
name: Fleet management and repair
in_production: >-
  Nodes are provisioned, drained, repaired and returned to service without the program team's help.
