"""Tying a memory to lines of a file, and telling when those have changed."""
