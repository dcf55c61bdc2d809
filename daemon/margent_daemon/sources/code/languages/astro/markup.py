"""Turns Astro's markup into TypeScript with the same names, scopes and line numbers.

Markup and code nest in each other, as in JSX, but the markup is as lenient as HTML. Each run of
markup becomes an array of the components and expressions in it.
"""

import re

from margent_daemon.sources.code.languages.javascript.markup import (
    DOTTED_NAME,
    VOID_TAGS,
    Script,
    end_of_content,
)

_COMMENT = r"<!--.*?(?:-->|\Z)"
_IN_MARKUP = re.compile(rf"{_COMMENT}|\{{|<(?P<end>/?)(?P<tag>[A-Za-z][^\s/>{{]*|(?=>))", re.DOTALL)
_IN_TAG = re.compile(r"""=\s*(?:"[^"]*"?|'[^']*'?)|[{`]|/?>""")
_IN_TEMPLATE = re.compile(r"\\.|`|\$\{", re.DOTALL)
_IN_CODE = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?|[\w$]+|=>|\S""",
    re.DOTALL,
)
_REGEXP_REST = re.compile(r"(?:\\.|\[(?:\\.|[^\]\\\n])*+\]?|[^/\\\n])*+/?")
_SIBLING = re.compile(r"\s*<[A-Za-z>!]")
_TAG_START = re.compile(r"[A-Za-z>!]")
_BEFORE_A_VALUE = {*"([{,;:?=&|!", "=>", "return"}
_NOT_CODE = re.compile(r"""\btype\s*=\s*["']?(?!["']|module|text/(?:javascript|partytown))""")
_SOURCE = re.compile(r"""\ssrc\s*=\s*["'](\.[^"'\n]*)["']""")


class Markup:
    def __init__(self, component: str, start: int) -> None:
        self._text, self._at = component, start
        self.server = Script(component)
        self.browser = Script(component)  # the `<script>` elements, which see nothing of the rest
        self._markup(is_nested=False)

    def _next(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.search(self._text, self._at)
        self._at = found.end() if found else len(self._text)
        return found

    def _write(self, code: str) -> None:
        self.server.write(self._at, code)

    def _markup(self, is_nested: bool) -> None:
        """Reads to the end of the file, or if within code, of the elements that stand together."""
        self._write("[")
        opened: list[str] = []
        while found := self._next(_IN_MARKUP):
            tag = found["tag"]
            if found[0] == "{":
                self._expression()
            elif found["end"]:
                self._next(_IN_TAG)
                while opened and opened.pop() != tag:  # those within it may lack end tags
                    pass
            elif tag is not None and self._element(tag) and is_nested:
                opened.append(tag)
            if is_nested and not opened and not _SIBLING.match(self._text, self._at):
                break
        self._write("]")

    def _element(self, tag: str) -> bool:
        """Reads a start tag, and says whether an end tag is to come."""
        if DOTTED_NAME.fullmatch(tag) and (tag[0].isupper() or "." in tag):
            self._write(f"{tag}(),")
        start = self._at
        while (found := self._next(_IN_TAG)) and found[0] not in (">", "/>"):
            if found[0] == "{":
                self._expression()
            elif found[0] == "`":
                self._template()
                self._write(",")
        attributes, content = self._text[start : self._at], self._at
        is_open = bool(found and found[0] == ">") and tag not in VOID_TAGS
        if is_open and (tag in ("script", "style") or "is:raw" in attributes):
            self._at = end_of_content(self._text, tag, content)
        if tag == "script" and not _NOT_CODE.search(attributes):
            if source := _SOURCE.search(attributes):
                self.browser.write(start, f';import "{source[1]}";')
            self.browser.write(content, f";{self._text[content : self._at]}")
        return is_open

    def _expression(self) -> None:
        self._write("[")
        self._code()
        self._write("],")

    def _code(self) -> None:
        """Copies code up to the brace that ends it, and passes that brace."""
        depth, previous, copied = 0, "(", self._at
        while found := self._next(_IN_CODE):
            token, may_be_value = found[0], previous in _BEFORE_A_VALUE
            depth += (token == "{") - (token == "}")
            is_markup = token == "<" and may_be_value and _TAG_START.match(self._text, self._at)
            if depth < 0 or is_markup or token == "`":
                self.server.write(copied, self._text[copied : found.start()])
                if depth < 0:
                    return
                if is_markup:
                    self._at = found.start()
                    self._markup(is_nested=True)
                else:
                    self._template()
                copied = self._at
            elif token == "/" and may_be_value:
                self._next(_REGEXP_REST)
            if not token.startswith(("//", "/*")):
                previous = token

    def _template(self) -> None:
        """Reads a template literal, of which only the substitutions matter."""
        self._write("[")
        while (found := self._next(_IN_TEMPLATE)) and found[0] != "`":
            if found[0] == "${":
                self._expression()
        self._write("]")
