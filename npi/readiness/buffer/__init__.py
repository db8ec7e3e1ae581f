"""The one shared buffer: its size, its use, and signs of buffers hidden in the plan."""
