"""Finding the memory that answers a question, and those that a prompt should bring to mind."""
