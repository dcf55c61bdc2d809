"""Another commit's Margent, installed beside this one with the same libraries."""

import io
import json
import os
import subprocess
import sysconfig
import tarfile
import venv

from harness import BIN, REPOSITORY

RELEASE = "6c87b6e"
_SOURCES = ("protocol", "daemon", "client", "hooks", "mcp_shim")
_PROGRAMS = {
    "margent": "from margent_client.command import main",
    "margent-hook": "from margent_hooks.hook import main",
    "margent-mcp": "from margent_mcp.server import main",
}


def why_missing(commit):
    try:
        found = _git("cat-file", "-e", f"{commit}:./pyproject.toml", check=False)
    except FileNotFoundError:
        return "git is not installed"
    return f"{commit} is not here: a shallow clone, or no clone" if found.returncode else None


def install(commit, folder):
    """Returns its bin folder."""
    with tarfile.open(fileobj=io.BytesIO(_git("archive", commit).stdout)) as archive:
        wanted = [member for member in archive if member.name.startswith(_SOURCES)]
        archive.extractall(folder / "source", wanted, filter="data")
    venv.create(folder, symlinks=True)
    site = sysconfig.get_path("purelib", "venv", {"base": str(folder)})
    paths = [*(folder / "source" / name for name in _SOURCES), sysconfig.get_path("purelib")]
    with open(os.path.join(site, "margent.pth"), "w") as file:
        print(*paths, sep="\n", file=file)
    for name, line in _PROGRAMS.items():
        (folder / "bin" / name).write_text(f"#!{folder}/bin/python\n{line}\nmain()\n")
        (folder / "bin" / name).chmod(0o700)
    return folder / "bin"


def check_callers(machine, callers=BIN, daemon=BIN):
    """One install's command, hook and shim, against a daemon that the other started."""
    shop = machine.repository("shop")

    def run(folder, program, *words, stdin=""):
        done = machine.execute([folder / program, *words], shop.path, stdin)
        assert (done.status, done.stderr) == (0, ""), done
        return done.stdout

    run(daemon, "margent", "add", "--term", "staging port", "--value", "5433")
    (started,) = machine.daemons()
    rule = ("--kind", "rule", "--path", "*.py", "--term", "money", "--value", "Use cents.")
    run(callers, "margent", "add", *rule)
    payload = {
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "tool_name": "Write",
        "tool_input": {"file_path": str(shop.path / "a.py"), "content": "a"},
    }
    assert "Use cents." in run(callers, "margent-hook", stdin=json.dumps(payload))
    call = {"name": "query", "arguments": {"text": "staging port"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    result = json.loads(run(callers, "margent-mcp", stdin=json.dumps(request) + "\n"))["result"]
    assert not result["isError"] and "5433" in result["content"][0]["text"], result
    if run(callers, "margent", "--version") == run(daemon, "margent", "--version"):
        assert machine.daemons() == [started]  # only a newer caller may replace it


def _git(*words, check=True):
    return subprocess.run(["git", *words], cwd=REPOSITORY, capture_output=True, check=check)
