"""What `init` shows of the history that it found: pitfalls, suggestions and the next brief."""

import textwrap

from margent_client.requests import Daemon
from margent_protocol.operations import browse, hooks, local, pitfalls, suggestions

_SHOWN = 3
_NO_HISTORY = (
    "No past conversation is stored to learn from. As you work, Margent notes the commands that\n"
    "fail, the instructions that you repeat and where each session stopped. See `margent demo`."
)


def gather(daemon: Daemon, folders: list[str]) -> tuple[list[local.Learnt], str]:
    """Returns what was learnt in each project that has conversations, and the report of it."""
    found = [_of(daemon, folder) for folder in folders if _has_history(daemon, folder)]
    return [learnt for learnt, _ in found], "\n\n".join(text for _, text in found) or _NO_HISTORY


def _has_history(daemon: Daemon, folder: str) -> bool:
    return daemon.call(browse.ChatSessions(project=folder, page_size=1), folder)[0].total > 0


def _of(daemon: Daemon, folder: str) -> tuple[local.Learnt, str]:
    failed, _ = daemon.call(pitfalls.Pitfalls(), folder)
    said, _ = daemon.call(suggestions.Suggestions(limit=_SHOWN), folder)
    brief = daemon.call(hooks.Why(start=True), folder)[0].text
    untold = [pitfall for pitfall in failed.pitfalls if pitfall.text not in brief]
    sections = {
        f"Mistakes, answered if they recur (`margent pitfalls` has all {failed.total:,}):": [
            f"- {pitfall.text}" for pitfall in untold[:_SHOWN]
        ],
        "Your words that could be rules (`margent suggestions accept ID` keeps one):": [
            f'{each.id}  "{each.text}"' for each in said.suggestions
        ],
        "Your next session here starts with this (`margent why --start`):": brief.splitlines(),
    }
    parts = [
        "\n".join([heading, textwrap.indent("\n".join(lines), "    ")])
        for heading, lines in sections.items()
        if lines
    ]
    heading = f"From the conversations in {folder}:"
    report = "\n\n".join([heading, *parts]) if parts else f"{heading} nothing to bring up yet."
    return local.Learnt(folder, failed.pitfalls, said.suggestions, brief), report
