"""The forward pass for many sets of durations at once: used by drag, long poles and risk."""
