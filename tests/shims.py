"""A host's end of `margent-mcp`."""

import json
import subprocess

from harness import BIN


class Shim(subprocess.Popen):
    """`margent-mcp`, spoken to in raw lines."""

    def __init__(self, folder, command=(BIN / "margent-mcp",)):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        super().__init__(command, cwd=folder.path, env=folder.machine.env, **pipes)

    def say(self, **message):
        self.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.stdin.flush()

    def call(self, request_id, tool, meta=None, **arguments):
        params = {"name": tool, "arguments": arguments, "_meta": meta}
        self.say(id=request_id, method="tools/call", params=params)

    def hear(self):
        return json.loads(self.stdout.readline())

    def ping(self):
        self.say(id="ping", method="ping")
        assert self.hear() == {"jsonrpc": "2.0", "id": "ping", "result": {}}
