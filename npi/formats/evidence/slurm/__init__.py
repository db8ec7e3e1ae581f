"""Job records and node states from Slurm."""
