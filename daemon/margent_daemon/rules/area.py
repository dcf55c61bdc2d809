from margent_daemon.area import Area, Tables
from margent_daemon.memory import imported
from margent_daemon.rules import followed, importing, waiting
from margent_daemon.store.migrations import Migration
from margent_protocol.operations import rules as ops

AREA = Area(
    handlers={ops.RulesImport: importing.import_folder},
    migrations=[Migration(3, imported.SCHEMA)],
    checks=[waiting.checks],
    move_instance=followed.move_instance,
    tables=Tables(kept=["rules_followed", "rules_waiting"]),
    registry_migrations=[Migration(6, followed.SCHEMA)],
)
