"""Charts and documents from a finished assessment. They compute nothing."""
