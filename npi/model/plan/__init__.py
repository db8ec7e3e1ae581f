"""A plan: tasks, links, calendars and durations, and edits to them."""
