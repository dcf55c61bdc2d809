"""The real Claude Code with its PowerShell tool. These commands can only touch the project."""

import shutil
from pathlib import Path

import pytest

from harness import REPOSITORY
from host.real_host import SYSTEM_PATH, Call, run_claude


@pytest.fixture
def with_powershell():
    found = shutil.which("pwsh", path=REPOSITORY / ".hosts/powershell/bin") or shutil.which("pwsh")
    if not found:
        pytest.skip("PowerShell is not installed; .ci/run fetches it if micromamba is there")
    return {
        "PATH": f"{SYSTEM_PATH}:{Path(found).parent}",
        "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
    }


@pytest.mark.usefixtures("claude")
def test_powershell_gets_all_that_bash_does(with_powershell, claude_program, machine, shop):
    shop.rule("branches", "Never push to main")
    shop.rule("money", "Keep amounts in integer cents", "--path", "pay/**", "--forbid", r"float\(")
    shop.add("release manager", "whoever holds the pager")
    shop.write("pay/total.py", "total = 1\n")
    shop.commit()
    draft = shop.write("drafts/plan.txt", "not committed")
    lines = [
        r"Get-Content pay\total.py",
        r"Add-Content pay\total.py 'tax = float(1)'",
        "Remove-Item drafts -Recurse",
        "git status --nope",
        "Set-Content allowed.txt 'Remove-Item drafts -Recurse'",
    ]
    calls = [
        *(Call("PowerShell", {"command": line}) for line in lines),
        Call("mcp__margent__query", {"text": "release manager"}),
        Call("Write", {"file_path": str(shop.path / "refund.py"), "content": "refund = 1\n"}),
    ]

    run = run_claude(
        claude_program, shop.path, machine.home, "Add the refund", calls,
        args=["--allowedTools", "PowerShell,Write"], env=with_powershell,
    )  # fmt: skip

    assert "Never push to main" in run.text(0)
    assert "integer cents" in run.text(1) and "total = 1" in run.text(1)
    assert "which is forbidden" in run.text(2)
    assert (shop.path / "pay/total.py").read_text() == "total = 1\n"
    assert "delete-recursive" in run.text(3) and draft.exists()
    assert (shop.path / "allowed.txt").exists()
    assert "whoever holds the pager" in run.text(6)
    shop.text("index-chat")
    assert "Add the refund" in shop.text("recall", "refund", "--file", "refund.py")
    found = shop.json("patterns", "--min-count", "1")["commands"]
    assert {each["text"]: each["works"] for each in found} == {"git status --nope": False}
