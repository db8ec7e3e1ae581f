"""Test results and measurements from a cluster."""
