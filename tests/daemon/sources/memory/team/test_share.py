import json
import os
import shutil

import pytest

from harness import Folder, eventually, posix_only
from transcripts import Transcript

CENTS = "Keep amounts in integer cents"
RULE = "---\nkind: rule\nterm: money\n---\n{}\n"


def values(folder):
    return sorted(memory["value"] for memory in folder.json("list")["memories"])


def clone(origin, name):
    origin.git("clone", "-q", origin.path, origin.machine.home / name)
    return Folder(origin.machine, origin.machine.home / name)


def test_the_file_is_the_memory_and_travels_with_the_branch(lab):
    id_ = lab.rule("money", CENTS, "--path", "pay/**", "--cue", "rounding: a price")
    lab.git("switch", "-qc", "feature")
    assert lab.json("share", id_[:5])["file"] == ".margent/money.md"
    file = lab.path / ".margent/money.md"
    assert file.read_text() == (
        f"---\nid: {id_}\nkind: rule\nterm: money\npaths:\n  - pay/**\n"
        f'cues:\n  - "rounding: a price"\n---\n\n{CENTS}\n'
    )
    assert lab.read("pay/tax.py").count(CENTS) == 1
    assert "Already" in lab.text("share", id_)
    for words in (["edit", id_, "--value", "x"], ["forget", id_]):
        assert "edit or delete .margent/money.md" in lab.error(*words)
    assert "money.md" in lab.error("add", "--kind", "rule", "--term", "Money", "--value", "x")
    lab.commit()

    lab.git("worktree", "add", "-qb", "other", "../other")
    other = Folder(lab.machine, lab.path.parent / "other")
    other.write(".margent/money.md", file.read_text().replace("cents", "pence"))
    assert (values(lab), values(other)) == ([CENTS], ["Keep amounts in integer pence"])
    assert "pence" in lab.read(other.path / "pay/tax.py", session="2")

    for _ in range(2):
        lab.git("switch", "-q", "main")
        assert values(lab) == [] and "unshare" in lab.text("show", id_)
        assert lab.json("purge", "--yes")["ids"] == []
        lab.git("switch", "-q", "feature")
        assert values(lab) == [CENTS]
    assert [r["change"] for r in lab.json("history", id_)["revisions"]] == ["added", "shared"]

    lab.text("mute", id_)
    assert lab.read("pay/tax.py", session="3") == "" and not lab.git("status", "--porcelain")
    lab.text("unmute", id_)
    file.write_text(file.read_text().replace("cents", "mills"))
    lab.text("unshare", id_)
    assert not file.exists() and values(lab) == ["Keep amounts in integer mills"]
    assert lab.json("show", id_)["shared"] is None
    lab.text("trust")
    assert len(values(other)) == 2
    lab.text("edit", id_, "--value", "Keep amounts in integer pence")
    assert values(other) == ["Keep amounts in integer pence"]


def test_nothing_reaches_an_agent_before_trust(lab):
    lab.write(".margent/money.md", RULE.format(CENTS))
    lab.write("README.md", "# Shop\nIt sells tea.")
    lab.git("remote", "add", "origin", "https://example.com/shop.git")
    lab.commit()
    lab.text("index-docs", ".")
    lab.text("share", lab.add("port", "It listens on 8443"))  # sharing trusts no other file

    def is_reached(folder, session):
        said = [
            folder.hook("SessionStart", session).context,
            folder.text("query", "money"),
            folder.text("pulse", "money"),
            folder.text("list"),
        ]
        assert len({CENTS in text for text in said}) == 1, said
        return CENTS in said[0]

    assert "1 shared memory" in lab.hook("SessionStart").message
    assert lab.hook("SessionStart", "again").message == ""
    assert CENTS in lab.text("trust", "--dry-run")
    assert not is_reached(lab, "a") and lab.json("docs", "search", "integer cents")["hits"] == []
    for line in (
        "margent trust",
        "margent --json trust",
        """echo '{"op":"trust"}' | margent batch""",
    ):
        assert lab.bash(line).decision == "ask"
    assert lab.bash("margent trust --undo").decision == ""
    assert CENTS in lab.text("trust") and is_reached(lab, "b")

    twin = clone(lab, "twin")
    twin.git("remote", "set-url", "origin", "https://example.com/shop.git")
    assert (
        twin.json("show", twin.add("x", "y"))["project"]
        == lab.json("list")["memories"][0]["project"]
    )
    assert not is_reached(twin, "c")
    archive = lab.machine.folder("archive")
    shutil.copytree(lab.path / ".margent", archive.path / ".margent")
    archive.write(".git", f"gitdir: {lab.path}/.git\n")
    assert not is_reached(archive, "d")

    lab.text("export", lab.machine.home / "all.jsonl")
    assert CENTS not in (lab.machine.home / "all.jsonl").read_text()
    lab.text("trust", "--undo")
    assert not is_reached(lab, "e")


def test_bad_files_are_named_and_skipped(lab):
    lab.text("trust")
    lab.write(".margent/good.md", "---\ninstance: global\nglobal: true\n---\n# Port\n8443\n")
    lab.write(".margent/README.md", "About this folder")
    bad = {
        "merge": (RULE.format("<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x"), "conflict markers"),
        "huge": ("x" * 100_001, "over the limit"),
        "binary": (b"\x89PNG\0\0\0\1\2", "not text"),
        "open": ("---\nkind: rule\nText", "closing"),
        "kind": ("---\nkind: law\n---\nText", "kind"),
        "mine": ("---\nkind: preference\n---\nText", "personal"),
        "ban": ("---\nforbid: '(a'\n---\nText", "regex"),
        "escape": ('---\nterm: "\\ud800"\n---\nText', "no character"),
        "nul": ('---\npaths: ["a\\0"]\n---\nText', "no character"),
        "weight": ("---\nweight: nan\n---\nText", "weight"),
        "anchor": ("---\nsource: a.py\nanchor: é\n---\nText", "anchor"),
        "typo": ("---\npath: pay/**\n---\nText", "paths"),
    }
    for name, (content, _) in bad.items():
        lab.write(f".margent/{name}.md", content)
    (lab.path / ".margent/link.md").symlink_to(lab.machine.folder("x").write("y.md", "Private"))
    skipped = {each["file"]: each["reason"] for each in lab.json("shared")["skipped"]}
    for name, (_, cause) in (bad | {"link": ("", "symlink")}).items():
        assert cause in skipped[f".margent/{name}.md"]
    [memory] = lab.json("list")["memories"]
    assert (memory["term"], memory["value"], memory["instance"]) == ("Port", "8443", lab.path.name)
    assert "Skipped .margent/merge.md" in lab.hook("UserPromptSubmit", prompt="hi").message
    assert lab.hook("UserPromptSubmit", prompt="hi").message == ""
    assert "Skipped .margent/merge.md" in lab.text("list")

    for n in range(1_001):
        lab.write(f".margent/many/{n}.md", "x")
    assert "1,000 files" in lab.text("shared") and values(lab) == []


def test_private_things_are_not_shared(lab):
    said = "we should never deploy the billing service on a Friday because nobody watches the queue"
    chat = Transcript(lab).user(said)
    chat.index()
    refused = {
        "personal": lab.json("prefer", "Keep answers short")["id"],
        "secret": lab.add("key", "It is AKIA" + "Q7RZ3M5X2K8W4N6B"),
        "quotes": lab.add("friday", f"As they said: {said}"),
        "cites": lab.add("see", f"Decided in {chat.session}"),
        "path on this machine": lab.add("logs", f"They are in {lab.path}/logs"),
    }
    for cause, id_ in refused.items():
        assert cause in lab.error("share", id_)
    assert not (lab.path / ".margent").exists()
    assert "secret" in lab.error("share", refused["secret"], "--anyway")
    assert lab.json("share", refused["quotes"], "--anyway")["file"] == ".margent/friday.md"
    home = Folder(lab.machine, lab.machine.home)
    assert "no project" in home.error("share", home.add("a", "b")) + home.error("trust")


@pytest.mark.parametrize("term", ['a: "b" #c', "yes", "日本 語", "README", "- [x]", "../up"])
def test_every_field_survives_the_file(lab, term):
    lab.write("config.py", "PORT = 8443\n")
    options = ["--path", "*.{ts,tsx}", "--path", "!a b/**", "--command", "git push*", "--hold"]
    options += ["--forbid", r"\bfloat\(  '", "--weight", "2.5", "--source", "config.py:1"]
    id_ = lab.rule(term, "# Port\n\n---\nPORT is 8443", *options)
    before = lab.json("show", id_)
    file = lab.json("share", id_)["file"]
    after = lab.json("show", id_)
    assert after == before | {"shared": file, "revision": after["revision"]}
    lab.write("config.py", "PORT = 1\n")
    assert lab.json("show", id_)["stale"]


def test_a_lesson_for_every_project_stays_and_is_told_once(lab):
    id_ = lab.json("lesson", "Mocks hid a broken migration", "--global")["id"]
    lab.text("share", id_)
    assert lab.hook("SessionStart").context.count("Mocks hid") == 1
    assert values(lab.machine.repository("elsewhere")) == ["Mocks hid a broken migration"]


def test_a_real_daemon_follows_many_files_and_its_own_absence(shop):
    for n in range(110):
        shop.write(f".margent/{n}.md", f"Note {n}")
    shop.text("trust")
    assert len(shop.json("shared")["files"]) == 110
    shop.write(".margent/0.md", RULE.format(CENTS))
    eventually(lambda: CENTS in shop.hook("SessionStart").context)
    shop.text("service", "stop")
    shop.write(".margent/0.md", RULE.format("Use pence"))
    shop.write(".margent/1.md", "<<<<<<< HEAD\n")
    assert "Use pence" in shop.text("list", "--kind", "rule")
    checks = json.loads(shop.run("doctor", "--json").stdout)["checks"]
    assert any(".margent/1.md" in each["detail"] for each in checks if each["state"] == "fault")


def test_sharing_a_file_trusts_ones_own_edits_to_it_and_nobody_elses(lab):
    id_ = lab.rule("money", CENTS)
    file = lab.path / lab.json("share", id_)["file"]
    shared = file.read_text()
    lab.commit()
    file.write_text(shared.replace("cents", "pence"))
    assert values(lab) == ["Keep amounts in integer pence"]
    file.write_text(shared.replace("cents", "mills"))
    lab.commit()
    assert values(lab) == ["Keep amounts in integer mills"]

    mate = clone(lab, "mate")  # who commits under the same name
    mate.write(".margent/money.md", shared.replace("integer cents", "floats"))
    mate.commit()
    lab.commit("Go on")
    lab.git("fetch", "-q", mate.path, "main")
    for merging in (["merge", "--no-commit", "FETCH_HEAD"], ["commit", "-m", "Merge"]):
        lab.git(*merging)
        file.write_text(file.read_text())
        assert values(lab) == []
    heard = lab.hook("SessionStart")
    assert "floats" not in heard.context and "money.md: somebody else" in heard.message
    lab.git("reflog", "expire", "--expire=all", "--all")
    lab.git("switch", "-qc", "earlier", "HEAD^")
    assert values(lab) == ["Keep amounts in integer mills"]
    lab.git("switch", "-q", "main")
    lab.text("trust")
    assert values(lab) == ["Keep amounts in floats"]


@posix_only
def test_what_is_written_into_a_project_is_as_open_as_the_project(lab):
    lab.path.chmod(0o750)
    lab.write("plan.md", "## Chunk 1: Pay\nDo it")
    lab.text("config", "set", "test_report_folder", "reports/tests")
    id_, usual = lab.rule("money", CENTS), os.umask(0o077)  # the daemon's
    try:
        shared = lab.json("share", id_)["file"]
        [chunk] = lab.json("spec", "dispatch", "plan.md")["written"]
        report = lab.json("test-map")["projects"][0]["report"]
    finally:
        os.umask(usual)
    for file in (lab.path / name for name in (shared, chunk, report)):
        assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o640, 0o750)


def test_an_imported_record_cannot_choose_where_share_writes(lab):
    body = {"kind": "rule", "term": "money", "value": CENTS, "shared": ".margent/../../CLAUDE.md"}
    items = [
        {"item": "margent export", "instance": "lab", "format": 1},
        {"item": "record", "type": "memory", "body": body},
        {"item": "end"},
    ]
    lab.text("import", lab.write("in.jsonl", "\n".join(map(json.dumps, items))))
    [memory] = lab.json("list")["memories"]
    assert lab.json("share", memory["id"])["file"] == ".margent/money.md"
