"""Pydantic models of the JSON that commands print and routes return. Keys are in field order."""
