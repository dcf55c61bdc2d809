"""One table-driven reader for languages with block scopes and declared types."""
