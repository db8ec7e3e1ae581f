"""Tracks whether a new hardware platform is ready for production, and when it will be."""
