import itertools
import os

import pytest

from margent_daemon.projects import git
from margent_daemon.reports.impact import commits

MONEY = "def cents(x):\n    return x * {}\n\n\ndef show(x):\n    return '{}'\n"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
_numbers = itertools.count()


def change(folder, message, *files):
    for file in files:
        folder.write(file, f"value = {next(_numbers)}\n")
    folder.commit(message)


def partners(folder, *words):
    found = folder.json("impact", *words)["co_changes"]
    return [(one["file"], one["together"], one["changes"]) for one in found]


def subjects(folder, symbol):
    return [commit["subject"] for commit in folder.json("impact", symbol)["commits"]]


@pytest.fixture
def shop(clocked):
    return clocked.repository("shop")


def test_files_that_change_together_are_followed_through_renames_and_merges(clocked, shop):
    for _ in range(3):
        change(shop, "Both", "old.py", "old ü.md", "gone.md", ".env", "ignored.md")
    for _ in range(3):
        change(shop, "Bulk", "old.py", *(f"bulk{n}.py" for n in range(30)))
    shop.git("mv", "old.py", "money.py")
    shop.git("mv", "old ü.md", "prices ü.md")
    shop.git("rm", "-q", "gone.md")
    shop.write(".gitignore", "ignored.md\n")
    shop.commit("Move")
    shop.git("checkout", "-qb", "side")
    change(shop, "Side", "money.py", "prices ü.md", "once.py")
    shop.git("checkout", "-q", "-")
    change(shop, "Another file takes the name", "old.py")
    shop.git("merge", "-q", "--no-ff", "side")
    shop.text("scan")
    assert partners(shop, "money.py") == [("prices ü.md", 4, 4)]
    assert "  prices ü.md (4 of its last 4 changes)\n" in shop.text("impact", "money.py")
    assert partners(shop, "old.py") == []
    shop.git("mv", "money.py", "cents.py")
    shop.text("scan")
    assert partners(shop, "cents.py") == [("prices ü.md", 4, 4)]
    assert partners(shop, "--diff") == [("prices ü.md", 4, 4)]
    shop.write("prices ü.md", "Done too.")
    assert partners(shop, "--diff") == []

    shop.git("clone", "-q", "--depth=2", "--branch=side", shop.path.as_uri(), "../shallow")
    shallow = git.at(str(shop.path.parent / "shallow"))
    assert [entry.subject for entry in commits.latest(shallow, "HEAD", 9) if entry.files] == [
        "Side"
    ]


def test_a_symbols_commits_are_its_own_wherever_it_has_moved(shop):
    for message, factor, sign in [
        ("Add money", 1, "a"),
        (f"Count \x1b[2Jin cents for {TOKEN}", 100, "a"),
        ("Show a sign", 100, "b"),
    ]:
        shop.write("money.py", MONEY.format(factor, sign))
        shop.commit(message)
    shop.write("money.py", MONEY.format("(100)", "b"))
    change(shop, "Reformat", *(f"bulk{n}.py" for n in range(30)))
    shop.git("mv", "money.py", "pay.py")
    shop.write("pay.py", "def new():\n    pass\n\n\n" + MONEY.format(7, "b"))
    shop.text("scan")
    counting, adding = subjects(shop, "cents")
    assert counting.startswith("Count [2Jin cents for ")
    assert TOKEN not in counting
    assert adding == "Add money"
    assert subjects(shop, "show") == ["Show a sign", "Add money"]
    assert subjects(shop, "new") == []


@pytest.mark.skipif(os.name == "nt", reason="the programs are shell scripts")
def test_no_configured_program_starts(shop):
    shop.write(".gitattributes", "* diff=own filter=own\n")
    shop.write("money.py", MONEY.format(1, "a"))
    shop.commit("Add money")
    header, body = shop.git("cat-file", "commit", "HEAD").split("\n\n")
    signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----"
    shop.write(".git/signed", f"{header}\n{signature}\n\n{body}\n")
    shop.git("update-ref", "HEAD", shop.git("hash-object", "-wt", "commit", ".git/signed"))
    shop.write(".git/program", f"#!/bin/sh\ntouch '{shop.path}/started'\n")
    (program := shop.path / ".git/program").chmod(0o755)
    shop.git("config", "log.showSignature", "true")
    for (
        key
    ) in "gpg.program diff.external diff.own.textconv filter.own.clean core.fsmonitor".split():  # noqa: SIM905
        shop.git("config", key, str(program))
    shop.write("money.py", MONEY.format(2, "a"))
    shop.text("scan")
    assert subjects(shop, "cents") == ["Add money"]
    assert shop.json("impact", "--diff")["changed"][0]["symbols"] == ["cents"]
    assert not (shop.path / "started").exists()


def test_without_commits_or_git_the_rest_is_answered(clocked, shop):
    plain = clocked.folder("plain")
    for folder in (shop, plain):
        folder.write("money.py", MONEY.format(1, "a"))
        folder.text("scan")
        assert subjects(folder, "money.py::cents") == partners(folder, "money.py") == []


@pytest.mark.skipif(os.name == "nt", reason="the program is a shell script")
def test_a_slow_git_gives_what_it_has_printed(tmp_path, monkeypatch):
    log = r"a 2026-01-02 One\0\nM\0x.py\0R100\0y.py\0z.py\0M\0cut"
    (tmp_path / "git").write_text(f"#!/bin/sh\nprintf '{log}'\nexec sleep 60\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.defpath}")
    [entry] = commits.parsed(git.run_for(2, str(tmp_path), "log"))
    assert (entry.subject, entry.files, entry.renames) == ("One", ("x.py",), {"z.py": "y.py"})
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    assert git.run_for(2, str(tmp_path), "log") == ""


def test_tests_behind_a_barrel_are_told_apart_and_helpers_left_out(shop):
    def test(body=""):
        return f"import {{ start }} from './server'\ntest('it', () => {{ start({body}) }})\n"

    link = "import { loader } from './loader'\nexport function httpBatchLink() { loader() }"
    for file, text in {
        "src/loader.ts": "export function loader() {}",
        "src/httpBatchLink.ts": link,
        "src/index.ts": "export * from './httpBatchLink'",
        "tests/server.ts": "import * as all from '../src'\nexport const start = () => expect(all)",
        "tests/setup.ts": "import '../src'\nexpect.extend({})",
        "tests/__fixtures__/app.test.ts": "import '../../src'\ntest('it', () => {})",
        **{f"tests/another{n}.test.ts": test() for n in range(20)},
        "tests/batching.test.ts": test(),
        "tests/headers.test.ts": test("'httpBatchLink'"),
        "tests/unit.ts": "import { loader } from '../src/loader'\nit('loads', loader)",
    }.items():
        shop.write(file, text)
    shop.commit()
    for n in range(3):
        shop.write("src/loader.ts", f"export function loader() {{ return {n} }}")
        shop.write("e2e/command.test.ts", f"test('it', () => run({n}))")
        shop.commit()
    shop.text("scan")
    tests = {one["file"]: one["reason"] for one in shop.json("impact", "src/loader.ts")["tests"]}
    assert dict([*tests.items()][:4]) == {
        "tests/unit.ts": "uses it",
        "e2e/command.test.ts": "changed with it 3 times",
        "tests/headers.test.ts": "4 steps away, names httpBatchLink",
        "tests/batching.test.ts": "4 steps away",
    }
    assert len(tests) == 24
