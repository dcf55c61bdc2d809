"""Rewrites valid TypeScript that tree-sitter-typescript 0.23 rejects. Nothing changes line."""

import re

_UNKNOWN_KEYWORDS = re.compile(
    r"(?P<kept>(?:[<,]|\*/)\s*)(?:(?:in|out) ){1,2}(?=[A-Z_$][\w$]*\s*(?:[,>=]|extends\b))"
    r"|(?P<export>\bexport )type (?=\*)"
)
_ESCAPES = re.compile(r"\\[\\`]")  # a template literal type ends at an escaped backquote
_COMMENT_STARTS = ("*", "/*", "//")
_ENDS_A_TYPE = re.compile(r"""(?:[\w\])}"'`]|(?<!=)>)$""")
_GENERIC_SIGNATURE = re.compile(r"<\s*$|<(?:const )?\w+(?:,| extends | = |>\()")


def repaired(text: str) -> str:
    """Drops `in`, `out` and the `type` of `export type *`; parts call signatures with `;`."""
    text = _UNKNOWN_KEYWORDS.sub(lambda found: found["kept"] or found["export"], text)
    lines, previous = _ESCAPES.sub("__", text).split("\n"), ""
    for number, line in enumerate(lines):
        code = line.strip()
        if not code or code.startswith(_COMMENT_STARTS):
            continue
        if _GENERIC_SIGNATURE.match(code) and _ENDS_A_TYPE.search(previous[-2:]):
            lines[number] = ";" + line
        previous = code.partition(" //")[0].rstrip()
    return "\n".join(lines)
