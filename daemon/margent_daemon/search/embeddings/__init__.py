"""Local vectors: the model that gives them, and finding the nearest among many."""
