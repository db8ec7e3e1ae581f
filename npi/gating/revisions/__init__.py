"""Comparing one revision of a program with the next: what is forbidden, guarded or only listed."""
