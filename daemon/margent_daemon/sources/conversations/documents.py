"""Which of the documents that an agent read may be kept, and which stored copies are withheld.

A copy is judged whenever it would be read. So it is withheld however it came into the store, and
from the moment that its file is ignored.
"""

import functools
import itertools
import json
import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from margent_daemon.indexing import file_filters
from margent_daemon.indexing.project_files import ProjectFiles
from margent_daemon.projects import registry
from margent_daemon.projects.registry import Checkout, is_within
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import transcript_files
from margent_daemon.sources.conversations.readers import tools
from margent_daemon.store.database import AMONG, Db
from margent_protocol.system.paths import slashed

IS_DOCUMENT = "kind = 'tool_result_doc'"  # as its index has it
HOSTS_PLAN = "host_plan"  # a document's `tool`, since the path of a file outside is not kept

_OUTSIDE = "it lies outside the conversation's project"
_UNKNOWN_FILE = "a file"
_PLAN = re.compile(r"/\.(?:claude|config/claude|gemini/tmp/.+)/plans/[^/]+\.md$")
_MOST_CALLS_AT_ONCE = 100
_COPIES = f"""
SELECT m.n, uuid, s.project, f.project, f.file,
    iif(s.project IN (SELECT project FROM chat_cursors WHERE NOT is_filed), s.folder, NULL)
FROM chat_messages m CROSS JOIN chat_sessions s ON s.n = m.session
LEFT JOIN chat_files f ON f.session = m.session AND f.message = m.n
WHERE {IS_DOCUMENT} AND tool IS NOT '{HOSTS_PLAN}'
"""
_BEFORE = """
SELECT m.kind, m.tool, m.text,
    EXISTS (SELECT 1 FROM chat_files WHERE session = m.session AND message = m.n)
FROM chat_messages d JOIN chat_messages m ON m.session = d.session AND m.agent IS d.agent
WHERE d.n = ? AND m.n < d.n ORDER BY m.n DESC LIMIT ?
"""


class Copy(NamedTuple):
    """A stored document that no read may return."""

    n: int
    uuid: str
    project: str  # the conversation's
    file: str
    reason: str


class PrivateFile(NamedTuple):
    """A file of which conversations hold copies, with the command that erases them."""

    instance: str
    file: str
    reason: str
    messages: list[str]  # the copies' uuids
    command: str


class Screen:
    """Judges documents by their paths. It remembers ignore lists, so it serves one request."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._files = functools.cache(functools.partial(ProjectFiles, call))
        self._checkouts = functools.cache(self._checkouts_of)
        self._against_stored = functools.cache(self._judge_stored)

    @functools.cached_property
    def _claude_plans(self) -> str:
        return os.path.join(transcript_files.claude_folder(self._call), "plans")

    def is_hosts_plan(self, path: str) -> bool:
        """Whether a path lies in a host's folder of plans, on this machine or another."""
        return os.path.dirname(path) == self._claude_plans or bool(_PLAN.search(slashed(path)))

    def against(self, checkout: Checkout, file: str) -> str | None:
        """Why a file of a checkout may not be kept."""
        if self._is_plan_at_home(checkout, file):
            return None
        return self._files(checkout).against_path(file)

    def withheld(self, db: Db, among: Iterable[int] | None = None) -> list[Copy]:
        """The copies that may not be read, of a whole store or among these messages."""
        if among is None:
            rows = db.execute(_COPIES)
        else:
            rows = db.execute(f"{_COPIES} AND m.n {AMONG}", (json.dumps([*among]),))
        found = []
        for n, uuid, project, owner, file, brought_from in list(rows):
            if file is not None:
                reason = self._against_stored(project, brought_from, owner, file)
                if reason and owner != project:
                    file = f"{self._call.project_name(owner)}:{file}"
            else:
                paths = _outside_reads_before(db, n)
                others = [path for path in paths if not self.is_hosts_plan(path)]
                file = " or ".join(others) or _UNKNOWN_FILE
                reason = _OUTSIDE if others or not paths else None
            if reason:
                found.append(Copy(n, uuid, project, file, reason))
        return found

    def _is_plan_at_home(self, checkout: Checkout, file: str) -> bool:
        """A project may hold a host's own folder, as a home folder or its dotfiles do."""
        path, home = os.path.join(checkout.root, file), self._call.home
        is_at_home = is_within(path, home) and _PLAN.match(slashed(path), len(slashed(home)))
        return bool(is_at_home) or os.path.dirname(path) == self._claude_plans

    def _checkouts_of(self, project: str) -> list[Checkout]:
        return registry.checkouts(self._call.registry(), "project = ?", project)

    def _judge_stored(self, project: str, folder: str | None, owner: str, file: str) -> str | None:
        checkouts = self._checkouts(owner)
        if any(self._is_plan_at_home(checkout, file) for checkout in checkouts):
            return None
        # `index-chat --from` files a conversation under another project than it was held in.
        was_held_there = folder and any(is_within(folder, each.root) for each in checkouts)
        if owner != project and not was_held_there:
            return _OUTSIDE
        reasons = (self.against(checkout, file) for checkout in checkouts)
        return next(filter(None, reasons), None) or _against_names(file)


def _against_names(path: str) -> str | None:
    """Why a path may not be kept, as far as the names in it tell."""
    *folders, name = slashed(path).split("/")
    reasons = (file_filters.against_folder(f"/{folder}") for folder in folders)
    own = file_filters.against_name(name) or file_filters.against_place(slashed(path))
    return own or next(filter(None, reasons), None)


def private_files(call: Call, project: str | None = None) -> Iterator[PrivateFile]:
    """The secret, ignored and outside files of which this instance's conversations hold copies."""
    screen = Screen(call)
    for instance, db in call.stores():
        copies = defaultdict[tuple[str, str], dict[str, None]](dict)
        for copy in screen.withheld(db):
            if project in (None, copy.project):
                copies[copy.file, copy.reason][copy.uuid] = None
        for (file, reason), uuids in sorted(copies.items()):
            flags = (word for uuid in uuids for word in ("--message", uuid))
            command = shlex.join(["margent", "chat", "forget", *flags, "--yes"])
            yield PrivateFile(instance, file, reason, [*uuids], command)


def _outside_reads_before(db: Db, document: int) -> list[str]:
    """The paths that a document with no file of a project may be a copy of.

    Only its call has the path. Calls that ran together are answered after the last of them.
    """
    rows = list(db.execute(_BEFORE, (document, _MOST_CALLS_AT_ONCE)))
    from_calls = itertools.dropwhile(lambda row: not row[1] or row[0] == "human", rows)
    calls = itertools.takewhile(lambda row: row[1] and row[0] != "human", from_calls)
    paths = (text for _, tool, text, is_filed in calls if tool in tools.READING and not is_filed)
    return sorted({path for path in paths if tools.is_document(path)})
