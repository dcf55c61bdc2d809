"""What macOS does differently, as far as another system can show it."""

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
