"""What indexers share: the files that they may read, watching, refreshing and workers."""
