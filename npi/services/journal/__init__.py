"""The journal of the forecast: replaying a program's records in order, and keeping what that finds."""
