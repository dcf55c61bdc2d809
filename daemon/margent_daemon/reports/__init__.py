"""Answers that join several sources."""
