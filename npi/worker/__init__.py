"""The worker: repeats the work that no click should wait for."""
