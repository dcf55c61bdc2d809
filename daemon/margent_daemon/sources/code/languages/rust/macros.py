"""Names within Rust's macros and attributes, whose arguments are only tokens."""

import re
from collections.abc import Iterator

from tree_sitter import Language, Node, Parser, Range

from margent_daemon.sources.code.facts import Facts, UseKind
from margent_daemon.sources.code.languages.rust.paths import WORDS
from margent_daemon.sources.code.languages.rust.patterns import PatternReader
from margent_daemon.sources.code.lexical.grammar import child_of, part_of
from margent_daemon.sources.code.lexical.scopes import Mention, Scope, Space
from margent_daemon.sources.code.syntax import line_of, text_of

_STRINGS = ("string_literal", "raw_string_literal")
_GROUPS = ("token_tree", "token_repetition")
_MOST_PARSES = 4  # of each byte on average, however deeply macros nest

_FORMATTING = re.compile(
    r"(\w+_)?(format(_args|_err)?|e?print(ln|doc)?|write(ln|doc)?|formatdoc|panic|todo|unreachable"
    r"|unimplemented|assert(_eq|_ne)?|ensure|bail|anyhow|eyre|log|event|trace|debug|info|warn|error)"
)
_CAPTURE = re.compile(r"\{\{|\\u\{|\{(\w*)\s*(:[^{}]*)?\}")
_WIDTH = re.compile(r"([^\W\d]\w*)\$")

_WITHOUT_NAMES = {"derive", "cfg", "doc", "allow", "warn", "deny", "forbid", "expect", "repr"}
# Keys whose string is code. A `default` is so only for some, and for others a value.
_CODE_KEY = re.compile(
    r"(\w+_)?(with|if|fn|parser)|getter|remote|(try_)?from|into|(\w+_)?as|function|custom|validate"
)
_CODE_DEFAULTS = {"serde", "schemars", "builder", "darling", "graphql"}
_PATH = re.compile(r"(?<![\w.\"'])[^\W\d]\w*(?:::\w+)*")


class MacroReader(PatternReader):
    def read(self, text: str) -> Facts:
        self._source = text.encode() + b";"
        self._bytes_left = _MOST_PARSES * len(self._source)
        self._parser = Parser(Language(self.grammar.language()))
        return super().read(text)

    def on_macro_invocation(self, node: Node, scope: Scope) -> None:
        macro, tokens = part_of(node, "macro"), child_of(node, "token_tree")
        self.visit(macro, scope, "call", "member" if macro and macro.type in WORDS else "type")
        if tokens is None:
            return
        self._captures(text_of(macro).rpartition(":")[2], tokens, scope)
        code = self._as_code(tokens)
        if code is None:
            self.visit(tokens, scope)
        elif code.type == "block":
            self.visit_children(code, scope.inner() if scope.prefix is None else scope)
        else:
            for argument in code.named_children:
                is_named = argument.type == "assignment_expression"
                self.visit(part_of(argument, "right") if is_named else argument, scope)

    def _as_code(self, tokens: Node) -> Node | None:
        """The arguments as a tuple, an array or a block, if they read as one."""
        self._bytes_left -= tokens.end_byte - tokens.start_byte
        if self._bytes_left < 0:
            return None
        end = len(self._source)
        semicolon = Range(tokens.end_point, tokens.end_point, end - 1, end)
        self._parser.included_ranges = [tokens.range, semicolon]
        root = self._parser.parse(self._source).root_node
        statement = None if root.has_error else part_of(root, 0)
        return statement and part_of(statement, 0)

    def _captures(self, macro: str, tokens: Node, scope: Scope) -> None:
        """Reads the `{NAME}` and `{:WIDTH$}` of a macro that formats text."""
        if not _FORMATTING.fullmatch(macro):
            return
        arguments = list(_arguments(tokens))[2 if macro.endswith(("_eq", "_ne")) else 0 :]
        given = {text_of(one[0]) for one in arguments if len(one) > 1 and one[1].type == "="}
        text = next((one[0] for one in arguments if len(one) == 1 and _is_text(one[0])), None)
        if text is None:
            return
        for line, written in enumerate(text_of(text).split("\n"), line_of(text)):
            for name, style in _CAPTURE.findall(written):
                for word in (name, *_WIDTH.findall(style)):
                    if word.isidentifier() and word not in given:
                        self.mention(Mention(scope, (word,), text.start_byte), "other", line)

    def on_token_tree(self, node: Node, scope: Scope) -> None:
        self._tokens(node.children, scope)

    on_token_repetition = on_token_tree

    def _tokens(self, tokens: list[Node], scope: Scope) -> None:
        for at, token in enumerate(tokens):
            if token.type in _GROUPS:
                if at > 1 and tokens[at - 1].type == "!":
                    self._captures(text_of(tokens[at - 2]), token, scope)
                self.visit(token, scope)
            elif tokens[at - 1].type not in ("::", "fn", "let", "'") and _is_word(token):
                self._path_among(tokens, at, scope)

    def _path_among(self, tokens: list[Node], at: int, scope: Scope) -> None:
        first, end = tokens[at], at + 1
        path = [text_of(first).lstrip("$")]
        if tokens[at - 1].type == ".":
            if tokens[at - 2].type in WORDS:
                return  # a step of a path that has been read
            path.insert(0, "")
        is_path = end < len(tokens) and tokens[end].type == "::"
        while end + 1 < len(tokens) and tokens[end].type in ("::", "."):
            if tokens[end + 1].type not in WORDS:
                break
            path.append(text_of(tokens[end + 1]))
            end += 2
        after = tokens[end].type if end < len(tokens) else ""
        if len(path) > 1 or after not in ("=", ":"):
            space: Space = "type" if is_path else "member" if after == "!" else "any"
            kind: UseKind = "call" if after in ("token_tree", "!") else "other"
            self.mention(Mention(scope, tuple(path), first.start_byte, space), kind, line_of(first))

    def on_attribute(self, node: Node, scope: Scope) -> None:
        """Reads the values of `key = value`, and the paths and types among the keys."""
        name = text_of(part_of(node, 0))
        pending = [(name, name, tokens) for tokens in node.children_by_field_name("arguments")]
        while pending:
            tool, key, tokens = pending.pop()
            if key in _WITHOUT_NAMES:
                continue
            self._captures("format" if key == "display" else key, tokens, scope)
            for argument in _arguments(tokens):
                word, forms = text_of(argument[0]), [token.type for token in argument[1:2]]
                if forms == ["token_tree"] and word.islower():
                    pending.append((word if tool == "cfg_attr" else tool, word, argument[1]))
                elif forms == ["="] and _is_text(argument[-1]):
                    self._code_in_string(tool, word, argument[-1], scope)
                elif forms or not word.islower():
                    self._tokens(argument, scope)

    def _code_in_string(self, tool: str, key: str, string: Node, scope: Scope) -> None:
        if not (_CODE_KEY.fullmatch(key) or (key == "default" and tool in _CODE_DEFAULTS)):
            return
        for written in _PATH.findall(text_of(child_of(string, "string_content"))):
            path = tuple(written.split("::"))
            # serde's `with` names a module of two functions.
            steps = [("serialize",), ("deserialize",)] if (tool, key) == ("serde", "with") else [()]
            for whole in (path + step for step in steps):
                space: Space = "type" if len(whole) > 1 else "any"
                self.mention(Mention(scope, whole, 0, space), "other", line_of(string))


def _is_text(token: Node) -> bool:
    return token.type in _STRINGS


def _is_word(token: Node) -> bool:
    return token.type in WORDS or (token.type == "metavariable" and text_of(token) == "$crate")


def _arguments(tokens: Node) -> Iterator[list[Node]]:
    """The tokens between the commas."""
    argument: list[Node] = []
    for token in (*tokens.children[1:-1], None):
        if token is None or token.type == ",":
            yield from [argument] if argument else ()
            argument = []
        elif not token.is_extra:
            argument.append(token)
