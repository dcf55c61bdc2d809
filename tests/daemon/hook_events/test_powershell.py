"""PowerShell through the hooks. Every line is text, and none is run."""

import json

import pytest

from harness import ClockedMachine
from margent_daemon.hook_events import guard_fallback
from margent_daemon.hook_events.hosts import translator
from margent_daemon.runtime.settings import SettingsFile
from margent_daemon.sources.conversations.readers.tools import call_of
from margent_protocol.system import paths


@pytest.fixture
def project(tmp_path):
    machine = ClockedMachine(tmp_path)
    yield machine.repository("shop")
    machine.shut_down()


def payload(folder, tool, **given):
    fields = {"hook_event_name": "PreToolUse", "session_id": "1", "cwd": str(folder)}
    return json.dumps(fields | {"tool_name": tool, "tool_input": given}).encode()


def test_rules_for_commands_and_guarded_files_hold(project):
    project.rule("publishing", "Run the tests first", "--command", "npm publish*", "--hold")

    def said(line):
        return str(project.machine.margent_hook(payload(project.path, "PowerShell", command=line)))

    assert "Run the tests first" not in said("Write-Host 'npm publish'")
    assert "Run the tests first" in said("if ($?) { npm.cmd publish }")
    assert "(secrets)" in said(r"'A=1' | Out-File .\.env")
    assert "(delete-outside)" in said(r"Remove-Item $HOME\notes.txt")


def test_the_guard_reads_powershell_without_a_daemon(tmp_path):
    heard = translator.hear(payload(tmp_path, "PowerShell", command="ri $HOME -r"), {})
    assert b"delete-vital" in guard_fallback.output_for(heard, "", SettingsFile(tmp_path))


@pytest.mark.parametrize(
    ("is_windows", "line", "shell"),
    [
        (True, "Remove-Item src -Recurse", "PowerShell"),
        (True, "for f in *; do rm $f; done", "Bash"),
        (False, "Remove-Item src -Recurse", "Bash"),
    ],
)
def test_another_hosts_shell_is_powershell_on_windows(monkeypatch, is_windows, line, shell):
    monkeypatch.setattr(paths, "IS_WINDOWS", is_windows)
    heard = translator.hear(payload("/", "Bash", command=line), {"MARGENT_HOST": "codex"})
    assert (heard.event.shell, heard.event.command) == (shell, line)


def test_a_here_strings_body_is_not_kept():
    call = call_of("PowerShell", {"command": "@'\nthe file's body\n'@ | sc a.txt\ngit status"})
    assert call.text == "@'\n'@ | sc a.txt\ngit status"


@pytest.mark.parametrize(
    ("line", "is_asked"),
    [
        ("git restore a.txt 2>&1", False),
        ("'b' > a.txt; git restore a.txt", True),
        ("Set-Content a.txt b; git restore a.txt", True),
        ("[IO.File]::WriteAllText('a.txt', 'b'); git restore a.txt", True),
        ("Copy-Item .env.example .env", False),
        (r'Set-Content "$app\.env" b', True),
    ],
)
def test_the_disk_proves_only_a_plain_line_harmless(project, line, is_asked):
    project.write("a.txt", "a")
    project.write(".env.example", "A=")
    project.commit()
    done = project.machine.margent_hook(payload(project.path, "PowerShell", command=line))
    assert ("asks first" in str(done.stdout)) == is_asked
