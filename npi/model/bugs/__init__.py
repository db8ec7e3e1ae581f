"""Bugs, as the team's tracker or sheet lists them."""
