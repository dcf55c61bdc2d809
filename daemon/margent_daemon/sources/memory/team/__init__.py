"""Memories that a team keeps as files in its repository."""
