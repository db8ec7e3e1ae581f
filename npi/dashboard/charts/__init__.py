"""Plotly figures. They draw what they are given."""
