"""Readers that are YAML files: those that ship in `npi/readers/`, and a team's own."""
