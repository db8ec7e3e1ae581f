"""MS Project XML (MSPDI)."""
