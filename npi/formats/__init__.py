"""Reads and writes files: plans, program files and evidence. Nothing here uses the store or the scheduler."""
