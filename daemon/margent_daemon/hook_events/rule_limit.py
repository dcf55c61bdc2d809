"""Which of the imported rules that match a file are worth giving.

People copy whole collections into a project. What is chosen depends on the file alone, and never on
what has been shown, so the rest of a collection does not follow edit by edit.
"""

from collections import Counter

from margent_daemon.hook_events.hosts import loaded_files
from margent_daemon.runtime.call import Call
from margent_daemon.sources.memory.by_path import File, Match

_MOST_ALIKE = 8  # two touches' worth, at the default budget
_CROWDED = f"matches, but so do {_MOST_ALIKE} imported rules as broad; only hints bring it"


def thinned(
    call: Call, file: File, ranked: list[Match], *, is_unseen: bool = False
) -> tuple[list[Match], dict[Match, str]]:
    """Splits matching rules into those to give and the others, each with the reason.

    For a touch that the host does not see, it has loaded only what it loads at its start.
    """
    host, kept, passed_over = loaded_files.HostFiles(call), [], {}
    alike = Counter[str]()
    for match in ranked:
        glob = "" if match.is_catch_all else match.pattern
        if not (match.origin and file.checkout) or match.holds or match.forbids:
            kept.append(match)
            continue
        root, origin = file.checkout.root, match.origin
        may_be_loaded = not is_unseen or (origin.always and host.covers_launch(root, origin.file))
        if may_be_loaded and host.owns(root, origin.file, origin.format):
            passed_over[match] = loaded_files.REASON
        elif alike[glob] == _MOST_ALIKE:
            passed_over[match] = _CROWDED
        elif may_be_loaded and origin.always and host.loads(match.load()):
            passed_over[match] = loaded_files.REASON
        else:
            kept.append(match)
            alike[glob] += 1
    return kept, passed_over
