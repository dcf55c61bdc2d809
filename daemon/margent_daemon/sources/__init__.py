"""One kind of knowledge in each package, with its tables, its indexer and its queries."""
