"""GCM, GPU Cluster Monitoring: its health checks and collectors."""
