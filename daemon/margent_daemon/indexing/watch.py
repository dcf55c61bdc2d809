"""What has changed in a checkout's folders since anyone last asked.

Each walked folder is watched by itself, so `node_modules` uses up no watches.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence

from margent_daemon.indexing.project_files import DECIDING_NAMES

_LOOK_SECONDS = 0.25
_MOST_CHANGES = 500  # with more, the system's queue may have overflowed
_ASLEEP_SECONDS = 10.0  # without a look, after which events may have been lost
_WATCHES_TREES = sys.platform in ("darwin", "win32")  # at no cost for each folder
_FILE_TIME_SECONDS = 0.05  # within which a second write may leave a file's times unchanged


def stamp_of(path: str | bytes) -> str:
    """Returns a stamp that differs once a file may have changed, or "" if there is none."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    stamp = f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    is_young = abs(time.time() - status.st_ctime) < _FILE_TIME_SECONDS
    return f"?{time.time_ns()}" if is_young else stamp


def is_settled(stamp: str) -> bool:
    return not stamp.startswith("?")


class Watch:
    """A watch on some folders. Making one raises OSError if the system has none left."""

    def __init__(
        self, root: str, folders: Sequence[str], is_wanted: Callable[[str], object]
    ) -> None:
        from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

        self.folders = frozenset(folders)
        self.is_broken = False  # a folder came or went, or the system reported a fault
        self.root = root
        self._is_wanted = is_wanted
        self._faults = (OSError, WatchfilesRustInternalError)
        self._lock = threading.Lock()
        self._changed: set[str] | None = set()
        self._looked = time.time()
        paths = [os.path.join(root, f) if f else root for f in folders]
        try:
            self._notify = RustNotify(
                [root] if _WATCHES_TREES else paths, False, False, 0, _WATCHES_TREES, False
            )
        except WatchfilesRustInternalError as error:
            raise OSError(str(error)) from error

    def covers(self, root: str, folders: Iterable[str]) -> bool:
        return not self.is_broken and self.root == root and self.folders.issuperset(folders)

    def listen(self, stopping: threading.Event, on_news: Callable[[], None]) -> None:
        """Calls `on_news` from a thread until it breaks. A job would keep the daemon alive."""

        def look() -> None:
            while not self.is_broken and not stopping.wait(_LOOK_SECONDS):
                if self.has_news():
                    on_news()
            self.close()

        threading.Thread(target=look, daemon=True).start()

    def has_news(self) -> bool:
        with self._lock:
            self._look()
            return self._changed is None or bool(self._changed)

    def has_heard(self) -> bool:
        """Whether the last look found news. A new look takes a millisecond."""
        return self.is_broken or self._changed != set()

    def take(self) -> set[str] | None:
        """The changed files, or None if only a walk can tell."""
        with self._lock:
            self._look()
            changed, self._changed = self._changed, set()
            return None if self.is_broken else changed

    def close(self) -> None:
        with self._lock:
            self.is_broken = True
            self._notify.close()

    def _look(self) -> None:
        if self.is_broken:
            return
        try:
            events = self._notify.watch(20, 1, 1, None)
        except self._faults:
            self.is_broken, self._changed = True, None
            return
        looked, self._looked = self._looked, time.time()
        paths = set() if isinstance(events, str) else {path for _, path in events}
        if len(paths) > _MOST_CHANGES:
            self.is_broken, self._changed = True, None
        elif self._looked - looked > _ASLEEP_SECONDS:
            self._changed = None
        for path in () if self.is_broken else paths:
            self._note(path)

    def _note(self, path: str) -> None:
        file = path[len(self.root) + 1 :].replace(os.sep, "/")
        folder, _, name = file.rpartition("/")
        if folder not in self.folders:
            return
        if file in self.folders:  # its watch went with it, even if it is back
            self.is_broken, self._changed = True, None
        elif name in DECIDING_NAMES or os.path.isdir(path):
            self._changed = None
        elif self._changed is not None and self._is_wanted(name):
            self._changed.add(file)
