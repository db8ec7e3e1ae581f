id: infrastructure
name: Infrastructure services
in_production: >-
  The network, storage, scheduler, data ingestion and frameworks serve the platform at its full scale.
