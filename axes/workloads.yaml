id: workloads
name: Workloads
in_production: >-
  Each product group runs its own workloads, on its production stack and at its scale, and meets its bar.
