"""`--install-completion` in PowerShell, for which a script stands in."""

import pytest

from harness import posix_only


@posix_only
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_it_adds_to_the_profile_once_and_leaves_the_execution_policy(machine, encoding):
    home = machine.folder(".")
    profile = home.write("Zoë/profile.ps1", "Set-Alias ll ls # é".encode(encoding))
    shell = home.write("bin/pwsh", f'#!/bin/sh\necho "$*" >>"$HOME/asked"\necho "{profile}"\n')
    shell.chmod(0o755)
    env = {
        "PATH": f"{shell.parent}:{machine.env['PATH']}",
        "_TYPER_COMPLETE_TEST_DISABLE_SHELL_DETECTION": "1",
    }
    for _ in range(2):
        assert str(profile) in home.text("--install-completion", "pwsh", env=env)
    text = profile.read_text(encoding)
    assert text.startswith("Set-Alias ll ls # é\n") and text.count("Register-Argument") == 1
    assert "ExecutionPolicy" not in (machine.home / "asked").read_text() + text
    assert "bash completion installed" in home.text("--install-completion", "bash", env=env)
