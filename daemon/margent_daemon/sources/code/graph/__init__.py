"""Names followed to their definitions, and back. Pure, and done when a question is asked."""
