"""Bridges join a concept and a document node. They strengthen with use, and weaken without."""
