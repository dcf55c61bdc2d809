"""One person's machines, kept alike through a git remote."""
