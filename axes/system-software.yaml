id: system-software
name: System software
in_production: >-
  Every node boots the production image, and its drivers, OS and libraries are released and pinned.
