"""One class for each kind of rule: its fields, what it reads and how it judges. See `base` to add one."""
