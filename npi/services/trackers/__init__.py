"""What a tracker's issues do to a program, and the link that files a new one."""
