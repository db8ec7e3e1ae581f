"""The ledger: the append-only list of every revision of a program and every decision on it."""
