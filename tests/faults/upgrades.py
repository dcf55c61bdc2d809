"""Work to kill that follows an upgrade: a store's migration, and the redaction of what it held."""

import time

import psutil

from faults.conversations import Learning
from faults.kills import Work, opened, stage_of, value_in
from harness import eventually
from margent_daemon.admin import migrations
from margent_daemon.text.words import stems_of
from transcripts import Transcript

_SCHEMA = "SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY type = 'table'"
_COLUMNS = "SELECT name FROM pragma_table_info(?)"


def _take_back(db, format_):
    """Drops what later migrations have added."""
    with opened(":memory:") as model:
        for migration in (m for m in migrations.STORE if m.number <= format_):
            model.execute(migration.sql).fetchall()
        wanted = set(model.execute(_SCHEMA))
        for kind, name, sql in db.execute(_SCHEMA).fetchall():
            if columns := kind == "table" and set(model.execute(_COLUMNS, (name,))):
                for (column,) in set(db.execute(_COLUMNS, (name,))) - columns:
                    db.execute(f"ALTER TABLE {name} DROP COLUMN {column}")
            elif (kind, name, sql) not in wanted:
                db.execute(f"DROP {kind} IF EXISTS {name}")
        for *_, sql in wanted - set(db.execute(_SCHEMA)):  # what they have dropped or replaced
            db.execute(sql)
    db.pragma("user_version", format_)


def old_store(rig, name, format_, change=lambda db: None):
    """A copy of the shop's store in an earlier format, as another instance. Returns its file."""
    draft = rig.machine.folder(name).path  # where no daily backup meets it half made
    with opened(rig.machine.data / "shop/margent.db") as source:
        source.execute("VACUUM INTO ?", (str(draft / "margent.db"),))
    with opened(draft / "margent.db") as db:
        db.pragma("synchronous", "off")
        with db:
            _take_back(db, format_)
            change(db)
        db.pragma("journal_mode", "wal")
    return draft.rename(rig.machine.data / name) / "margent.db"


class Migrations(Work):
    """A store of an earlier format appears, and is migrated by the first request to it."""

    def __init__(self, rig, is_large=False):
        super().__init__(rig)
        rig.line.outcome(*Learning(rig).prepare())

    def prepare(self):
        rig, self._name = self.rig, f"old-{self.round}"
        self._held = self._contents(None)
        self._format = rig.pick.choice(migrations.STORE[:-1]).number
        self._path = old_store(rig, self._name, self._format)
        return [rig.line.request("list", instance=self._name)]

    def _contents(self, instance):
        messages = self.rig.ask("chat.list", instance=instance, page_size=1)["total"]
        return self.rig.memories(instance), messages

    def stage(self):
        found = value_in(self._path, "PRAGMA user_version")
        assert found in (self._format, migrations.STORE[-1].number)
        if found > self._format:
            return "all stored"
        has_begun = any(self.rig.machine.data.glob(f".backups/{self._name}/*"))
        return "partly stored" if has_begun else "nothing stored"

    def verify(self, answers):
        assert self._contents(self._name) == self._held
        self.rig.ask("suggestions", instance=self._name)  # which reads what the migration queued
        query, shop = "SELECT id FROM instructions ORDER BY id", self.rig.machine.data / "shop"
        assert value_in(self._path, query) == value_in(shop / "margent.db", query) is not None
        self.rig.check()
        self.rig.ask("instances.remove", name=self._name, yes=True)


class Redaction(Work):
    """A daemon starts, and finds a released store whose conversations have a password in clear."""

    is_a_job = True
    _MESSAGES, _PASSWORD, _BLANK = 600, "zq8xv3kt7pw1", "BLANK"

    def __init__(self, rig, is_large=False):
        super().__init__(rig)
        transcript = Transcript(rig.shop)
        for _ in range(self._MESSAGES):
            transcript.assistant(f"{rig.words(30)} {self._BLANK} {rig.words(30)}")
        rig.ask("index-chat", **{"from": str(transcript.write())})

    def _put_in_clear(self, db):
        told = f"mysql -u root -p{self._PASSWORD} shop"
        db.execute("UPDATE chat_messages SET text = replace(text, ?, ?)", (self._BLANK, told))
        for n, text in db.execute("SELECT n, text FROM chat_messages").fetchall():
            words = " ".join(stems_of(text))
            db.execute("REPLACE INTO chat_words (rowid, body) VALUES (?, ?)", (n, words))

    def prepare(self):
        self.rig.stop()
        self._name = f"clear-{self.round}"
        self._path = old_store(self.rig, self._name, 12, self._put_in_clear)
        self.rig.start()
        return []

    def _has_finished(self):
        is_migrated = value_in(self._path, "PRAGMA user_version") > 12
        return is_migrated and value_in(self._path, "SELECT is_finished FROM chat_redaction")

    def wait(self):
        while not self._has_finished():
            try:
                if self.rig.daemon.status() == psutil.STATUS_ZOMBIE:
                    return False
            except psutil.NoSuchProcess:
                return False
            time.sleep(0.01)
        return True

    def _holding(self, text):
        return value_in(self._path, "SELECT count(*) FROM chat_messages WHERE instr(text, ?)", text)

    def stage(self):
        return stage_of(self._MESSAGES - self._holding(self._PASSWORD), self._MESSAGES)

    def verify(self, answers):
        eventually(self._has_finished)
        assert self._holding("mysql -u root") == self._MESSAGES
        self.rig.check_no_file_holds(self._PASSWORD, self._path.parent)
        self.rig.ask("instances.remove", name=self._name, yes=True)
