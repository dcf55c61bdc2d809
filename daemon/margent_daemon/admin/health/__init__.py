"""Whether the stores and indexes are sound, rebuilding them, and noticing lasting failures."""
