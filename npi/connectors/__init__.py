"""Connectors pull results from a cluster's files, Prometheus and Slurm, without touching the store."""
