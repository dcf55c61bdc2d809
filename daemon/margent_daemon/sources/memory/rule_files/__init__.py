"""Importing the rule files that people already keep for their agents."""
