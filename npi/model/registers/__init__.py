"""The lists that are kept beside the plan."""
