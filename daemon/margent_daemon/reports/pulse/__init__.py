"""One question to every source of knowledge, and one short answer."""
