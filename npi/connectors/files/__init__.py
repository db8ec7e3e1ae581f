"""Files that match a pattern, as they appear, grow and are rotated."""
