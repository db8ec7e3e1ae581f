"""Helpers that several rule kinds share."""
