"""Functions that several rule kinds share."""
