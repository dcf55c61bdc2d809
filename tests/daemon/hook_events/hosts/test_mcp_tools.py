import pytest


@pytest.fixture
def before(lab):
    lab.add("money", "Use cents", "--path", "pay/**", "--forbid", "float")
    lab.write("pay/a.py", "x = int(1)\n")
    lab.write("pay/old.py", "float\n")
    lab.write("draft.py", "float\n")
    return lambda tool, **given: lab.hook("PreToolUse", tool_name=tool, tool_input=given)


def test_a_ban_stops_the_tools_of_common_servers(before):
    change = {"oldText": "int", "newText": "float"}
    for tool, given in {
        "mcp__fs__write_file": {"path": "pay/b.py", "content": "float"},
        "mcp__margent__fs__edit_file": {"path": "pay/a.py", "edits": [change]},
        "mcp_fs_move_file": {"source": "draft.py", "destination": "pay/b.py"},
        "dc-edit_block": {"file_path": "pay/a.py", "old_string": "int", "new_string": "float"},
        "dc_write_file": {"path": "pay/old.py", "content": "float\n", "mode": "append"},
        "MCP:replace_symbol_body": {"relative_path": "pay/a.py", "body": "float"},
        "mcp__idea__replace_text_in_file": {"pathInProject": "pay/a.py", **change},
    }.items():
        assert "forbidden" in before(tool, **given).reason, tool


def test_what_adds_nothing_forbidden_goes_through_with_the_rule(before):
    renamed = before("mcp__fs__move_file", source="pay/old.py", destination="pay/new.py")
    assert not renamed.reason and "Use cents" in renamed.context
    edits = [{"oldText": "int", "newText": "float"}]
    assert not before("mcp__fs__edit_file", path="pay/a.py", edits=edits, dryRun=True).reason
    assert not before("mcp__fs__edit_file", path=7, edits=[None]).reason
