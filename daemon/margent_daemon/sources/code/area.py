from margent_daemon.runtime.area import Area, Handlers
from margent_daemon.sources.code import rows
from margent_daemon.store.schema import Linked, Table, rebuilt


def _handlers() -> Handlers:
    from margent_daemon.sources.code import scan
    from margent_daemon.sources.code.queries import (
        central_files,
        find,
        grep,
        imports,
        routes_and_tables,
        source,
        uses,
    )
    from margent_protocol.operations import code
    from margent_protocol.operations import scan as scan_ops

    return {
        scan_ops.Scan: scan.scan,
        scan_ops.CodeExcluded: scan.excluded,
        code.CodeFind: find.find,
        code.CodeOutline: source.outline,
        code.CodeBody: source.body,
        code.CodeImports: imports.imports,
        code.CodeImporters: imports.importers,
        code.CodeUses: uses.uses,
        code.CodeRoutes: routes_and_tables.routes,
        code.CodeTables: routes_and_tables.tables,
        code.CodeMap: central_files.map_,
        code.CodeGrep: grep.grep,
    }


AREA = Area(
    handlers=_handlers,
    tables=[
        Table("code_checkouts", project=Linked(rows.copy_project, rows.erase_project)),
        *rebuilt("code_parses", "code_names", "code_files", "code_edges", "code_packages"),
    ],
)
