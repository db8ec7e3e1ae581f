"""Parsing the arguments that several commands share."""
