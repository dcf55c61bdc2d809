import json
import sys

import pytest

from margent_daemon.sources.conversations import transcript

ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
WRAPPED = (
    "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nPage it"
)


def item(kind, id_, **fields):
    return "event_msg", {"type": "item_completed", "item": {"type": kind, "id": id_, **fields}}


def call(name, id_, text):
    return "response_item", {
        "type": "custom_tool_call",
        "name": name,
        "call_id": id_,
        "input": text,
    }


def change(id_, path, status="completed", **fields):
    return item("FileChange", id_, changes={path: {"type": "update", **fields}}, status=status)


ROLLOUT = [
    ("session_meta", {"id": "s", "cwd": "/w"}),
    ("response_item", {"type": "message", "role": "user", "content": WRAPPED}),
    item("UserMessage", "u", content=WRAPPED),
    call("exec", "1", "text(await tools.apply_patch(patch))"),
    change("exec-1", "/w/a.py", move_path="/w/b.py"),
    change("exec-2", "/w/refused.py", "declined"),
    item("CommandExecution", "exec-3", command=["bash", "-lc", "make"], exit_code=2),
    item("McpToolCall", "exec-4", server="margent", tool="query", arguments={"text": "port"}),
    item("McpToolCall", "exec-5", server="wiki", tool="find", arguments={"query": "paging"}),
    ("response_item", {"type": "function_call", "name": "query", "namespace": "mcp__margent"}),
    call("apply_patch", "2", "*** Begin Patch\n*** Add File: c.py\n+x"),
    change("2", "/w/c.py"),
    (
        "response_item",
        {"type": "agent_message", "content": [{"text": "NEW_TASK"}, {"encrypted_content": "x"}]},
    ),
]
TEXT = "".join(json.dumps({"type": layer, "payload": p}) + "\n" for layer, p in ROLLOUT).encode()


def read(file, content):
    file.write_bytes(content)
    opening = transcript.opening_of(str(file))
    return transcript.read_whole(transcript.Cursor(str(file), opening, 0, 0))


def test_what_a_script_did_is_kept_once_and_the_script_is_not(tmp_path):
    piece = read(tmp_path / "a.jsonl", TEXT)
    assert [(said.tool, said.text) for said in piece.messages] == [
        (None, "Page it"),
        ("apply_patch", "a.py b.py"),
        ("shell", "make"),
        ("mcp__wiki__find", "paging"),
        ("apply_patch", "c.py"),
    ]
    assert [(c.line, c.has_failed, c.is_after_edit) for c in piece.commands] == [
        ("make", True, True)
    ]


def test_a_compressed_rollout_gives_the_same_messages(tmp_path):
    packed = pytest.importorskip(ZSTD).compress(TEXT)
    plain = read(tmp_path / "a.jsonl", TEXT)
    assert read(tmp_path / "a.jsonl.zst", packed).messages == plain.messages
    with pytest.raises(OSError, match="compression is damaged"):
        read(tmp_path / "b.jsonl.zst", packed[:40])
