"""Conversations that the last release stored are redacted again."""

import re
import shlex

import pytest

from harness import PATIENCE_SECONDS
from margent_daemon.admin import redaction_pass
from margent_daemon.runtime.call import Call, Caller
from margent_daemon.sources.conversations import redaction
from released import downgrade
from transcripts import Transcript

AT = "2027-01-01T00:00:00.000Z"
SECRET = "Kp4wS9dLm2Qx"
TOLD = f"postgres://app:{SECRET}@db"
IN_CLEAR = (
    f"UPDATE chat_messages SET text = replace(text, 'MARK', '{TOLD}')",
    f"UPDATE chat_sessions SET title = 'About {TOLD}'",
    f"INSERT INTO chat_uses VALUES ('s', 'c', 'p', 'command', 'psql {TOLD}', '{AT}')",
    f"INSERT INTO chat_places VALUES ('s', 'i', 'p', '{AT}',"
    f""" '{{"goal": "{TOLD}", "instructions": [], "files": [], "todos": []}}')""",
)


def holders(folder):
    files = (file for file in folder.machine.data.rglob("*") if file.is_file())
    pattern = re.compile(SECRET[2:-2].encode(), re.IGNORECASE)
    return {file.parent.parent.name for file in files if pattern.search(file.read_bytes())}


def run_pass(folder):
    redaction_pass.start(folder.machine.core)
    folder.machine.core.jobs.wait(PATIENCE_SECONDS)


@pytest.fixture
def old(lab):
    chat = Transcript(lab)
    for n in range(300):
        chat.user(f"Connect to MARK for report {n}" if n % 7 == 0 else f"Plain question {n}")
    chat.index()
    downgrade(lab, *IN_CLEAR)
    return lab


def test_the_old_text_stays_only_in_the_backups_that_doctor_names(old):
    run_pass(old)
    assert holders(old) == {".backups"}
    assert old.json("chat", "count", "--match", "report")["total"] == 43
    assert old.json("chat", "count", "--match", SECRET)["total"] == 0
    with old.machine.core.stores.open("lab").reading() as db:
        assert not redaction.is_pending(db)
    with Call(old.machine.core, Caller(str(old.path), old.machine.env)).transaction() as call:
        [check] = redaction_pass.check(call)
    for command in check.fix.split(" && "):
        old.text(*shlex.split(command)[1:])
    assert holders(old) == set()


def test_concepts_named_after_a_secret_go(lab):
    chat = Transcript(lab)
    for _ in range(4):
        chat.user(f"The `{SECRET}` and the `BillingGateway` again")
    chat.index()
    assert SECRET in lab.text("concepts", "list")
    downgrade(lab, f"UPDATE chat_messages SET text = replace(text, '`{SECRET}`', '{TOLD}')")
    run_pass(lab)
    assert holders(lab) == {".backups"}
    assert "BillingGateway" in lab.text("concepts", "list")


def test_an_interrupted_pass_resumes_and_a_finished_one_is_not_repeated(old, monkeypatch):
    read, batches = redaction.next_batch, []

    def failing_once(db):
        batches.append(batch := read(db))
        if len(batches) == 2:
            raise OSError
        return batch

    monkeypatch.setattr(redaction, "next_batch", failing_once)
    for _ in range(3):
        run_pass(old)
    assert [batch and batch.after for batch in batches] == [0, 200, 200, None]
    assert holders(old) == {".backups"}


def test_an_old_backup_is_redacted_as_it_is_restored(old):
    run_pass(old)
    [backup] = old.machine.core.stores.backups.sound("lab")
    old.json("restore", backup.id, "--yes")
    assert holders(old) == {".backups"}
    assert old.json("chat", "count", "--match", "report")["total"] == 43


def test_an_export_made_before_the_pass_is_redacted_as_it_is_imported(old, tmp_path):
    old.json("export", tmp_path / "all.jsonl", "--conversations")
    assert SECRET in (tmp_path / "all.jsonl").read_text()
    old.json("import", tmp_path / "all.jsonl", "--instance", "copy")
    listed = old.text("chat", "list", "--match", "report", "--instance", "copy")
    assert "postgres://app" in listed
    assert not any(SECRET.encode() in f.read_bytes() for f in old.machine.data.glob("copy/*.db*"))
