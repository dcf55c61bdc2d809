"""The tools by which common MCP servers change files. Hooks are registered for them."""

WRITES = ("write_file", "create_text_file", "create_new_file", "delete_file")
EDITS = (
    "edit_file",
    "edit_block",
    "modify_file",
    "replace_text_in_file",
    "replace_content",
    "replace_symbol_body",
    "insert_after_symbol",
    "insert_before_symbol",
)
TRANSFERS = ("move_file", "copy_file")

# Each host puts the server's name first in its own way: `mcp__fs__`, `mcp_fs_`, `fs-`, `MCP:`.
PATTERN = f".+[_:-]({'|'.join((*WRITES, *EDITS, *TRANSFERS))})"
