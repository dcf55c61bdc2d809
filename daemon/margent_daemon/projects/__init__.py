"""Which instance, project and checkout a folder or a file belongs to."""
