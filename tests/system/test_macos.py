"""What macOS does differently, as far as another system can show it.

Margent assumes the following. Each was read in the source named, and none was seen on a Mac.

- A socket's path has 104 bytes: sys/un.h.
- At most 128 callers queue, and more are refused: listen(2).
- A send to a closing peer can fail with ENOTCONN or EPROTOTYPE: uipc_usrreq.c, libuv.
- flock works as on Linux: flock(2).
- fsync leaves data in the drive's cache, unlike F_FULLFSYNC: fcntl(2), SQLite's fullfsync pragma.
- A process may crash after a fork: Python's multiprocessing.
- Signalling a group of zombies fails with EPERM: kern_sig.c.
- The limit of open files can be raised to 10,240: setrlimit(2), as others quote it.
- The monotonic clock, and so idle time, stops during sleep: mach/mach_time.h.
- Names ignore case and how an accent is composed, and F_GETPATH gives their spelling: Apple's APFS
  guide, fcntl(2).
- Claude Code composes accents in its name for a project: its issue tracker.
- $TMPDIR is below /private/var/folders: scripts that use getconf.
- /bin/sh is Bash 3.2, and Terminal's Bash skips .bashrc: Bash's changelog and manual, ShellCheck.
- Hosts keep settings in Library/Application Support: Claude Code's manual, users' notes.
"""

import errno
import re
from types import SimpleNamespace

import pytest

from harness import posix_only
from margent_client.init import data_folder
from margent_client.transport import Stream
from margent_daemon.projects.resolver import holds_unrelated_folders
from margent_protocol.errors import InputError
from margent_protocol.system import paths

pytestmark = posix_only


@pytest.mark.parametrize("number", [errno.ENOTCONN, errno.EPROTOTYPE])
def test_a_send_that_meets_a_closing_daemon_is_a_hang_up(number):
    def sendall(_):
        raise OSError(number, "the peer is closing")

    with pytest.raises(ConnectionError):
        Stream.send(SimpleNamespace(_socket=SimpleNamespace(sendall=sendall)), b"frame")


def test_the_users_temporary_folder_is_no_project():
    temporary = "/private/var/folders/zz/zyxvpxvq6csfxvn_n0000000000000/T"
    assert holds_unrelated_folders(temporary, "/Users/me")
    assert not holds_unrelated_folders(f"{temporary}/shop", "/Users/me")


@pytest.mark.parametrize("name", ["DATA", "Data/inner"])
def test_the_data_is_not_moved_into_itself_under_another_spelling(tmp_path, monkeypatch, name):
    monkeypatch.setattr(paths, "IGNORES_CASE", True)
    with pytest.raises(InputError, match="one inside the other"):
        data_folder.check(tmp_path / "data", tmp_path / name)


def test_the_auto_memory_of_a_folder_with_a_decomposed_accent_is_found(clocked):
    cafe = clocked.folder("cafe\u0301")
    slug = re.sub(r"[\W_]", "-", f"{clocked.home}/caf-")
    clocked.folder(f".claude/projects/{slug}/memory").write("port.md", "Staging is on 5433\n")
    assert cafe.json("rules", "import")["imported"] == 1
