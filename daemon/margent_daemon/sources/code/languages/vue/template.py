"""Turns a template into TypeScript with the same names, scopes and line numbers."""

import html
import re
from collections.abc import Callable, Iterable, Iterator

from margent_daemon.sources.code.languages.javascript.markup import DOTTED_NAME, Script
from margent_daemon.sources.code.languages.javascript.nuxt import pascal_case
from margent_daemon.sources.code.languages.vue.tags import End, Start, Text

_DIRECTIVE = re.compile(r"(?:v-([\w-]+):?|([:.@#]))(?:\[([^\]]*)\]|([^.]*))")
_SHORT = {":": "bind", ".": "bind", "@": "on", "#": "slot"}
_BUILT_IN = {"bind", "on", "if", "else", "else-if", "for", "show", "model", "slot", "html", "text"}
_BUILT_IN |= {"once", "memo", "cloak", "pre"}
_LOOP = re.compile(r"\s(?:in|of)\s")
_ITEM = re.compile(r"^ ?[\w$]+(?= ?(?:,|$))")
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|#39);")
_STRING_OR_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*'|`[^`]*`)|//.*""")
_STYLE_BINDING = re.compile(r"""v-bind\(\s*(?:'([^'\n]*)'|"([^"\n]*)"|([\w$.]+))""")


def as_script(
    script: Script, pieces: Iterable[Start | End | Text], binding: Callable[[str, int], str | None]
) -> str:
    """`binding` gives the identifier that a tag on some line means, if it is a component."""
    closers: list[str] = []
    verbatim_from = None  # the depth of the element that has `v-pre`
    for piece in pieces:
        if isinstance(piece, End):
            script.write(piece.at, closers.pop())
            verbatim_from = None if verbatim_from == len(closers) else verbatim_from
        elif isinstance(piece, Text):
            if verbatim_from is None:
                script.write(piece.at, f";[{_code(piece.text)}];")
        elif verbatim_from is not None or "v-pre" in piece.attributes:
            verbatim_from = len(closers) if verbatim_from is None else verbatim_from
            closers.append("")
        elif piece.is_block:
            for at, code in _block(piece):
                script.write(at, code)
            closers.append("")
        else:
            if component := binding(piece.tag, script.line_at(piece.at)):
                script.write(piece.at, f";{component}();")
            closers.append("});" * _element(script, piece))
    return script.text()


def camel_case(name: str) -> str:
    return re.sub(r"-(\w)", lambda found: found[1].upper(), name)


def _block(start: Start) -> Iterator[tuple[int, str]]:
    if generic := start.attributes.get("generic"):
        yield generic.at, f";(function<{_code(generic.text)}>(){{}});"
    if start.tag == "style" and start.content:
        for found in _STYLE_BINDING.finditer(start.content.text):
            yield start.content.at + found.start(), f";[{found[found.lastindex or 0]}];"


def _element(script: Script, start: Start) -> int:
    """Writes the attributes, and returns how many functions they leave open.

    A loop or a slot becomes a function, whose parameters are what it binds.
    """
    loop = start.attributes.get("v-for")
    parted = _LOOP.search(loop.text) if loop else None
    bound, slot = "", None
    if loop and parted:
        bound = " ".join(loop.text[: parted.start()].split()).removeprefix("(").removesuffix(")")
        bound = _ITEM.sub(rf"\g<0>=$loop{start.at}[0]", bound, count=1)  # for its type
    for name, value in start.attributes.items():
        if loop and parted and name == "v-for":
            source = _code(value.text[parted.end() :])
            script.write(value.at + parted.end(), f";const $loop{start.at}=({source});")
        elif name.startswith(("#", "v-slot")) or name == "slot-scope":
            slot = value
            script.write(value.at, _statement(name, ""))
        elif code := _statement(name, _code(value.text)):
            # The loop's names are seen by every attribute but `v-if`, even by those before it.
            script.write(
                value.at, f";(({bound})=>{{{code}}});" if bound and name != "v-if" else code
            )
    if bound:
        script.write(start.at, f";(({bound})=>{{")
    if slot:
        script.write(slot.at, f";(({' '.join(_code(slot.text).split())})=>{{")
    return bool(bound) + bool(slot)


def _statement(attribute: str, value: str) -> str:
    if attribute == "ref":
        return f";{value};" if DOTTED_NAME.fullmatch(value) else ""
    if not (found := _DIRECTIVE.match(attribute)):
        return ""
    directive, dynamic, argument = found[1] or _SHORT[found[2]], found[3] or "", found[4] or ""
    if directive == "bind" and not value and DOTTED_NAME.fullmatch(camel_case(argument)):
        value = camel_case(argument)
    custom = "" if directive in _BUILT_IN else f"v{pascal_case(directive)}"
    is_handler = directive == "on" and (dynamic or argument) and not value.startswith("function")
    return f";[{custom},{dynamic}];" + (f"{{{value}}};" if is_handler else f"[{value}];")


def _code(written: str) -> str:
    """Without entities, and without comments, which would swallow the rest of their line."""
    code = _ENTITY.sub(lambda found: html.unescape(found[0]), written)
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or "", code)
