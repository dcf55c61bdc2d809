"""Specs and plans: what they claim, where they collide, and their chunks."""
