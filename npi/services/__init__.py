"""The use cases, grouped by subject. They own transactions, the clock and permissions."""
