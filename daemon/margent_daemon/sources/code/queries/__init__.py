"""The `code` verbs, and the plain functions that answers joining several sources build on."""
