"""Which results count for a criterion: by name, filter, roster, age and build."""
