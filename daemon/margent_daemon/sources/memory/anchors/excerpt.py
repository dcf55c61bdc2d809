"""The part of a source that a stale memory rested on, as it is now."""

from margent_daemon.runtime.call import Call
from margent_daemon.sources.memory.anchors import anchor, freshness, passages
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.text.redaction import REDACTED, redact
from margent_protocol.operations.memory import SourceLine

_AROUND = 2  # lines
_MOST_LINES = 14
_LINE_CHARS = 400
_LONGEST_SECRET = 200  # lines


def lines_now(call: Call, body: MemoryBody) -> list[SourceLine]:
    """What stands in place of the lines that changed, with their neighbours. Redacted."""
    if not (body.anchor and (path := freshness.path_of(call, body))):
        return []
    try:
        file = anchor.SourceFile(path, body.anchor.file)
    except freshness.Unreadable:
        return []
    lost = [each for each in body.anchor.passages if not passages.find(file.survey, each)]
    try:
        runs = anchor.followed(file, body, lost)
        successors = {at for run in runs for at in run}
    except anchor.LinesLost:
        runs, successors = [passages.former_place(file.survey, each) for each in lost], set()
    near = {
        at for run in runs for at in file.whole[max(run.start - _AROUND, 0) : run.stop + _AROUND]
    }
    return [
        SourceLine(file.numbers[at], _redacted(file.lines, at)[:_LINE_CHARS], at in successors)
        for at in sorted(near)[:_MOST_LINES]
    ]


def _redacted(lines: list[str], at: int) -> str:
    """Judges a line among its neighbours, since one from within a private key looks harmless."""
    around = lines[max(at - _LONGEST_SECRET, 0) : at + _LONGEST_SECRET]
    line = redact(lines[at])
    return line if line in redact("\n".join(around)).split("\n") else REDACTED
