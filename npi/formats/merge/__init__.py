"""The three-way merge of a file into a program: what was last imported, the file, and edits made since."""
