"""The units table: changing it, and showing it."""
