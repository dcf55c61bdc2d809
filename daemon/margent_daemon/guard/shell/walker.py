"""A walk through a line's syntax that follows its folder, variables and pipes.

Every branch is taken, since any might run. Each step returns what it would print.
"""

import re
from typing import TYPE_CHECKING

from margent_daemon.guard.shell import files, own_verbs, plain_lines, programs, reverts, runners
from margent_daemon.guard.shell.analysis import Analysis, Folders
from margent_daemon.guard.shell.collector import PastLimit, Report
from margent_daemon.guard.shell.expansion import LONGEST_CHARS, Expander, Scope
from margent_daemon.guard.shell.invocation import FETCHED, FROM_GIT, SOMETHING, UNKNOWN, Invocation
from margent_daemon.guard.shell.redirections import streams_of
from margent_daemon.guard.shell.syntax import tree_of
from margent_daemon.guard.shell.windows import programs as windows
from margent_daemon.guard.shell.windows.powershell import PowerShell
from margent_daemon.text.shell import Shell, source_of

if TYPE_CHECKING:
    from tree_sitter import Node

DEEPEST = 50
MOST_STEPS = 5_000

_MOST_WORDS = 2_000
_MOST_TURNS = 20  # of a loop that is followed value by value
_MOST_EXPANDED_CHARS = 5 * LONGEST_CHARS

Redirects = tuple["Node", ...]


def analyse(line: str, place: Folders, shell: Shell = "Bash") -> Analysis:
    report = Report(place)
    variables = {"HOME": place.home, "TMPDIR": "".join(place.temp[:1])}
    if place.root:
        variables["CLAUDE_PROJECT_DIR"] = place.root
    walk, scope, text = _Walk(report), Scope(place.cwd, variables), line.removeprefix("\ufeff")
    try:
        if shell == "PowerShell":
            PowerShell(walk, report, scope).line(text)
        else:
            walk.script(text, scope)
    except PastLimit as limit:
        report.flag("unparsed", Invocation((line,), place.cwd), str(limit))
    except RecursionError:  # within one word, where steps are not counted
        report.flag("unparsed", Invocation((line,), place.cwd), "it is nested too deeply")
    return report.analysis()


class _Walk:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._expand = Expander(self._substitute)
        self._functions: dict[str, Node] = {}
        self._depth = self._steps = self._chars = 0

    def script(self, text: str, scope: Scope, stdin: str = "") -> str:
        if len(text) > LONGEST_CHARS:
            raise PastLimit(f"it is longer than {LONGEST_CHARS:,} characters")
        root = tree_of(text)
        if not self._steps:
            self._report.is_plain = not root.has_error and plain_lines.is_plain(root)
        if root.has_error:
            self._report.flag("unparsed", Invocation((text,), scope.cwd))
        return self._visit(root, scope, stdin)

    def spend(self, chars: int) -> None:
        """Counts a step of another shell against the line's limits."""
        self._enter(chars)
        self._depth -= 1

    def native(self, run: Invocation, scope: Scope) -> str:
        """Judges a program that another shell runs."""
        return self._run(run, scope)

    def _enter(self, chars: int = 0) -> None:
        self._depth += 1
        self._steps += 1
        self._chars += chars
        if self._depth > DEEPEST:
            raise PastLimit(f"it is nested more than {DEEPEST} deep")
        if self._steps > MOST_STEPS or self._chars > _MOST_EXPANDED_CHARS:
            raise PastLimit("it has too many parts")

    def _visit(self, node: "Node", scope: Scope, stdin: str = "", redirects: Redirects = ()) -> str:
        self._enter()
        output = self._step(node, scope, stdin, redirects)
        self._depth -= 1
        return output

    def _step(self, node: "Node", scope: Scope, stdin: str, redirects: Redirects) -> str:
        # The grammar hangs `a && b > file` on the whole list; the shell gives it to `b`.
        match node.type:
            case "redirected_statement" if body := node.child_by_field_name("body"):
                own = [child for child in node.named_children if child != body]
                return self._visit(body, scope, stdin, (*own, *redirects))
            case "list":
                *first, last = _flattened(node)
                printed = [self._visit(each, scope, stdin) for each in first]
                return "\n".join(
                    filter(None, [*printed, self._visit(last, scope, stdin, redirects)])
                )
            case "pipeline":
                for stage in (stages := node.named_children):
                    given = redirects if stage == stages[-1] else ()
                    # The grammar may also take `a | b && c` for a pipe into a list.
                    stdin = self._visit(
                        stage, scope if stage.type == "list" else scope.child(), stdin, given
                    )
                return stdin
            case "negated_command" if node.named_children:
                return self._visit(node.named_children[0], scope, stdin, redirects)
            case "command" | "redirected_statement":
                return self._redirected(
                    node, scope, stdin, (*node.children_by_field_name("redirect"), *redirects)
                )
        if redirects:
            return self._redirected(node, scope, stdin, redirects)
        return self._compound(node, scope, stdin)

    def _compound(self, node: "Node", scope: Scope, stdin: str) -> str:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        match node.type:
            case "variable_assignment" if name:
                value = node.child_by_field_name("value")
                before = f"{scope.value(source_of(name))} " if node.children[1].type == "+=" else ""
                scope.variables[source_of(name)] = before + (
                    self._expand.text(value, scope) if value else ""
                )
                return ""
            case "for_statement" if body and (variable := node.child_by_field_name("variable")):
                values = self._words(node.children_by_field_name("value"), scope)
                for each in values if 0 < len(values) <= _MOST_TURNS else [SOMETHING]:
                    scope.variables[source_of(variable)] = each
                    self._visit(body, scope, stdin)
                return SOMETHING
            case "function_definition" if name and body:
                own = re.escape(source_of(name))
                if re.search(rf"(?<![\w-]){own}\s*\|\s*{own}\s*&", source_of(body)):
                    self._report.flag("fork-bomb", Invocation((source_of(node),), scope.cwd))
                self._functions[source_of(name)] = body
                self._visit(body, scope.child())
                return ""
            case "if_statement" | "case_statement":
                known = dict(scope.variables)
                output = self._children(node, scope, stdin)
                changed = [n for n, value in scope.variables.items() if known.get(n) != value]
                scope.variables |= {n: UNKNOWN + n for n in changed}  # any branch may have run
                return output
            case "unset_command" | "declaration_command":
                words = tuple(word.strip("'\"") for word in source_of(node).split())
                own_verbs.judge(Invocation(words, scope.cwd), self._report)
            case "subshell":
                scope = scope.child()
            case "command_substitution" | "process_substitution":
                return self._substitute(node, scope)
        return self._children(node, scope, stdin)

    def _children(self, node: "Node", scope: Scope, stdin: str) -> str:
        inside = [child for child in node.named_children if child.named_child_count]
        return "\n".join(filter(None, [self._visit(child, scope, stdin) for child in inside]))

    def _substitute(self, node: "Node", scope: Scope) -> str:
        inner = scope.child()
        output = "\n".join(
            filter(None, [self._visit(child, inner) for child in node.named_children])
        )
        if node.type == "process_substitution":
            path = f"/dev/fd/{node.start_byte}"
            self._report.contents[path] = output
            return path
        return (node.type == "command_substitution" and output.rstrip("\n")) or SOMETHING

    def _words(self, nodes: list["Node"], scope: Scope) -> list[str]:
        if len(nodes) > _MOST_WORDS:
            raise PastLimit(f"a command has more than {_MOST_WORDS:,} words")
        return [word for node in nodes for word in self._expand.words(node, scope)]

    def _redirected(self, node: "Node", scope: Scope, stdin: str, redirects: Redirects) -> str:
        name = node.child_by_field_name("name") if node.type == "command" else None
        nodes = [*name.children, *node.children_by_field_name("argument")] if name else []
        streams = streams_of(redirects, stdin, self._expand, scope, self._report.contents)
        nodes, stdin = nodes + streams.arguments, streams.stdin
        run = Invocation(tuple(self._words(nodes, scope)), scope.cwd, stdin, scope.is_remote)
        if node.type == "command":
            for child in node.named_children:
                if child.type in ("variable_assignment", "subshell", "ERROR"):
                    self._visit(child, scope.child())
            output = self._run(run, scope) if run.words else ""
        else:
            output = (
                "" if node.type == "redirected_statement" else self._compound(node, scope, stdin)
            )
        self._report.note("read", run, streams.read)
        for path in streams.written:
            if path != "/dev/null":
                self._report.steps.append(run._replace(words=(">", path)))
            whole = run._replace(words=(*run.words, ">", path))
            files.write(whole, self._report, [path])
            if (path, False) in streams.printed_to:
                reverts.check_write(whole, self._report, path, output)
            self._report.contents[path] = output
        if run.program not in programs.REWRITERS:
            for path, is_appended in streams.printed_to:
                self._report.insert(run, [path], output, "" if is_appended else None)
        for part in streams.following:
            output = self._visit(part, scope, output)
        return output

    def _run(self, run: Invocation, scope: Scope) -> str:
        self._enter(sum(map(len, run.words)) + len(run.stdin))
        output = self._output(run, scope)
        self._depth -= 1
        return output

    def _output(self, run: Invocation, scope: Scope) -> str:
        report = self._report
        report.commands[run.words] = None
        report.steps.append(run)
        if run.words[0].startswith(FETCHED):
            report.flag("download-to-shell", run)
        if body := self._functions.pop(run.words[0], None):  # out of reach while it runs
            self._visit(body, _with_parameters(scope, run.words), run.stdin)
            self._functions[run.words[0]] = body
        if _run_builtin(run, scope):
            return ""
        if run.program in ("eval", "trap"):
            code = " ".join(run.words[1:] if run.program == "eval" else run.words[1:2])
            return self._inner_script(run, code, scope)
        if (printed := windows.judge(run, self, report, scope)) is not None:
            return printed
        programs.judge(run, report)
        if (script := programs.script_of(run, report)) is not None:
            operands = run.arguments("-o", in_front=True).operands
            parameters = operands[1:] if operands[:1] == [script] else operands
            return self._inner_script(run, script, _with_parameters(scope, tuple(parameters)))
        outputs = []
        for inner, text, is_guess in runners.inner_of(run):
            known = dict(report.commands) if is_guess else report.commands
            is_same_shell = run.program in ("builtin", "command", "time")
            there = (
                scope if is_same_shell else Scope(inner.cwd, dict(scope.variables), inner.is_remote)
            )
            outputs.append(
                self._run(inner, there) if text is None else self._inner_script(inner, text, there)
            )
            report.commands = known
        return "\n".join(outputs) if outputs else programs.output_of(run, report)

    def _inner_script(self, run: Invocation, text: str, scope: Scope) -> str:
        if text.startswith(FETCHED):
            self._report.flag("download-to-shell", run)
        elif text not in ("", SOMETHING) and not text.startswith(FROM_GIT):
            return self.script(text, scope, "" if text == run.stdin else run.stdin)
        return SOMETHING


def _with_parameters(scope: Scope, words: tuple[str, ...]) -> Scope:
    inner = scope.child()
    inner.variables |= {str(at): word for at, word in enumerate(words[:10])}
    inner.variables["@"] = inner.variables["*"] = " ".join(words[1:])
    return inner


def _flattened(node: "Node") -> list["Node"]:
    """Lists the parts of `a && b && c`, which the grammar nests to the left."""
    found: list[Node] = []
    while node.type == "list" and node.named_children:
        node, *rest = node.named_children
        found += reversed(rest)
    return [node, *reversed(found)]


def _run_builtin(run: Invocation, scope: Scope) -> bool:
    """Applies a builtin that changes the folder or a variable. Returns whether it was one."""
    match run.words[0]:
        case "cd" | "pushd" | "popd":
            target = next(iter(run.arguments().operands), scope.value("HOME"))
            if target == "-" or run.words[0] == "popd":
                target = scope.value("OLDPWD")
            scope.variables["OLDPWD"], scope.cwd = scope.cwd, run.path(target)
        case "read":
            value = run.stdin if len(run.stdin.split()) == 1 else SOMETHING
            scope.variables |= dict.fromkeys(run.arguments("-d -p -t -n -u").operands, value)
        case _:
            return False
    return True
