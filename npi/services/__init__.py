"""One module for each use case. They own transactions, the clock and permissions."""
