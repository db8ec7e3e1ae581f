"""The program file: YAML or JSON."""
