"""A walk through a PowerShell script that follows its folder, variables and pipelines.

Every branch is taken, since any might run. Each step returns what it would put into the pipeline.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from margent_daemon.guard.shell import own_verbs
from margent_daemon.guard.shell.collector import Report
from margent_daemon.guard.shell.expansion import Scope
from margent_daemon.guard.shell.invocation import FETCHED, SOMETHING, UNKNOWN, Invocation
from margent_daemon.guard.shell.windows import cmdlets, methods, places, values
from margent_daemon.guard.shell.windows.parameters import Argument, Parameters
from margent_daemon.guard.shell.windows.syntax import has_error, is_plain, tree_of
from margent_daemon.guard.shell.windows.values import Values, Walk
from margent_daemon.text import lazy_regex
from margent_daemon.text.shell import source_of

if TYPE_CHECKING:
    from tree_sitter import Node

_MOST_TURNS = 20  # of a loop that is followed value by value
_VARIABLE = r"\$(?:\{[^}]{1,200}\}|(?:\w+:)?\w+)"
_IN_QUOTES = lazy_regex.regex(rf'`.|""|{_VARIABLE}', re.DOTALL)
_IN_WORD = lazy_regex.regex(rf"""'(?:[^']|'')*'|"(?:[^"`]|`.|"")*"|`.|{_VARIABLE}""", re.DOTALL)
_ESCAPES = {"`n": "\n", "`t": "\t", "`r": "", "`\n": ""}
_PARAMETER = lazy_regex.regex(r"-[A-Za-z]\w*:?")
_CONSTANTS = {"true": ["True"], "false": ["False"], "null": []}
_SAME_AS_OWNER = ("fullname", "path", "pspath", "providerpath", "name", "content", "source")
_REDIRECTIONS = ("redirection", "redirections")
_EXPANDABLE = ("expandable_string_literal", "expandable_here_string_literal")
_WHOLE = ("command", *_EXPANDABLE)  # more than their only child


class PowerShell:
    def __init__(self, walk: Walk, report: Report, scope: Scope) -> None:
        self._walk, self._report, self._scope = walk, report, scope.child()
        self._variables: dict[str, Values] = {}
        self._tables: dict[str, list[Argument]] = {}  # for splatting
        self._functions: dict[str, Node] = {}
        self._uncalled: dict[str, Node] = {}
        self._pushed: list[str] = []

    def line(self, text: str) -> None:
        """Judges the whole of a tool's call."""
        self._report.is_plain = is_plain(tree_of(text))
        self.script(text, self._run([text]))

    def script(self, text: str, run: Invocation) -> Values:
        """Judges the text that a command would run."""
        if text.startswith(FETCHED):
            self._report.flag("download-to-shell", run)
        if text in ("", SOMETHING) or text.startswith(FETCHED):
            return [SOMETHING]
        self._walk.spend(len(text))
        root = tree_of(text)
        if has_error(root):
            self._report.flag("unparsed", self._run([text]))
        output = self._visit(root)
        while self._uncalled:  # a later line may call it
            self._call(self._uncalled.popitem()[1], [])
        return output

    def _run(self, words: Sequence[str], piped: Sequence[str] = ()) -> Invocation:
        return Invocation(tuple(words), self._scope.cwd, "\n".join(piped), self._scope.is_remote)

    def _visit(self, node: "Node") -> Values:
        while node.child_count == 1 and node.type not in _WHOLE and node.named_child_count:
            node = node.children[0]
        found = self._step(node)
        self._walk.spend(sum(map(len, found)) + len(found))
        return found

    def _all(self, nodes: Sequence["Node"]) -> Values:
        return [value for node in nodes for value in self._visit(node)]

    def _step(self, node: "Node") -> Values:
        parts = [part for part in node.named_children if part.type != "comment"]
        match node.type:
            case "pipeline_chain":
                return self._pipeline(parts)
            case "command":
                return self._command(node, [])
            case "assignment_expression" if parts:
                self._assign(parts[0], source_of(parts[1]), parts[-1])
            case "foreach_statement" if len(parts) >= 3:
                *_, variable, listed, body = parts
                self._for_each(_name_of(source_of(variable)), self._visit(listed), [body])
            case "function_statement" if parts:
                self._functions[source_of(parts[0]).lower()] = node
                self._uncalled[source_of(parts[0]).lower()] = node
            case "if_statement" | "switch_statement":
                return self._branches(parts)
            case "comment" | "empty_statement" | "pipeline_chain_tail" | "type_literal":
                pass
            case _:
                return self._expression(node, parts)
        return []

    def _expression(self, node: "Node", parts: list["Node"]) -> Values:
        text = source_of(node) if not parts else ""
        match node.type:
            case "variable" | "braced_variable":
                return self._value(source_of(node))
            case "verbatim_string_characters":
                return [text.strip()[1:-1].replace("''", "'")]
            case "verbatim_here_string_characters":
                return [text.strip()[2:-2].strip("\n")]
            case kind if kind in _EXPANDABLE:
                return [self._string(node)]
            case "member_access" if parts:
                owner = self._visit(parts[0])
                return owner if source_of(parts[-1]).lower() in _SAME_AS_OWNER else [SOMETHING]
            case "invocation_expression" if len(parts) == 3:
                return self._method(*parts)
            case "additive_expression" | "additive_argument_expression" if len(parts) == 2:
                return ["".join(self._all(parts))]
            case "comparison_expression" if len(parts) == 3:
                left, right = self._visit(parts[0]), self._visit(parts[2])
                if (operator := source_of(parts[1]).lower()).endswith("replace") and right:
                    return values.edited(left, right[0], "".join(right[1:]))
                return ["".join(right).join(left)] if operator == "-join" else [SOMETHING]
            case "element_access":
                self._all(parts)
                return [SOMETHING]
        if not node.child_count:
            return [self._expanded(text.strip(), _IN_WORD)] if text.strip() else []
        return self._all(parts)

    def _branches(self, parts: list["Node"]) -> Values:
        known = dict(self._variables)
        found = [v for part in parts for v in self._visit(part) if part.type != "pipeline"]
        for name, now in self._variables.items():
            if known.get(name) != now:  # any branch may have run
                self._variables[name] = [UNKNOWN + name]
        return found

    def _value(self, typed: str) -> Values:
        name, place = _name_of(typed), self._report.place
        if name in self._variables:
            return self._variables[name]
        if name == "home" or name.startswith("env:"):
            return [places.variable(name.removeprefix("env:").upper(), place)]
        if name == "profile":
            return [f"{place.home}/Documents/PowerShell/Microsoft.PowerShell_profile.ps1"]
        return [self._scope.cwd] if name == "pwd" else _CONSTANTS.get(name, [UNKNOWN + name])

    def _assign(self, left: "Node", operator: str, right: "Node") -> None:
        typed = re.sub(r"^\[.*\]", "", source_of(left).strip())
        name, entries = _name_of(typed), list(_inside(right, "hash_entry"))
        if entries and source_of(right).lstrip().startswith("@{"):
            pairs = [(source_of(e.children[0]), self._visit(e.children[-1])) for e in entries]
            self._tables[name] = [Argument(k.strip("'\"").lower(), v, v) for k, v in pairs]
            return
        before = self._value(typed) if operator == "+=" else []
        self._variables[name] = [*before, *self._visit(right)]
        if name.startswith("env:") and not any(self._variables[name]):
            own_verbs.judge(self._run(["unset", name[4:].upper()]), self._report)

    def _string(self, node: "Node") -> str:
        source, pieces = node.text or b"", []
        edge = 1 if node.type == _EXPANDABLE[0] else 2
        at, end = source.find(b'"') + 1, len(source) - edge
        for part in (part for part in node.named_children if part.type == "sub_expression"):
            before = source[at : part.start_byte - node.start_byte].decode(errors="replace")
            pieces += [self._expanded(before, _IN_QUOTES), " ".join(self._visit(part))]
            at = part.end_byte - node.start_byte
        last = self._expanded(source[at:end].decode(errors="replace"), _IN_QUOTES)
        return "".join([*pieces, last]).strip("\n" if edge == 2 else "")

    def _expanded(self, text: str, special: "re.Pattern[str]") -> str:
        def replaced(found: re.Match[str]) -> str:
            match (piece := found[0])[0]:
                case "$":
                    value = " ".join(self._value(piece))
                    self._walk.spend(len(value))
                    return value
                case "`":
                    return _ESCAPES.get(piece, piece[1])
                case "'":
                    return piece[1:-1].replace("''", "'")
            return '"' if special is _IN_QUOTES else self._expanded(piece[1:-1], _IN_QUOTES)

        return special.sub(replaced, text)

    def _method(self, owner: "Node", member: "Node", listed: "Node") -> Values:
        name = source_of(member).lower()
        if is_static := source_of(owner).startswith("[") and source_of(owner).endswith("]"):
            name = f"{source_of(owner).strip('[]').rpartition('.')[2].lower()}::{name}"
        given = [
            self._visit(each) for inner in listed.named_children for each in inner.named_children
        ]
        sign = "::" if is_static else "."
        run = self._run([f"{source_of(owner)}{sign}{source_of(member)}{source_of(listed)}"])
        return methods.judge(name, self._visit(owner), given, run, self._report)

    def _for_each(self, name: str, items: Values, body: Sequence["Node"]) -> Values:
        found, outer = [], self._variables.get(name, [SOMETHING])
        for item in items if 0 < len(items) <= _MOST_TURNS else [SOMETHING]:
            self._variables[name] = [item]
            found += self._all(body)
        self._variables[name] = outer
        return found

    def _call(self, function: "Node", arguments: Sequence[Argument]) -> Values:
        declared = (_inside(each, "variable") for each in _inside(function, "script_parameter"))
        names = [_name_of(source_of(node)) for each in declared for node in list(each)[:1]]
        given, outer = Parameters(arguments, " ".join(names)), self._variables
        self._variables = outer | {name: given[name] or [UNKNOWN + name] for name in names}
        found = self._all([each for each in function.children if each.type == "script_block"])
        self._variables = outer
        return found

    def _pipeline(self, stages: Sequence["Node"]) -> Values:
        piped: Values = []
        for stage in stages:
            if stage.type == "command":
                piped = self._command(stage, piped)
            elif stage.type in _REDIRECTIONS:
                piped = self._redirected(list(_inside(stage, "redirection")), [], piped)
            else:
                piped = self._visit(stage)
        return piped

    def _redirected(self, redirections: list["Node"], words: Values, output: Values) -> Values:
        for node in (each for each in redirections if each.named_child_count > 1):
            operator = source_of(node.named_children[0]).strip()
            target = self._word(_unspaced(node.named_children[-1].children))
            text = output if operator.startswith((">", "1", "*")) else []
            run = self._run([*words, operator, *target])
            self._report.is_plain &= not target
            values.write(run, self._report, target, text, is_appended=">>" in operator)
        return output

    def _word(self, nodes: Sequence["Node"]) -> Values:
        """The value of nodes that stand together, as in `$HOME\\notes`."""
        if len(nodes) == 2 and nodes[1].type == "argument_list":
            for access in _inside(nodes[0], "member_access"):
                return self._method(access.children[0], access.children[-1], nodes[1])
        if len(nodes) == 1:
            return self._argument(nodes[0])
        return ["".join(" ".join(self._argument(node)) for node in nodes)]

    def _argument(self, node: "Node") -> Values:
        if node.type in ("expandable_bareword", "concatenated_command_argument"):
            return self._word(node.children)
        if node.type == "bareword_argument_list":
            return [v for part in node.named_children for v in self._argument(part)]
        if node.type == "stop_parsing":
            return source_of(node).split()[1:]
        return self._visit(node)

    def _arguments(self, elements: Sequence["Node"]) -> Iterator[Argument]:
        groups: list[list[Node]] = [[]]
        for node in elements:
            if source_of(node).strip(" \t\n`"):
                groups[-1].append(node)
            else:
                groups.append([])
        for first, *rest in filter(None, groups):
            text = source_of(first).strip()
            if text.startswith("@") and text[1:].isidentifier():
                listed = [Argument(None, [v], [v]) for v in self._value(text)]
                yield from self._tables.get(text[1:].lower(), listed)
            elif _PARAMETER.fullmatch(text) and not rest:
                yield Argument(text[1:].lower(), None, [text])
            elif _PARAMETER.fullmatch(text) and source_of(rest[0]) == ":":
                value = self._word(rest[1:])
                yield Argument(text[1:].lower(), value, [f"{text}:{','.join(value)}"])
            else:
                value = self._word([first, *rest])
                yield Argument(None, value, value)

    def _command(self, node: "Node", piped: Values) -> Values:
        named = next((n for n in node.children if n.type.startswith("command_name")), None)
        listed = next((n for n in node.children if n.type == "command_elements"), None)
        elements = listed.children if listed else []
        typed = " ".join(self._visit(named)) if named else ""
        if not typed or (named and source_of(named).lstrip().startswith("{")):
            return [typed, *self._all(elements)]
        redirections = [each for each in elements if each.type in _REDIRECTIONS]
        elements = [each for each in elements if each.type not in _REDIRECTIONS]
        name = cmdlets.name_of(typed)
        if name == "ForEach-Object":
            output = self._for_each("_", piped, elements)
        elif name == "Where-Object":
            self._for_each("_", piped[:1], elements)
            output = cmdlets.narrowed(piped, " ".join(map(source_of, elements)).strip(" {}\n"))
        else:
            output = self._invoked(typed, name, elements, piped)
        for each in (each for each in elements if each.type == "concatenated_command_argument"):
            if (end := source_of(each.children[-1])).startswith(">"):  # as in `echo "a">b`
                text = [value.removesuffix(end) for value in output]
                run, self._report.is_plain = self._run([typed, end]), False
                values.write(run, self._report, [end.lstrip(">")], text, is_appended=">>" in end)
        return self._redirected(redirections, [typed], output)

    def _invoked(
        self, typed: str, name: str | None, elements: Sequence["Node"], piped: Values
    ) -> Values:
        arguments = list(self._arguments(elements))
        run = self._run([typed, *(word for each in arguments for word in each.words)], piped)
        if function := self._functions.pop(typed.lower(), None):  # out of reach while it runs
            self._uncalled.pop(typed.lower(), None)
            output = self._call(function, arguments)
            self._functions[typed.lower()] = function
            return output
        if not name:
            return self._native(run.words, piped)
        self._report.commands |= dict.fromkeys([run.words, (name, *run.words[1:])])
        if name != "Copy-Item":  # its step is the `cp` that it is judged as
            self._report.steps.append(run)
        if name == "Invoke-Expression":
            return self.script("\n".join(Parameters(arguments, "command")["command"] or piped), run)
        if name in ("Set-Location", "Push-Location", "Pop-Location"):
            self._move(name, Parameters(arguments, "path", "stackname")["path"], run)
            return []
        return cmdlets.judge(
            name, run, arguments, piped, self._report, lambda words: self._native(words, piped)
        )

    def _move(self, name: str, target: Values, run: Invocation) -> None:
        self._report.is_plain &= len(self._report.steps) == 1  # or a condition may skip it
        if name == "Push-Location":
            self._pushed.append(self._scope.cwd)
        elif name == "Pop-Location":
            target = [self._pushed.pop()] if self._pushed else []
        elif target == ["-"]:
            target = [SOMETHING]
        for path in places.paths_of(target, run, self._report.place):
            self._scope.cwd = path

    def _native(self, words: Sequence[str], piped: Values) -> Values:
        run, place = self._run(words, piped), self._report.place
        self._report.commands[run.words] = None
        if words[0].lower().endswith(".ps1"):
            self._report.steps.append(run)
            path = run.path(places.spelled(words[0], place))
            return self.script(self._report.contents.get(path, ""), run)
        program = words[0] if UNKNOWN in words[0] else places.program_of(words[0])
        rest = [w if re.search(r"\s", w) else places.spelled(w, place) for w in words[1:]]
        output = self._walk.native(run._replace(words=(program, *rest)), self._scope.child())
        return [output] if output else []


def _name_of(variable: str) -> str:
    name = re.sub(r"^(?:script|global|local|using):", "", variable.strip("$@{} ").lower())
    return "_" if name == "psitem" else name


def _unspaced(nodes: Sequence["Node"]) -> list["Node"]:
    return [node for node in nodes if source_of(node).strip()]


def _inside(node: "Node", kind: str) -> Iterator["Node"]:
    """The outermost nodes of a kind."""
    if node.type == kind:
        yield node
    else:
        for child in node.named_children:
            yield from _inside(child, kind)
