"""Turns a component into TypeScript with the same names, scopes and line numbers."""

import re

import tree_sitter_svelte
from tree_sitter import Node

from margent_daemon.sources.code.languages.javascript.markup import Script
from margent_daemon.sources.code.syntax import descendants, line_of, parsed, text_of

_ENDS = ("each_end", "if_end", "await_end", "key_end", "snippet_end")
_TAGS = ("svelte_raw_text", "raw_text", "tag_name", "attribute_name", "snippet_start", *_ENDS)
_STARTS = ("each_start", "if_start", "await_start", "key_start")
_BRANCHES = ("else_start", "else_if_start", "then_start", "catch_start")
_NAMING = re.compile(r"(?:use|transition|in|out|animate):([\w$.]+)")
_SHORTHAND = re.compile(r"(?:bind|class|style):([\w$]+)")
_EACH = re.compile(r"\{#each\s(.*)\sas\s(.*?)(\s\(.*\))?\s*\}", re.DOTALL)
_AWAIT = re.compile(r"\{#await\s(.*)\s(?:then|catch)\b(.*)\}", re.DOTALL)


def as_script(component: str) -> str:
    root = parsed(tree_sitter_svelte.language, component)
    script, written_to = Script(component), 0
    for node in descendants(root, {*_TAGS, *_STARTS, *_BRANCHES}):
        if node.start_byte >= written_to and (code := _code(node)):
            script.write_on(line_of(node), code)
            written_to = node.end_byte
    return script.text()


def _code(node: Node) -> str:
    """Each block of markup becomes a function, whose parameters are what the block binds."""
    text, parent = text_of(node), node.parent or node
    inside = text[1:-1].partition(" ")[2]
    match node.type:
        case "raw_text":
            return text if parent.type == "script_element" else ""
        case "tag_name":
            is_component = text[:1].isupper() or "." in text
            return f";{text}();" if is_component and parent.type != "end_tag" else ""
        case "attribute_name":
            named = _NAMING.match(text)
            if not named and parent.named_child_count == 1:
                named = _SHORTHAND.fullmatch(text)
            return f";{named[1]};" if named else ""
        case "svelte_raw_text":
            return f";const {text};" if parent.type == "const_tag" else f";[{text}];"
        case "each_start" if found := _EACH.fullmatch(text):
            return f";[{found[1]}];(({found[2]})=>{{{found[3] or ''};"
        case "await_start" if found := _AWAIT.fullmatch(text):
            return f";[{found[1]}];(({found[2]})=>{{"
        case "snippet_start":
            return f";(function {inside}{{"
        case "then_start" | "catch_start":
            return f"}});(({inside})=>{{"
        case "else_start" | "else_if_start":
            return f"}});(()=>{{[{inside.removeprefix('if')}];"
    return "});" if node.type in _ENDS else f";(()=>{{[{inside}];"
