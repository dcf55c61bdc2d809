"""A checkout's history, read along first parents: a merged branch counts as one change."""

import contextlib
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from margent_daemon.projects import git
from margent_daemon.text.layout import gist
from margent_daemon.text.redaction import redact
from margent_daemon.workflow.test_alerts.comments import Fingerprint, fingerprint
from margent_protocol.errors import InputError
from margent_protocol.operations.alerts import Commit

_SECONDS = 120.0
_FIRST_PAGE, _LARGEST_PAGE = 64, 4_096  # commits; most runs need only the first
_SUBJECT_CHARS = 100
# These also override whatever the user's configuration says about a log's form.
_RAW = ("--raw", "-z", "--no-abbrev", "--no-color", "--no-ext-diff", "--no-textconv")
_LOG = (
    "-c",
    "log.diffMerges=first-parent",
    "log",
    "--first-parent",
    "-m",
    "--root",
    "--no-show-signature",
    "--encoding=UTF-8",
)


class Change(NamedTuple):
    old_file: str | None  # None when it was added
    file: str
    before: str  # blob ids
    after: str


class Entry(NamedTuple):
    header: str
    changes: list[Change]

    @property
    def commit(self) -> Commit:
        id_, _, date, subject = self.header.split("\t", 3)
        return Commit(id_, date, gist(redact(subject), _SUBJECT_CHARS))


class History(contextlib.AbstractContextManager["History"]):
    def __init__(self, root: str) -> None:
        self._root = root
        self._git("rev-parse", "--git-dir")  # so that a failure is not taken for having no commits
        head = git.run(root, "rev-parse", "-q", "--verify", "HEAD", seconds=_SECONDS)
        self.head = (head or "").strip()
        # A partial clone lacks the old contents by which an edited file is recognised.
        is_partial = git.run(root, "config", "--get-regexp", r"^remote\..*\.promisor$")
        self._renames = "-M100%" if is_partial else "-M"
        self._fingerprints: dict[str, Fingerprint] = {}
        self._reader: subprocess.Popen[bytes] | None = None

    def __exit__(self, *_: object) -> None:
        if reader := self._reader:
            self._reader = None
            reader.kill()
            reader.communicate()

    def files(self) -> set[str]:
        return set(self._git("ls-tree", "-r", "-z", "--name-only", self.head).split("\0"))

    def has(self, commit: str) -> bool:
        return git.run(self._root, "cat-file", "-e", commit, seconds=_SECONDS) is not None

    def continues(self, commit: str) -> bool:
        """Whether the commit lies on the line of first parents."""
        newer = self._git("rev-list", "--first-parent", "--parents", self.head, f"^{commit}", "--")
        return newer.splitlines()[-1].split()[1:2] == [commit] if newer else commit == self.head

    def changes_since(self, commit: str) -> list[Change]:
        """Compares two trees, so that it holds after a rebase or a switch of branch."""
        listed = self._git("diff-tree", "-r", *_RAW, self._renames, commit, self.head)
        return _entries("\0" + listed)[0].changes

    def entries(self) -> Iterator[Entry]:
        """Yields commits newest first, reading older ones only when they are asked for."""
        start, count = self.head, _FIRST_PAGE
        while start:
            form = "--format=%H%x09%P%x09%as%x09%s"
            page = _entries(self._git(*_LOG, *_RAW, self._renames, form, f"-{count}", start, "--"))
            yield from page
            start = page[-1].header.split("\t")[1].partition(" ")[0]
            count = min(4 * count, _LARGEST_PAGE)

    def fingerprint(self, file: str, blob: str) -> Fingerprint:
        """Digests a file's code. Content that the clone lacks differs from all other."""
        if blob not in self._fingerprints:
            data = self._content(blob) if blob.strip("0") else b""
            found = Fingerprint(blob) if data is None else fingerprint(file, data)
            self._fingerprints[blob] = found
        return self._fingerprints[blob]

    def _content(self, blob: str) -> bytes | None:
        reader = self._reader = self._reader or git.start(self._root, "cat-file", "--batch")
        assert reader.stdin and reader.stdout
        reader.stdin.write(f"{blob}\n".encode())
        reader.stdin.flush()
        match reader.stdout.readline().split():
            case [_, _, size]:
                return reader.stdout.read(int(size) + 1)[:-1]
            case []:  # some versions end where they would have had to fetch
                self.__exit__()
        return None

    def _git(self, *words: str) -> str:
        if (output := git.run(self._root, *words, seconds=_SECONDS)) is None:
            raise InputError(
                f"git cannot read the history of {self._root}; `git log` there may say why"
            )
        return output


def _entries(output: str) -> list[Entry]:
    entries: list[Entry] = []
    fields = iter(output.removesuffix("\0").split("\0"))
    for field in fields:
        if not field.lstrip("\n").startswith(":"):
            entries.append(Entry(field, []))
            continue
        *_, before, after, status = field.split()
        first = next(fields)
        file = next(fields) if status.startswith("R") else first
        entries[-1].changes.append(Change(None if status == "A" else first, file, before, after))
    return entries
