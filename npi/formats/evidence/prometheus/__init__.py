"""Replies of the Prometheus API, and the text that exporters serve."""
