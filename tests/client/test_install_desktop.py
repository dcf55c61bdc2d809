import json

from harness import BIN


def test_desktops_entry_leaves_its_name_to_claude_code(machine):
    home = machine.folder(machine.home)
    home.text("install", "--host", "claude-desktop")
    (file,) = machine.home.rglob("Claude/claude_desktop_config.json")
    earlier = {"command": str(BIN / "margent-mcp"), "env": {"MARGENT_INSTANCE": "shop"}}
    file.write_text(json.dumps({"mcpServers": {"margent": earlier}}))

    home.text("install", "--host", "claude-desktop")

    ((name, entry),) = json.loads(file.read_text())["mcpServers"].items()
    assert (name, entry["env"]["MARGENT_INSTANCE"]) == ("margent-chat", "shop")
