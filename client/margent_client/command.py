"""`margent`. It hands its command line to the daemon, whose parser is already loaded."""

import sys

from margent_client.connection import Connection, asking
from margent_client.terminal import finish, show_progress
from margent_protocol import bare_os, wire
from margent_protocol.errors import MargentError

# These must work without a daemon, and not start one.
LOCAL_WORDS = (
    "init",
    "install",
    "uninstall",
    "demo",
    "data",
    "doctor",
    "status",
    "ping",
    "logs",
    "repair",
    "upgrade",
    "service",
    "batch",
    "mcp",
    "serve-http",
    "gui",
    "help",
)
_INTERRUPTED = 130


def main() -> None:
    words = sys.argv[1:]
    try:
        if not _is_local(words):
            _run_in_daemon(words)
        _finish_starting()
        from margent_client.local import run_locally

        printed = run_locally(words)
        finish(printed.stdout, printed.stderr, printed.status)
    except MargentError as error:
        _finish_starting()
        from margent_protocol.frames import failure_of

        printed = failure_of(error).printed("--json" in words)
        finish(printed.stdout, printed.stderr, printed.status)
    except KeyboardInterrupt:
        finish(b"", b"", _INTERRUPTED)


def _finish_starting() -> None:
    """Runs `site`, which the script skips. Libraries need it, and so does `sys.prefix`."""
    if "site" not in sys.modules:
        import site

        site.main()


def _is_local(words: list[str]) -> bool:
    if words and words[0].startswith("-"):
        from margent_protocol.synonyms import after_common_options

        words = words[after_common_options(words) :]
    asks_for_help = not words or "--help" in words or "-h" in words
    return asks_for_help or words[0] in LOCAL_WORDS or words[0].startswith("-")


def _run_in_daemon(words: list[str]) -> None:
    """Exits with the daemon's answer, unless that is to parse the words here."""
    connection, start = Connection(), asking(may_sync="sync" in words)
    request = wire.pack_flat(wire.ARGV, *start, bare_os.fsencode("\0".join(words)))
    try:
        reply = connection.exchange(request, show_progress)
    except KeyboardInterrupt:
        connection.cancel(start[0])
        raise
    if wire.tag_of(reply) == wire.PRINTED:
        (stdout, stderr), (status,) = wire.unpack_flat(reply)
        finish(stdout, stderr, status)
