"""One folder for each language. They are found automatically."""
