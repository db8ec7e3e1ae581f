"""Servers: what a schedule asks of them, and the dates once work waits its turn."""
