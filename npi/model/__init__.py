"""Frozen types and diagnostics. Nothing here reads or writes anything."""
