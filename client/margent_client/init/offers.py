"""What `init` can fill a new memory with."""

from collections.abc import Callable
from typing import NamedTuple

from margent_protocol.declaration import AnyOperation
from margent_protocol.operations import chat_ingest, docs_index, memory, rules, scan


class Source(NamedTuple):
    name: str  # for --import
    question: str
    operation: Callable[[str], AnyOperation]  # for a project's folder; safe to repeat
    summary: str  # heads the operation's own report


SOURCES = (
    Source(
        "rules",
        "Import their rule files (CLAUDE.md, AGENTS.md, Cursor, Copilot)?",
        rules.RulesImport,
        "Rules",
    ),
    Source(
        "chats",
        "Keep their past conversations with coding agents?",
        lambda folder: chat_ingest.IndexChat(project=folder),
        "Conversations",
    ),
    Source("code", "Scan their code, and keep the graph current?", scan.Scan, "Code"),
    Source(
        "docs", "Index their documents, and keep them current?", docs_index.IndexDocs, "Documents"
    ),
)

STARTER_CATEGORY = "starter"
# Each costs tokens in every session, so only what holds in any project belongs here.
_LESSONS = {
    "reproduce a bug first": "See it fail, in a test if possible, or the fix proves nothing.",
    "failing checks": "Mend the cause. Skipping or loosening a check only hides the fault.",
    "library calls": "Check them against the installed version, since remembered APIs drift.",
    "destructive commands": "List what one would delete or overwrite before running it.",
}
STARTER_LESSONS = tuple(
    memory.Add(term, value, "lesson", STARTER_CATEGORY, "Margent's starter lessons", is_global=True)
    for term, value in _LESSONS.items()
)
