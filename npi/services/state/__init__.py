"""What every service starts from: the caller, a transaction on a program, and cached snapshots."""
