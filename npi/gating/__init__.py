"""Judging criteria from evidence, and gates from decisions."""
