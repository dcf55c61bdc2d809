"""SQLite files: connections, locks, migrations, snapshots, records and merging."""
