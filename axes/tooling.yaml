id: tooling
name: Debug and health tooling
in_production: >-
  Health checks and telemetry catch a bad part and name it, and an engineer can debug a job on it.
