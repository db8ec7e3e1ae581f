"""Working time as integers, and conversion between calendars."""
