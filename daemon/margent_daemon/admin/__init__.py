"""Looking after the data: projects, instances, settings, backups, health and erasure."""
