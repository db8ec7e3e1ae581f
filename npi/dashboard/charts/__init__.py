"""Plotly figures. They take computed values and call no services."""
