"""Compiles a plan into arrays of nodes and edges."""
