"""Reading plan files, merging them into a stored program, and exporting."""
