"""What every search shares: reading a question, aliases, and embeddings."""
