"""The forward pass for many sets of durations at once: what drag, long poles and risk are made of."""
