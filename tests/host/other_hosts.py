"""Run the real Codex, Gemini and OpenCode CLIs against a scripted model, with no network.

They are isolated as `real_host.py` isolates Claude Code. The model makes the given calls, one a
turn, and then answers with text.
"""

import json
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

URL = "http://127.0.0.1:8317"  # in a namespace of its own, so the port is free
REPLY = "All done."
FILLER = "echo filler"  # in the chat protocol, this command fills the context
ROUTE = '{"complexity_reasoning": "Hard", "complexity_score": 90}'  # Gemini's choice of a model
SUMMARY = "<state_snapshot>Some work was done.</state_snapshot>"


def run_host(command, folder, env, calls=()):
    """Its exit status, its output, and as text each request that offered tools."""
    job = {"command": list(map(str, command)), "folder": str(folder), "env": env, "calls": calls}
    done = subprocess.run(
        ["unshare", "-rn", sys.executable, "-I", __file__],
        env={"PATH": f"{env['PATH']}:/usr/sbin:/sbin"},
        input=json.dumps(job),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"the isolated run failed:\n{done.stderr}")
    return json.loads(done.stdout)


def responses_events(call, number):
    item = {"type": "message", "role": "assistant"}
    item["content"] = [{"type": "output_text", "text": REPLY}]
    if call:
        name, given = call
        namespace, _, name = name.rpartition(".")
        item = {"name": name, "call_id": f"call_{number}", "namespace": namespace or None}
        if isinstance(given, str):
            item |= {"type": "custom_tool_call", "input": given}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(given)}
    item["id"] = f"item_{number}"
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "output": [item]}},
    ]


def gemini_events(call, number, text=REPLY):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": text}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate]}]


def chat_events(call, number):
    delta = {"role": "assistant", "content": REPLY}
    if isinstance(call, str):  # a text in a call's place
        delta["content"], call = call, None
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        made = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [made]}
    reason = "tool_calls" if call else "stop"
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    if call and FILLER in json.dumps(call):
        chunk["usage"] = {"prompt_tokens": 10**6, "completion_tokens": 1, "total_tokens": 10**6 + 1}
    return [chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}]


PROTOCOLS = {"/v1/responses": responses_events, "/v1/chat/completions": chat_events}


def serve(calls, requests):
    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            call = None
            if body.get("tools") or "additional_tools" in json.dumps(body.get("input")):
                requests.append(json.dumps(body, ensure_ascii=False))
                call = calls.pop(0) if calls else None
            if self.path.endswith(":generateContent"):  # Gemini's own errands, which do not stream
                self.send_response(200)
                self.end_headers()
                text = ROUTE if "responseMimeType" in body["generationConfig"] else SUMMARY
                self.wfile.write(json.dumps(gemini_events(None, 0, text)[0]).encode())
                return
            events = PROTOCOLS.get(self.path, gemini_events)
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for event in events(call, len(requests)):
                self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", int(URL.rpartition(":")[2])), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()


def inside_namespace(job):
    if subprocess.check_output(["ip", "-o", "address"]).strip():
        raise SystemExit("not in a fresh network namespace")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    requests = []
    serve(job["calls"], requests)
    with tempfile.TemporaryFile("w+") as output:  # a pipe that a daemon inherited would never end
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        done = subprocess.run(
            job["command"], cwd=job["folder"], env=job["env"], timeout=300, **streams
        )
        output.seek(0)
        return done.returncode, output.read(), requests


if __name__ == "__main__":
    json.dump(inside_namespace(json.load(sys.stdin)), sys.stdout)
