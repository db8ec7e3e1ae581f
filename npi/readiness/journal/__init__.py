"""Charging each move of a date to the event that caused it, and adding those charges up."""
