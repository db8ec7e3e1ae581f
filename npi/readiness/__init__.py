"""Joins the plan, the verdicts and the decisions in one graph. Pure: no I/O and no clock."""
