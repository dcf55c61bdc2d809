"""What is learnt from conversations with nobody typing: pitfalls and suggestions."""
