"""One small reader for each host. A reader turns a record into messages, and does no I/O."""
