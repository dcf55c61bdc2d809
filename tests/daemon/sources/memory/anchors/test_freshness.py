import os
import time

import pytest
from msgspec.structs import replace

from margent_daemon.sources.memory.anchors import freshness, passages

COMPOSE = """\
# Café services
staging:
  host: db
  port: 5432
  user: app

production:
  host: db
  port: 5432
  user: app

cache:
  size: 512
"""
GUIDE = """\
# Guide

Releases are announced in the chat.

## How to deploy

```sh
# Backups
```

Deploy on Tuesdays, after the smoke tests pass.
Ask for help if in doubt.

## Backups

They run nightly.
"""
STAGING_CHANGED = COMPOSE.replace("5432", "5433", 1)


def is_stale(folder, id_):
    return folder.json("show", id_)["stale"]


@pytest.fixture
def port(lab):
    lab.write("compose.yml", COMPOSE)
    return lab.add("staging port", "5432", "--source", "compose.yml:4")


@pytest.mark.parametrize("within", ["", ":4", ":3-4", ":4:3", "#L4", "#staging", "::port", ":99"])
def test_only_a_change_to_its_own_lines_makes_it_stale(lab, within):
    lab.write("compose.yml", COMPOSE)
    id_ = lab.add("staging port", "5432", "--source", f"compose.yml{within}")
    staging, production, cache = COMPOSE.split("\n\n")
    harmless = {
        "an edit elsewhere": COMPOSE.replace("512", "1024"),
        "an edit next to it": COMPOSE.replace("user: app", "user: web", 1),
        "lines above": "version: 3\nname: shop\n" + COMPOSE,
        "moved": "\n".join([cache, production, staging]),
        "another copy": COMPOSE + "qa:\n  host: db\n  port: 5432\n",
        "its twin changed": "\n".join([staging, production.replace("5432", "6432"), cache]),
        "its twin removed": f"{staging}\n{cache}",
        "indented": COMPOSE.replace("  ", "\t"),
        "no-break spaces": COMPOSE.replace(": ", ":\xa0"),
        "CRLF and a BOM": COMPOSE.replace("\n", "\r\n").encode("utf-8-sig"),
        "UTF-16": COMPOSE.encode("utf-16"),
        "Windows-1252": COMPOSE.encode("cp1252"),
    }
    harmful = {
        "changed": STAGING_CHANGED,
        "lengthened": COMPOSE.replace("5432", "54320", 1),
        "commented out": COMPOSE.replace("port", "# port", 1),
        "removed": f"{production}\n{cache}",
        "emptied": "",
    }
    for name, content in {**harmless, **harmful, "reverted": COMPOSE}.items():
        lab.write("compose.yml", content)
        assert is_stale(lab, id_) == (name in harmful), name


@pytest.mark.parametrize(
    ("content", "term", "value", "lines"),
    [
        (COMPOSE, "prod port", "5432", "9"),
        ("[test]\nworkers = 4\n[web]\nworkers = 4\n", "web workers", "4", "4"),
        (
            "# The request timeout is 30\nTIMEOUT = 30\nRETRIES = 3\n",
            "request timeout",
            "30 s",
            "2",
        ),
        ("a = 1\nTOKEN_LIFETIME = 900\n", "token lifetime", "15 minutes", "2"),
        ("regions:\n- paris\n- oslo\nname: x\n", "regions", "Paris and Oslo", "2,3"),
        (GUIDE, "deploy day", "Tuesdays, once smoke tests are green", "11"),
        ("概要\n数据库端口是五千\n其他\n", "数据库端口", "五千", "2"),
    ],
    ids=["nested", "section", "comment", "other unit", "list", "prose", "Chinese"],
)
def test_a_bare_path_is_anchored_to_the_lines_that_support_it(lab, content, term, value, lines):
    lab.write("f.txt", content)
    said = lab.text("add", "--term", term, "--value", value, "--source", "f.txt")
    assert f"Anchored to f.txt:{lines}." in said


@pytest.mark.parametrize("heading", ["how-to-deploy", "How to deploy", "How%20to%20deploy"])
def test_a_heading_bounds_the_lines(lab, heading):
    lab.write("guide.md", GUIDE)
    supported = lab.add("deploy day", "Tuesdays", "--source", f"guide.md#{heading}")
    reworded = lab.add("shipping", "weekly", "--source", f"guide.md#{heading}")
    for old, stale in [("nightly", []), ("doubt", [reworded]), ("Tuesdays", [supported, reworded])]:
        lab.write("guide.md", GUIDE.replace(old, "x"))
        assert [memory["id"] for memory in lab.json("verify")["stale"]] == stale


def test_the_mark_and_its_reason_are_shown_everywhere(lab, port):
    lab.rule("binding", "Bind to 5432", "--path", "db/**", "--source", "compose.yml:4")
    assert lab.run("verify").status == 0
    lab.write("compose.yml", STAGING_CHANGED)
    prompt = "connect the report to the staging port"
    for said in (
        lab.text("query", "staging port"),
        lab.text("query", "production port"),
        lab.text("list"),
        lab.text("show", port),
        lab.text("verify"),
        lab.text("hint", prompt),
        lab.prompt(prompt),
        lab.read("db/pool.py"),
    ):
        assert "stale" in said.lower() and "compose.yml have changed" in said
    assert lab.run("verify").status == 1


def test_it_is_judged_in_the_callers_worktree(clocked, lab, port):
    lab.commit()
    lab.git("worktree", "add", "-q", "../branch")
    branch = clocked.folder("branch")
    branch.write("compose.yml", STAGING_CHANGED)
    assert (is_stale(lab, port), is_stale(branch.at("sub"), port)) == (False, True)


def test_a_global_memory_is_judged_in_the_project_of_its_source(clocked, lab):
    lab.write("compose.yml", COMPOSE)
    id_ = lab.add("cache size", "512", "--source", "compose.yml", "--global")
    other = clocked.repository("other")
    other.write("compose.yml", "unrelated")
    assert not is_stale(other, id_)
    lab.write("compose.yml", COMPOSE.replace("512", "1"))
    assert is_stale(other, id_)


def test_a_file_in_no_project_is_anchored_too(clocked, lab):
    notes = clocked.folder("notes")
    notes.write("c#.txt", "editor: helix\n")
    id_ = lab.add("editor", "helix", "--source", "~/notes/c#.txt")
    notes.write("c#.txt", "editor: vim\n")
    assert is_stale(lab, id_)


@pytest.mark.parametrize("source", ["a meeting", "https://example.com/a#b", "later.md:3", "src"])
def test_a_source_that_is_no_file_is_kept_unanchored(lab, source):
    lab.at("src")
    memory = lab.json("show", lab.add("port", "1", "--source", source))
    assert (memory["source"], memory["stale"], lab.json("verify")["checked"]) == (source, False, 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"\0\1\2", "not text"), (b"x" * 5 * 2**20, "4 MB")],
    ids=["binary", "big"],
)
def test_a_file_that_cannot_be_anchored_to_is_named(lab, content, cause):
    lab.write("blob", content)
    assert cause in lab.text("add", "--term", "t", "--value", "v", "--source", "blob")
    assert lab.json("list")["memories"][0]["stale"] is False


def test_without_a_supporting_line_it_rests_on_the_file_alone(lab):
    file = lab.write("compose.yml", COMPOSE)
    said = lab.text("add", "--term", "mascot", "--value", "otter", "--source", "compose.yml")
    assert "No line of compose.yml" in said
    file.write_text("other")
    assert lab.json("verify")["total"] == 0
    file.unlink()
    assert lab.json("verify")["stale"][0]["stale_reason"] == "compose.yml is gone"


def test_a_pipe_in_the_files_place_is_not_read(lab, port):
    (lab.path / "compose.yml").unlink()
    os.mkfifo(lab.path / "compose.yml")
    assert "no longer a file" in lab.text("show", port)


def test_confirm_follows_the_line_that_took_its_place(lab, port):
    changed = "version: 3\nname: shop\n" + COMPOSE.replace("5432", "5432 # fixed", 1)
    lab.write("compose.yml", changed)
    confirmed = lab.json("confirm", port)
    assert (confirmed["stale"], confirmed["source"]) == (False, "compose.yml:6")
    lab.write("compose.yml", changed.replace("5432", "1", 1))
    assert is_stale(lab, port)


def test_confirm_asks_where_a_lost_file_went(lab, port):
    (lab.path / "compose.yml").rename(lab.path / "stack.yml")
    assert "--source" in lab.error("confirm", port)
    assert "Anchored to stack.yml:4" in lab.text("confirm", port, "--source", "stack.yml")


def test_confirm_anchors_to_a_file_that_was_written_later(lab):
    id_ = lab.add("cache size", "512", "--source", "compose.yml")
    lab.write("compose.yml", COMPOSE)
    assert "Anchored to compose.yml:13" in lab.text("confirm", id_)


def test_a_new_value_is_anchored_again_but_another_edit_is_not(lab, port):
    lab.write("compose.yml", STAGING_CHANGED)
    assert lab.json("edit", port, "--cue", "connecting")["stale"]
    assert "STALE" in lab.text("add", "--term", "staging port", "--value", "5432")
    assert not lab.json("edit", port, "--value", "5433")["stale"]
    lab.write("compose.yml", COMPOSE)
    assert is_stale(lab, port)
    lab.add("staging port", "1")
    assert not is_stale(lab, port)


def test_the_sources_text_is_not_stored(clocked, lab):
    lab.write(".env", "API_TOKEN=zebrafish\n")
    lab.add("API token", "in the env file", "--source", ".env:1")
    files = [file for file in clocked.data.rglob("*") if file.is_file()]
    assert not [file for file in files if b"zebrafish" in file.read_bytes()]


def test_a_cached_file_is_read_again_when_only_its_content_differs(lab, port, monkeypatch):
    monkeypatch.setattr(freshness, "_COARSEST_FILE_TIME", 0)
    file = lab.path / "compose.yml"
    before = file.stat()
    assert not is_stale(lab, port)
    time.sleep(0.02)  # a tick of the file system's clock
    file.write_text(STAGING_CHANGED, encoding="utf-8")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert is_stale(lab, port)


# For each format: a file with two sections, and a third that can be added to its end.
SECTIONED = {
    "a.ini": ("[staging]\nreplicas = {}\n\n[prod]\nreplicas = {}\n", "[qa]\nreplicas = 4\n"),
    "a.toml": (
        '[[env]]\nreplicas = {}\nname = "a"\n[[env]]\nreplicas = {}\nname = "b"\n',
        '[[env]]\nreplicas = 4\nname = "c"\n',
    ),
    "a.yml": ("a:\n  web:\n    n: {}\nb:\n  web:\n    n: {}\n", "c:\n  web:\n    n: 4\n"),
    "list.yml": ("- n: {}\n  name: a\n- n: {}\n  name: b\n", "- n: 4\n  name: c\n"),
    "k8s.yaml": (
        "metadata:\n  name: a\nspec:\n  n: {}\n---\nmetadata:\n  name: b\nspec:\n  n: {}\n",
        "---\nmetadata:\n  name: c\nspec:\n  n: 4\n",
    ),
    "a.json": ('{{\n "a": {{\n  "n": {}\n }},\n "b": {{\n  "n": {}\n }}\n}}\n', ""),
    "a.md": (
        "# Ops\n## Dev\n{} pods serve all the traffic.\n## Prod\n{} pods serve all the traffic.\n",
        "## QA\n4 pods serve all the traffic.\n",
    ),
    "a.py": ("class A:\n    n = {}\nclass B:\n    n = {}\n", "class C:\n    n = 4\n"),
    "a.cs": ("class A\n{{\n  int n = {};\n}}\nclass B\n{{\n  int n = {};\n}}\n", ""),
    "a.xml": ("<a>\n  <n>{}</n>\n</a>\n<b>\n  <n>{}</n>\n</b>\n", "<c>\n  <n>4</n>\n</c>\n"),
    "nginx.conf": ("http {{\n  workers {};\n}}\nmail {{\n  workers {};\n}}\n", ""),
    "a.env": ("# staging\nN={}\n# prod\nN={}\n", ""),
}


def _anchored_to_the_4(lab, name, content):
    lab.write(name, content)
    line = next(n for n, text in enumerate(content.splitlines(), 1) if "4" in text)
    return lab.add("prod replicas", "4", "--source", f"{name}:{line}")


@pytest.mark.parametrize("is_released", [False, True], ids=["today's anchor", "released anchor"])
@pytest.mark.parametrize("name", SECTIONED)
def test_its_old_line_in_another_section_is_not_its_line(lab, monkeypatch, name, is_released):
    layout, third = SECTIONED[name]
    if is_released:
        made = passages.passage_at

        def without_sections(*args):
            return replace(passage := made(*args), above=passage.landmark_above)

        monkeypatch.setattr(passages, "passage_at", without_sections)
    id_ = _anchored_to_the_4(lab, name, layout.format(2, 4))
    for content, expected in [
        (layout.format(4, 8), True),
        (layout.format(4, 2), True),
        (layout.format(3, 4), False),
        (layout.format(4, 4), False),
        (layout.format(2, 4) + third, False),
        *([] if is_released else [(layout.format(2, 8) + third, True)]),
    ]:
        lab.write(name, content)
        assert is_stale(lab, id_) == expected, content


INI = "[staging]\nn = 2\nhost = a\n[prod]\nhost = b\nn = 4\nuser = c\n"
NOTES = "# Ops\n## A\nFirst.\nWe run 4 pods in production.\nLast.\n## B\nOther.\n"


@pytest.mark.parametrize(
    ("name", "before", "after", "expected"),
    [
        ("a.ini", INI, "[staging]\nn = 2\nhost = a\n[prod]\nn = 4\nuser = c\nhost = b\n", False),
        ("a.ini", INI, "[prod]\nhost = b\nn = 4\nuser = c\n[staging]\nn = 2\nhost = a\n", False),
        ("a.ini", INI, "[prod]\nn = 4\nhost = b\n[staging]\nn = 2\nhost = a\n", False),
        ("a.ini", INI, INI.replace("= b", "= x").replace("= c", "= y"), False),
        ("a.ini", INI, INI.replace("[prod]", "[production]"), False),
        ("a.ini", INI, "[staging]\nn = 4\nhost = a\n[prod]\nhost = x\nn = 8\nuser = y\n", True),
        ("a.ini", INI, "[staging]\nn = 4\nhost = a\n", True),
        ("a.ini", INI, "[staging]\nn = 4\nhost = a\n[prod]\nhost = b\nuser = c\n", True),
        ("a.ini", INI, INI.replace("n = 4\n", "") + "[qa]\nn = 4\n", True),
        ("a.ini", "[prod]\nn = 4\n[qa]\nhost = a\n", "[prod]\n[qa]\nhost = a\nn = 4\n", True),
        ("a.yml", "prod:\n  n: 4\nqa:\n  host: a\n", "prod:\nqa:\n  host: a\n  n: 4\n", True),
        ("a.md", "## Yes\n- v4\n## No\n- b\n", "## Yes\n## No\n- b\n- v4\n", True),
        ("a.md", "# A\nWe run 4 pods here.\n# B\n", "# A\n# B\nWe run 4 pods here.\n", False),
        ("a.md", NOTES, "# Ops\n## A\nFirst.\nLast.\n## B\nWe run 4 pods in production.\n", False),
        ("a.md", NOTES, NOTES.replace("# Ops", "# Running it").replace("## A", "## Pods"), False),
        ("a.md", "## Yes\n- a\n- v4\n## No\n- b\n", "## Yes\n- a\n## No\n- b\n- v4\n", True),
        ("a.py", "def f():\n  a()\n  n = 4\n", "def f():\n  a()\n  if x:\n    n = 4\n", False),
        ("a.py", "def f():\n  a()\n  n = 4\n", "def g(x):\n  b()\n  n = 4\n", False),
        ("a.py", "A = 1\nN = 4\nB = 2\n", "N = 4\nA = 1\nC = 3\nB = 2\n", False),
    ],
)
def test_a_line_that_only_moved_is_fresh(lab, name, before, after, expected):
    id_ = _anchored_to_the_4(lab, name, before)
    lab.write(name, after)
    assert is_stale(lab, id_) == expected


@pytest.mark.parametrize("within", ["", ":2", "#Ops"])
def test_confirm_follows_reworded_lines(lab, within):
    lab.write("ops.md", "# Ops\nDeploy day is Tuesday.\n# End\n")
    id_ = lab.add("deploy day", "Tuesday", "--source", f"ops.md{within}")
    reworded = "# Ops\nWe ship early in the week,\nright after Monday.\n# End\n"
    lab.write("ops.md", reworded)
    assert "Anchored to ops.md:2-3" in lab.text("confirm", id_)
    assert not is_stale(lab, id_)
    lab.write("ops.md", reworded.replace("Monday", "Thursday"))
    assert is_stale(lab, id_)


@pytest.mark.parametrize("source", [[], ["--source", "ops.md"]])
def test_confirm_asks_for_the_lines_that_it_cannot_find(lab, source):
    lab.write("ops.md", "Start\nDeploy day is Tuesday.\nEnd\n")
    id_ = lab.add("deploy day", "Tuesday", "--source", "ops.md:2")
    lab.write("ops.md", "".join(f"Other {n}\n" for n in range(20)))
    assert "PATH:FIRST-LAST" in lab.error("confirm", id_, *source)
    assert is_stale(lab, id_)
    assert "Anchored to ops.md:3" in lab.text("confirm", id_, "--source", "ops.md:3")
