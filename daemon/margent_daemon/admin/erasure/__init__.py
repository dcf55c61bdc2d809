"""Erasing text for privacy, from every file that holds it."""
