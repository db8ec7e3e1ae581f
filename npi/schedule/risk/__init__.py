"""Seeded Monte Carlo runs over the tasks' ranges."""
