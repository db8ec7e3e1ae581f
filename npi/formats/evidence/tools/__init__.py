"""Benchmarks and logs that need more than a reader file can say."""
