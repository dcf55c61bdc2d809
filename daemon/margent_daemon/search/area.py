from margent_daemon.runtime.area import Area
from margent_daemon.search import aliases
from margent_protocol.operations import search as ops

AREA = Area(
    handlers=lambda: {
        ops.Alias: aliases.add,
        ops.AliasRemove: aliases.remove,
        ops.Aliases: aliases.list_,
    },
    records=[aliases.ALIASES],
)
