"""Stores and indexes are spoilt, found out and mended."""

import apsw
import pytest

from margent_daemon.admin import migrations
from transcripts import Transcript


def faults(folder):
    checks = folder.json("health", "check")["checks"]
    return {check["name"]: check for check in checks if check["state"] == "fault"}


def outcomes(folder, *flags):
    return [step["outcome"] for step in folder.json("health", "rebuild", *flags)["steps"]]


def spoil(clocked, sql):
    clocked.core.stores.close_all()
    db = apsw.Connection(str(clocked.data / "lab/margent.db"))
    found = db.execute(sql).fetchall()
    db.close()
    return found


def test_every_index_is_checked_and_rebuilt(lab, clocked):
    lab.rule("money", "Use integer cents", "--path", "*.py")
    lab.write("pay.py", "def refund(): pass\n")
    lab.write("docs/a.md", "# Refunds\n\nThey take a fortnight.\n")
    Transcript(lab).user("Which port does the walrus use?").index()
    lab.text("scan", ".")
    lab.text("index-docs", "docs")
    lab.text("concepts", "add", "ledger")
    assert faults(lab) == {}
    words = ("chat_words", "docs_words", "code_names")
    spoil(clocked, ";".join(f"INSERT INTO {t} ({t}) VALUES ('delete-all')" for t in words))
    spoil(clocked, "DELETE FROM memories; DELETE FROM memory_paths; DELETE FROM concepts")
    names = ("memories", "conversations", "code", "documents", "concepts")
    assert faults(lab).keys() >= {f"index of {name}" for name in names}
    assert outcomes(lab, "--dry-run") == ["planned"] and faults(lab)
    assert outcomes(lab) == ["done"] and faults(lab) == {}
    assert "integer cents" in lab.edit("pay.py").context
    assert lab.json("recall", "walrus")["hits"] and lab.json("docs", "search", "fortnight")["hits"]
    assert "pay.py" in lab.text("code", "find", "refund")


def test_a_damaged_search_index_needs_no_consent(lab, clocked):
    lab.add("staging port", "5433")
    spoil(clocked, "UPDATE memory_text_data SET block = x'ffffffff' WHERE id > 10")
    assert faults(lab)["stores"]["fix"] == "margent repair"
    assert outcomes(lab) == ["done"] and faults(lab) == {}
    assert lab.answer("staging port") == "5433"


def test_salvage_waits_for_consent_and_saves_the_rows_around_a_bad_page(lab, clocked):
    for n in range(12):
        lab.add(f"term{n}", f"value{n} " + "filler " * 10)
    query = "SELECT pageno, ncell FROM dbstat WHERE name = 'records' AND pagetype = 'leaf'"
    page, lost = spoil(clocked, query)[2]
    store = clocked.data / "lab/margent.db"
    with open(store, "r+b") as file:
        size = int.from_bytes(file.read(18)[16:])
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    before = store.read_bytes()
    assert faults(lab)["stores"]["fix"] == "margent repair --yes"
    assert outcomes(lab) == ["withheld"] and store.read_bytes() == before
    assert outcomes(lab, "--yes") == ["done", "done"] and faults(lab) == {}
    assert lab.json("list")["total"] == 12 - lost
    assert [file.read_bytes() for file in clocked.data.glob(".backups/*/*.damaged")] == [before]


@pytest.mark.parametrize("name", ["registry.db", "lab/margent.db"])
@pytest.mark.parametrize("spoilt", [lambda b: b"junk" * 2000, lambda b: b[: len(b) // 8192 * 4096]])
def test_a_ruined_file_is_replaced(lab, clocked, name, spoilt):
    lab.add("staging port", "5433")
    clocked.core.stores.close_all()
    (clocked.data / name).write_bytes(spoilt((clocked.data / name).read_bytes()))
    assert "is damaged" in faults(lab)["stores"]["summary"]
    assert set(outcomes(lab, "--yes")) == {"done"} and faults(lab) == {}


def test_a_newer_store_is_left_alone(lab, clocked):
    lab.add("staging port", "5433")
    spoil(clocked, "PRAGMA user_version = 9999")
    assert faults(lab)["stores"]["fix"] == "margent upgrade"
    assert outcomes(lab, "--yes") == ["failed"]
    assert spoil(clocked, "PRAGMA user_version") == [(9999,)]


def test_a_failing_capture_is_a_fault_until_it_works(lab, clocked):
    lab.add("staging port", "5433")
    transcript = Transcript(lab).user("Which port?").write()
    spoil(clocked, "ALTER TABLE chat_erased RENAME TO away")
    lab.hook("Stop", transcript_path=str(transcript))
    spoil(clocked, "ALTER TABLE away RENAME TO chat_erased")
    lab.text(*faults(lab)["capture"]["fix"].split()[1:])
    assert faults(lab) == {} and lab.json("chat", "list")["total"] == 1


def test_a_lasting_failure_is_told_to_the_user_once_a_day(lab, clocked):
    lab.add("staging port", "5433")
    spoil(clocked, "PRAGMA user_version = 9999")

    def told(after, **env):
        clocked.now += after
        heard = lab.hook("UserPromptSubmit", prompt="Which staging port is it?", env=env)
        assert heard.context == ""
        return heard.message

    assert [told(1) for _ in range(4)] == [""] * 4
    assert told(600, CLAUDE_CODE_ENTRYPOINT="sdk-cli") == ""
    assert told(1).endswith("Run `margent doctor`.")
    assert told(80_000) == "" and told(7_000).count("\n") == 0 and told(90_000)
    spoil(
        clocked,
        f"PRAGMA user_version = {migrations.STORE[-1].number}",
    )
    clocked.now += 90_000
    assert lab.hook("UserPromptSubmit", prompt="Which staging port is it?").message == ""
