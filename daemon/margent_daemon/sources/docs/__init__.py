"""Documents: read, cut into sections, linked and searched. They never decay."""
