"""The memories that name a shell command."""

from collections.abc import Sequence

from margent_daemon.runtime.call import Call
from margent_daemon.sources.memory.by_path import Match
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.text import globs


def matching(call: Call, commands: Sequence[str]) -> list[Match]:
    """Finds the memories that name one of a line's simple commands, in order of rank."""
    query = (
        "SELECT n, pattern, revision, is_binding, holds FROM memory_commands"
        " WHERE project IS NULL OR project = ?"
    )
    here = (call.checkout.project.id,)
    found = {
        revision: Match(
            source, n, pattern, len(pattern), revision, binds, holds, False, None, False
        )
        for source in memory_stores(call)
        for n, pattern, revision, binds, holds in source.db.execute(query, here)
        if globs.names_command(pattern, commands)
    }
    return sorted(found.values(), key=lambda match: match.rank)
