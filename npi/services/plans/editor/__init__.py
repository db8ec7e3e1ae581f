"""The plan editor: a draft of unsaved edits, and the commands that change it."""
