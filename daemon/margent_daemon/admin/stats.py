"""`stats`: what was done lately, every area's counts, and the sections of those with more."""

from margent_daemon.reports import hook_stats, lately
from margent_daemon.reports.pulse import stats as pulse_stats
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.code import scan
from margent_daemon.sources.concepts import queries
from margent_daemon.sources.conversations import capture
from margent_daemon.sources.docs import index
from margent_daemon.sources.memory import browse
from margent_daemon.text.layout import columns
from margent_protocol.operations import admin as ops

_COUNTS = (browse.count, capture.count, scan.count, index.count, queries.count)


def totals(_: ops.Stats, call: Call) -> Reply[ops.Totals]:
    done = lately.report(call)
    counts = {name: number for count in _COUNTS for name, number in count(call).items()}
    sections = [hook_stats.section(call), pulse_stats.section(call)]
    rows = [("instance", call.instance), *(_row(*count) for count in counts.items())]
    parts = [lately.text(done), columns(rows), *map(_text, sections)]
    return Reply(ops.Totals(call.instance, counts, sections, done), "\n\n".join(parts))


def _text(section: ops.Section) -> str:
    since = f" since {min(section.days)}" if section.days else ""
    rows = [_row(f"  {name}", figure) for name, figure in section.figures.items()]
    return f"{section.name}{since}\n{columns(rows)}"


def _row(name: str, figure: float) -> tuple[str, str]:
    return name.replace("_", " "), f"{figure:,}"
