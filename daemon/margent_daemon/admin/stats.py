"""`stats`: every area's counts, and then the sections of those that have more to tell."""

from margent_daemon.reports import hook_stats
from margent_daemon.reports.pulse import stats as pulse_stats
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.code import scan
from margent_daemon.sources.concepts import queries
from margent_daemon.sources.conversations import capture
from margent_daemon.sources.docs import index
from margent_daemon.sources.experience import pitfall_verbs
from margent_daemon.sources.memory import browse
from margent_daemon.text.layout import columns
from margent_protocol.operations import admin as ops

_COUNTS = (browse.count, capture.count, scan.count, index.count, queries.count)


def totals(_: ops.Stats, call: Call) -> Reply[ops.Totals]:
    counts = {name: number for count in _COUNTS for name, number in count(call).items()}
    sections = [hook_stats.section(call), pulse_stats.section(call)]
    rows = [("instance", call.instance), *(_row(*count) for count in counts.items())]
    told = [pitfall for pitfall in pitfall_verbs.described(call) if pitfall.told]
    parts = [columns(rows), *map(_text, sections), pitfall_verbs.tallies(told)]
    return Reply(
        ops.Totals(call.instance, counts, sections, told), "\n\n".join(filter(None, parts))
    )


def _text(section: ops.Section) -> str:
    since = f" since {min(section.days)}" if section.days else ""
    rows = [_row(f"  {name}", figure) for name, figure in section.figures.items()]
    return f"{section.name}{since}\n{columns(rows)}"


def _row(name: str, figure: float) -> tuple[str, str]:
    return name.replace("_", " "), f"{figure:,}"
