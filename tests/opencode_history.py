"""A made-up OpenCode store, in the tables of version 1 or 2."""

import itertools
import json

import apsw

_SESSION = "id PRIMARY KEY, parent_id, directory, title, time_created, time_updated"
_TABLES = f"""
PRAGMA journal_mode = wal;
CREATE TABLE IF NOT EXISTS credential (value);
CREATE TABLE IF NOT EXISTS session ({_SESSION});
CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, time_updated, data);
CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, data);
CREATE TABLE IF NOT EXISTS session_v2 ({_SESSION}, fork_session_id);
CREATE TABLE IF NOT EXISTS session_message
    (id PRIMARY KEY, session_id, time_created, time_updated, data, type, seq);
CREATE TABLE IF NOT EXISTS session_part (message_id, ordinal, data);
"""
NOTE = "<margent-hook>\n1: error: A NOTE\n</margent-hook>"


class History:
    def __init__(self, folder, version):
        self.folder, self.version = folder, version
        self.path = folder.machine.folder(".local/share/opencode").path / "opencode.db"
        self.db = apsw.Connection(str(self.path))
        self.db.execute(_TABLES).fetchall()
        self.times = itertools.count(1_772_442_000_000, 1000)
        self.open("ses_1")

    def open(self, session, parent=None, is_fork=False):
        self.session, now = session, next(self.times)
        title = "Tax (fork #1)" if is_fork and self.version == 1 else "Tax"
        row = (session, parent, str(self.folder.path), title, now, now)
        if self.version == 1:
            self.db.execute("INSERT INTO session VALUES (?, ?, ?, ?, ?, ?)", row)
        else:
            query = "INSERT INTO session_v2 VALUES (?, ?, ?, ?, ?, ?, ?)"
            self.db.execute(query, (*row, "ses_1" if is_fork else None))

    def user(self, text, at=None):
        if self.version == 2:
            return self._message("user", {"text": text, "metadata": {"margent": NOTE}}, [], at)
        parts = [{"type": "text", "text": text}, {"type": "text", "text": "X", "synthetic": True}]
        return self._message("user", {}, parts, at)

    def assistant(self, *parts, at=None, is_finished=True):
        parts = [{"type": "text", "text": p} if isinstance(p, str) else p for p in parts]
        parts.append({"type": "reasoning", "text": "THOUGHT"})
        return self._message(
            "assistant", {"time": {"completed": 1} if is_finished else {}}, parts, at
        )

    def tool(self, name, given, output="", error=None, **metadata):
        state = {"status": "error" if error else "completed", "input": given, "metadata": metadata}
        id_ = f"call_{next(self.times)}"
        if self.version == 1:
            state |= {"output": f"{output}\n\n{NOTE}", "error": error}
            return {"type": "tool", "tool": name, "callID": id_, "state": state}
        content = [{"type": "text", "text": text} for text in (output, NOTE)]
        state |= {"content": content, "error": {"message": error}}
        return {"type": "tool", "name": name, "id": id_, "state": state}

    def _message(self, role, data, parts, at):
        """Writes a message, or writes again the one of that time. Returns its time."""
        now = next(self.times)
        at = at or now
        id_ = f"msg_{self.session}_{at}"
        row = (id_, self.session, at, now, json.dumps(data | {"role": role}))
        if self.version == 1:
            self.db.execute("REPLACE INTO message VALUES (?, ?, ?, ?, ?)", row)
            rows = [(f"{id_}_{n:03}", id_, json.dumps(part)) for n, part in enumerate(parts)]
            self.db.executemany("REPLACE INTO part VALUES (?, ?, ?)", rows)
        else:
            query = "REPLACE INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)"
            self.db.execute(query, (*row, role, at))
            self.db.execute("DELETE FROM session_part WHERE message_id = ?", (id_,))
            rows = [(id_, n, json.dumps(part)) for n, part in enumerate(parts)]
            self.db.executemany("INSERT INTO session_part VALUES (?, ?, ?)", rows)
        return at
