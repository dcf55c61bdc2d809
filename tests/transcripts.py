"""Synthetic Claude Code transcripts.

Transcript(lab).user("Which port?").assistant("8443.").index()
"""

import json
import re
import uuid
from datetime import datetime, timedelta


class Transcript:
    """A session in a harness Folder. `fields` go into every record, or into one."""

    def __init__(self, folder, session=None, start="2026-03-02T09:00:00", **fields):
        self.folder = folder
        self.session = session or str(uuid.uuid4())
        self.time = datetime.fromisoformat(start).replace(tzinfo=None)
        self.fields = {"cwd": str(folder.path), "gitBranch": "main", "entrypoint": "cli", **fields}
        self.records = []
        slug = re.sub("[^A-Za-z0-9]", "-", self.fields["cwd"])
        self.path = folder.machine.home / ".claude/projects" / slug / f"{self.session}.jsonl"

    def record(self, type, **fields):
        self.time += timedelta(seconds=1)
        stamp = f"{self.time:%Y-%m-%dT%H:%M:%S}.000Z"
        own = {"uuid": str(uuid.uuid4()), "sessionId": self.session, "timestamp": stamp}
        self.records.append({"type": type, **own, **self.fields, **fields})
        return self

    def user(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, content, **fields):
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        return self.record("assistant", message={"role": "assistant", "content": blocks}, **fields)

    def command(self, name, args=""):
        return self.user(f"<command-name>{name}</command-name><command-args>{args}</command-args>")

    def tool(self, name, result="", **given):
        call = f"toolu_{uuid.uuid4().hex}"
        self.assistant([{"type": "tool_use", "id": call, "name": name, "input": given}])
        return self.user([{"type": "tool_result", "tool_use_id": call, "content": result}])

    def reject(self, typed, name="Bash", **given):
        """A tool call that the user refused with these words."""
        told = (
            "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. "
            "if it was a file edit, the new_string was NOT written to the file). To tell you how "
            f"to proceed, the user said:\n{typed}"
        )
        self.tool(name, told, **given)
        self.records[-1]["message"]["content"][0]["is_error"] = True
        return self

    def write(self):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text("".join(json.dumps(record) + "\n" for record in self.records))
        return self.path

    def index(self):
        """Into the folder's instance."""
        return self.folder.json("index-chat", "--from", self.write())
