"""Concepts: a graph that learns with use and fades with time."""
