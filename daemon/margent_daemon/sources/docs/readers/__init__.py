"""From a file's bytes to a Document. A reader finds blocks, and `chunker` does the rest."""
