"""Kernel logs: GPU faults, and links that went down."""
