"""Whether a line runs its commands at most once each, in order, and where it seems to."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_UNSURE = frozenset({
    "&", "ERROR", "variable_assignment", "declaration_command", "unset_command", "subshell",
    "function_definition", "for_statement", "c_style_for_statement", "while_statement",
    "case_statement", "process_substitution",
})  # fmt: skip
_MOVES = (b"cd", b"pushd", b"popd")


def is_plain(root: "Node") -> bool:
    """Allows one `cd`, at the very start, where no condition can skip it."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.type in _UNSURE:
            return False
        if node.type == "command_name" and (node.text or b"").strip(b"\\\"'") in _MOVES:
            command = (node.parent and node.parent.text) or b""
            if node.start_byte != root.start_byte or not command.startswith(b"cd "):
                return False
            if b" -" in command:
                return False
        waiting += node.children
    return True
