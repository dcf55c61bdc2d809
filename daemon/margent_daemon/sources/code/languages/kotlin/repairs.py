"""Rewrites the sound Kotlin that the grammar cannot parse. Every line keeps its number."""

import re

import tree_sitter_kotlin
from tree_sitter import Node

from margent_daemon.sources.code.lexical.grammar import child_of
from margent_daemon.sources.code.syntax import parsed

# A member's end on the line of its class's closing brace. Strings and comments are passed over.
_CLOSING = re.compile(
    r'(""".*?(?:"""|\Z)|"(?:\\.|\$\{[^{}\n]*\}|[^"\\\n])*+"?|\'\\?.\'|//[^\n]*|/\*.*?(?:\*/|\Z)'
    r"|\$\{[^{}\n]*\})|(?<=[^\s{;,])(?=[ \t]*+\})",
    re.DOTALL,
)
# A primary constructor that starts on a later line than its class's name.
_CONSTRUCTOR = re.compile(
    r"(\bclass \w++(?:<[^\n{}]{0,200}>)?)"
    r"((?:\s++|//[^\n]*+|@[\w.]++(?:\([^()]*+\))?|public|private|internal|protected)++)constructor\("
)
_REWRITES = (
    (re.compile(r"\bdynamic(?=\??\.|:)"), "`dynamic`"),  # a keyword only where a type stands
    # Syntax that is newer than the grammar: guards, `$$"..."` and context parameters.
    (re.compile(r"^([ \t]*+is [\w.<>*?]++) if ", re.MULTILINE), r"\1, "),
    (re.compile(r'(?<=[\s(])\$\$++(?=")'), ""),
    (re.compile(r"^[ \t]*+context\([\w:<>?., ]*+\)", re.MULTILINE), ""),
)


def repaired(text: str) -> str:
    root = _parsed(text)
    if root.has_error or child_of(root, "annotated_expression"):
        text = _CONSTRUCTOR.sub(_on_one_line, _CLOSING.sub(lambda found: found[1] or ";", text))
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
        root = _parsed(text)
    # `@Path("/a") class A` may be taken for an annotated `("/a")`, but not after a modifier.
    starts = [one.start_byte for one in root.children if one.type == "annotated_expression"]
    if not starts:
        return text
    data = text.encode()
    pieces = (data[a:b] for a, b in zip([0, *starts], [*starts, len(data)], strict=True))
    modified = b"public ".join(pieces).decode()
    return text if _parsed(modified).has_error > root.has_error else modified


def _on_one_line(head: re.Match[str]) -> str:
    modifiers = re.sub(r"//.*|\s", " ", head[2])
    return f"{head[1]}{modifiers}constructor(" + "\n" * head[2].count("\n")


def _parsed(text: str) -> Node:
    return parsed(tree_sitter_kotlin.language, text)
