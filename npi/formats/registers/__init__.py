"""Readers and writers of the tables in which teams keep their lists."""
