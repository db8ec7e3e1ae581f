"""The operator's tasks: audit, backup and the demo."""
