"""Mermaid's Gantt charts."""
