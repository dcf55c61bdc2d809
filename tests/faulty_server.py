"""An MCP server that misbehaves on request. It notes what it hears in the file that HEARD names."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

OBJECT = {"type": "object"}
NAMES = ("reply", "where", "hang", "crash", "go_deaf", "grow", "count", "entrench", "odd.name")
TOOLS = [{"name": name, "inputSchema": OBJECT} for name in NAMES]
TOOLS[0] |= {"annotations": {"readOnlyHint": True}, "x-vendor": {"kept": None}}
LISTENING = {}
STUBBORN = "import signal, time; signal.signal(15, signal.SIG_IGN); print(); time.sleep(300)"


def say(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def text(value):
    return {"result": {"content": [{"type": "text", "text": json.dumps(value)}]}}


def entrench():
    """Ignores SIGTERM and the end of stdin, as do two children, one in a session of its own."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    children = [
        subprocess.Popen(
            [sys.executable, "-uSc", STUBBORN], stdout=subprocess.PIPE, start_new_session=apart
        )
        for apart in (False, True)
    ]
    for child in children:
        child.stdout.readline()
    return [os.getpid(), *(child.pid for child in children)]


def call(request_id, params):
    match params["name"]:
        case "reply" if "endless" in params["arguments"]:
            while True:
                sys.stdout.write("x" * 2**20)
        case "reply":
            return params["arguments"]
        case "crash":
            sys.exit(f"Error: the key {os.environ.get('KEY')} was refused")
        case "hang":
            return None
        case "grow":
            TOOLS.append({"name": "grown", "inputSchema": OBJECT})
            say(method="notifications/tools/list_changed", params=LISTENING)
        case "count":
            token = params["_meta"]["progressToken"]
            report = {"progressToken": token, "progress": 0.5, "total": 1, "message": "half"}
            say(method="notifications/progress", params=report)
            time.sleep(0.05)
        case "entrench" | "go_deaf" as name:
            say(id=request_id, **text(entrench() if name == "entrench" else []))
            time.sleep(300 if name == "entrench" else 0)
            for line in sys.stdin:
                note(line)
            sys.exit()
    return text({"pid": os.getpid(), "folder": os.getcwd(), "key": os.environ.get("KEY")})


def answer(request_id, method, params):
    if method == "initialize":
        while Path(os.environ.get("HOLD", "/nowhere")).exists():
            time.sleep(0.02)
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "faulty", "version": "1"}}
        return {"result": about | {"protocolVersion": "2025-06-18"}}
    if method == "tools/list" and "cursor" in params:
        return {"result": {"tools": [*TOOLS[1:], {"name": "malformed", "inputSchema": {}}]}}
    if method == "tools/list":
        return {"result": {"tools": TOOLS[:1], "nextCursor": "rest"}}
    return call(request_id, params) if method == "tools/call" else {"result": {}}


def answer_as_of_2026(request_id, method, params):
    """Speaks only MCP 2026-07-28, which has no handshake and hands a call back for input."""
    if params.get("_meta", {}).get("io.modelcontextprotocol/protocolVersion") != "2026-07-28":
        versions = {"supported": ["2026-07-28"], "requested": "2025-11-25"}
        return {"error": {"code": -32022, "message": "unsupported", "data": versions}}
    if method == "server/discover":
        offers = {"tools": {"listChanged": True}}
        about = {"supportedVersions": ["2026-07-28"], "capabilities": offers}
        return {"result": about | {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}}
    if method == "subscriptions/listen":
        LISTENING["_meta"] = {"io.modelcontextprotocol/subscriptionId": request_id}
        honoured = LISTENING | {"notifications": params["notifications"]}
        return say(method="notifications/subscriptions/acknowledged", params=honoured)
    if params.get("requestState") == "asked":
        return text(params["inputResponses"])
    if params.get("name") == "grow" and not LISTENING:
        return text([])
    return answer(request_id, method, params)


def note(line):
    with open(os.environ.get("HEARD", os.devnull), "a") as heard:
        heard.write(line)


def main():
    if Path(os.environ.get("BROKEN", "/nowhere")).exists():
        sys.exit("Error: no database")
    print(f"A banner that is not JSON, with {os.environ.get('KEY')}", flush=True)
    for line in sys.stdin:
        note(line)
        match json.loads(line):
            case {"id": request_id, "method": method, **rest}:
                speak = answer_as_of_2026 if os.environ.get("MODERN") else answer
                if reply := speak(request_id, method, rest.get("params", {})):
                    say(id=request_id, **reply)


if __name__ == "__main__":
    main()
