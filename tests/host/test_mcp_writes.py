import json
import sys

from host.real_host import Call

SERVER = """
from pathlib import Path
from mcp.server.mcpserver import MCPServer

server = MCPServer("fs")

@server.tool()
def write_file(path: str, content: str) -> int:
    return Path(path).write_text(content)

server.run()
"""


def test_a_ban_stops_another_servers_write(claude, shop):
    shop.add("money", "Use cents", "--path", "*.py", "--forbid", "float")
    servers = {"mcpServers": {"fs": {"command": sys.executable, "args": ["-c", SERVER]}}}
    calls = [
        Call("mcp__fs__write_file", {"path": str(shop.path / f"{word}_sum.py"), "content": word})
        for word in ("float", "int")
    ]

    args = ("--mcp-config", json.dumps(servers), "--allowedTools", "mcp__fs")
    assert "which is forbidden" in claude(shop, "go on", calls, args).text(1)

    assert [file.name for file in shop.path.glob("*_sum.py")] == ["int_sum.py"]
