"""Reading bugs and progress from Jira and GitHub Issues. Nothing here writes to a tracker."""
