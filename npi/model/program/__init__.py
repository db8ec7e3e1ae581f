"""A program: a plan plus the phases, axes, criteria, product groups and builds that gate it."""
