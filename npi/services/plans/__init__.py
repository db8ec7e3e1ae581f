"""Editing a stored program: revisions, tasks, settings, scenarios and baselines."""
