"""Export and import: what cannot be rebuilt, as one file. docs/export.md gives its format."""
