"""`doctor`, `repair`, `upgrade` and the quick forms. All work without a daemon."""
