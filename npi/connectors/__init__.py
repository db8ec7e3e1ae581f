"""Pulling results from a cluster."""
