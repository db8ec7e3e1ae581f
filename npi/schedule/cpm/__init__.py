"""The critical path method: forward and backward passes, dates, float and paths."""
