import pytest

from margent_daemon.guard import shell
from margent_protocol.system import paths


@pytest.fixture
def behave_as(monkeypatch):
    def behave_as(system):
        monkeypatch.setattr(paths, "IS_WINDOWS", system == "windows")
        monkeypatch.setattr(paths, "IGNORES_CASE", system != "linux")

    return behave_as


@pytest.mark.parametrize(
    ("system", "path", "folder", "stored"),
    [
        ("linux", "/a/b/c\\d", "/a", "b/c\\d"),
        ("linux", "/a", "/a", ""),
        ("linux", "/a", "/", "a"),
        ("linux", "/ab", "/a", None),
        ("linux", "/A/b", "/a", None),
        ("macos", "/users/Cafe\u0301/Pay.py", "/Users/Caf\xe9", "Pay.py"),
        ("windows", "c:\\SHOP\\Pay\\a.py", "C:\\shop", "Pay/a.py"),
        ("windows", "C:\\a.py", "C:\\", "a.py"),
        ("windows", "D:\\shop\\a.py", "C:\\shop", None),
        ("windows", "\\\\nas\\share\\a\\b", "\\\\NAS\\share\\", "a/b"),
    ],
)
def test_the_path_below_a_folder(behave_as, system, path, folder, stored):
    behave_as(system)
    assert paths.below(path, folder) == stored


@pytest.mark.parametrize("line", ["rm -rf C:/USERS/ME", r"rm -rf 'c:\users\me'", "rm -rf C:/"])
def test_the_guard_knows_a_folder_in_any_spelling(behave_as, line):
    behave_as("windows")
    place = shell.Folders("/c/Users/me/shop", "/c/Users/me", "/c/Users/me/shop")
    assert shell.analyse(line, place).findings[0].outcome == "block"


def test_git_bash_names_drives_as_folders(behave_as):
    behave_as("windows")
    assert [*map(paths.for_shell, ("C:\\a\\b", "d:/", "a\\b"))] == ["/c/a/b", "/d", "a/b"]
    assert [*map(paths.from_shell, ("/c/a/b", "/d", "/etc"))] == ["C:/a/b", "D:/", "/etc"]
    assert paths.slashed_glob(r"app\**\\[id\].ts") == r"app/**/\[id\].ts"
