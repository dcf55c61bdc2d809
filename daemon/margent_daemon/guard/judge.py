"""The findings against a write or a command line, the strictest first."""

import functools
import os
import shlex
from collections.abc import Iterable, Iterator

from margent_daemon.guard import command_line, policy, sensitivity, shell
from margent_daemon.guard.policy import RULES, Choice
from margent_daemon.guard.proofs import Proofs
from margent_daemon.guard.sensitivity import MANY_DEPENDENTS, Change, Surroundings
from margent_daemon.guard.shell import Analysis, Folders
from margent_daemon.guard.site import Site, Tree
from margent_daemon.projects.registry import is_within
from margent_daemon.projects.resolver import Ignored, holds_unrelated_folders
from margent_daemon.text import globs
from margent_daemon.text.layout import counted, gist
from margent_daemon.text.redaction import redact
from margent_daemon.text.shell import Shell
from margent_protocol.operations.guard import Objection
from margent_protocol.system import paths

_QUOTED_CHARS = 160
_MOST_LOOKUPS = 50  # of one line's files in the registry and the code graph, while a hook waits
_BY_USER = "Ask the user how to go on."


def analysis_of(site: Site, line: str, language: Shell = "Bash") -> Analysis:
    return command_line.analysed(line, _place(site), language)


def _place(site: Site) -> Folders:
    root = _roots(site)[-1]
    is_project = site.tree.is_repository or not holds_unrelated_folders(root, site.home)
    cwd, home, root, *temp = map(
        paths.for_shell, (site.path("."), site.home, root, *_temporary_folders())
    )
    return Folders(cwd, home, root if is_project else None, tuple(temp))


def unjudged(noun: str) -> Objection:
    """The objection to a command or an edit on which the guard itself failed."""
    reason = f"This {noun} could not be judged, so it needs a review."
    return Objection("unparsed", "ask", reason, "`margent logs` shows the error.")


class Judge:
    """Finds the objections to writes and commands at one site."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._lookups = 0
        self._many = site.settings.load().settings.many_dependents
        host = site.path(site.variables.get("CLAUDE_CONFIG_DIR") or "~/.claude")
        data = os.path.realpath(site.settings.path.parent)
        self._around = Surroundings(site.home, _roots(site), _temporary_folders(), data, host)
        self.policy = policy.in_force(site.settings, self._around.roots)

    def of_write(self, typed: str) -> list[Objection]:
        self._site.path(typed)  # refuses what is no path
        whole = self._site.home + typed[1:] if typed.startswith("~/") else paths.from_shell(typed)
        return _ranked(self._of_file(os.path.join(self._site.path("."), whole), "written"))

    def of_command(self, line: str, language: Shell = "Bash") -> list[Objection]:
        analysis, found = analysis_of(self._site, line, language), []
        proofs = Proofs(analysis, _place(self._site))
        for finding in analysis.findings:
            if finding.memory and self._site.is_plain_memory(finding.memory):
                continue
            choice = self.policy.for_rule(finding.rule, finding.outcome)
            if not choice.set_by and proofs.excuses(finding):
                if finding.rule != "git-force-push":
                    continue
                choice = Choice("warn")
            reason = f"`{_quoted(finding.command)}` {finding.reason}."
            found.append(_objection(finding.rule, choice, reason, f"Safer: {finding.safer}."))
        choice = self.policy.for_commands(command_line.simple_commands(analysis))
        reason = f"Commands like `{_quoted(choice.glob or '')}` are guarded."
        found.append(_objection("guard_commands", choice, reason, _BY_USER))
        said = {(each.rule, each.outcome) for each in found}
        of_files = self._of_files(line, language, analysis, proofs)
        found += [each for each in of_files if (each.rule, each.outcome) not in said]
        return _ranked(found)

    def _of_files(
        self, line: str, language: Shell, analysis: Analysis, proofs: Proofs
    ) -> Iterator[Objection]:
        for path in analysis.written:
            for each in self._of_file(path, "written"):
                is_default = each.rule == "secrets" and not each.set_by
                if not (is_default and proofs.is_made_from_example(path)):
                    yield each
        moved = command_line.moved(analysis)
        for path in analysis.deleted:
            yield from self._of_file(path, "moved" if path in moved else "deleted")
        for path in command_line.written_in_unknown_folders(line, _place(self._site), language):
            found = self._of_real_file(path, None, "written")
            yield from (each for each in found if each.rule != "outside-project")

    def _of_file(self, path: str, change: Change) -> Iterator[Objection]:
        """Judges a write. A link counts by its own name and, if followed, by its target's."""
        if paths.IS_WINDOWS and is_within(path, "/dev"):
            return  # Git Bash's own
        folder, name = os.path.split(os.path.normpath(paths.from_shell(path)))
        own = os.path.join(self._site.path(folder), name)
        for real in dict.fromkeys([own, self._site.path(path) if change == "written" else own]):
            if is_within(own, "/dev") and real != own:
                continue
            try:
                tree = self._tree_of(real)
            except Ignored:  # no notes about it, but a session elsewhere keeps its seat belt
                found = self._of_real_file(real, None, change)
                yield from (each for each in found if each.outcome != "warn")
            else:
                yield from self._of_real_file(real, tree, change)

    def _of_real_file(self, real: str, tree: Tree | None, change: Change) -> Iterator[Objection]:
        around, chosen, path = self._around, self.policy, paths.slashed(real)
        if tree and tree.root not in around.roots:
            theirs = policy.in_force(self._site.settings, [tree.root]).repositories
            chosen = chosen._replace(repositories=[*chosen.repositories, *theirs])
            if tree.project == self._site.tree.project:  # another worktree
                around = around._replace(roots=(tree.root, *around.roots))
        name = (tree or self._site.tree).relative(path)
        typed = self._site.tree.relative(path) or path
        matches = functools.partial(self._matches, path, name, change != "written")

        # A shell's glob stands for the shortest name that it matches, too.
        readings = dict.fromkeys([path, path.rstrip("*") if path[-2:] != "/*" else path])
        rules = (sensitivity.rule_for(each, around, change) for each in readings)
        rule = next(filter(None, rules), None)
        choice = chosen.for_file(rule, matches)
        if rule:
            reason, safer = RULES[rule].reason, f"Safer: {RULES[rule].safer}."
            subject = f"Writing {_quoted(typed)}" if rule in shell.RULES else _quoted(typed)
            yield _objection(rule, choice, f"{subject} {reason}.", safer, typed)
        elif choice.glob:
            reason = f"{_quoted(typed)} matches the guarded path `{_quoted(choice.glob)}`."
            yield _objection("guard_paths", choice, reason, _BY_USER, typed)

        if self._many and tree and name and (count := self._site.dependents(real)) >= self._many:
            wide = chosen.for_file(MANY_DEPENDENTS, matches)
            reason = f"{_quoted(typed)} is imported by {counted(count, 'file')}."
            verb = f"margent impact {shlex.quote(_quoted(typed))}"
            safer = f"`{verb}` lists its dependents and the tests to run."
            yield _objection(MANY_DEPENDENTS, wide, reason, safer, typed)

    def _tree_of(self, path: str) -> Tree | None:
        self._lookups += 1
        if self._lookups > _MOST_LOOKUPS or is_within(path, "/dev"):
            return None
        return self._site.tree_of(path)

    def _matches(self, path: str, name: str | None, is_deleted: bool, glob: str) -> bool:
        """Whether a glob matches from the project's root, the home folder or the system's."""
        if (glob := paths.slashed_glob(glob)).startswith("~/"):
            glob = globs.literal(paths.slashed(self._site.home).strip("/")) + glob[1:]
        names = [name] if name else []
        names += (
            [path.lstrip("/")]
            if name is None or glob.startswith("/") or os.path.isabs(glob)
            else []
        )
        # Deleting a folder deletes the guarded files below it.
        below = glob.lstrip("/")
        return any(
            globs.matches([glob], each) or (is_deleted and below != each and is_within(below, each))
            for each in names
        )


def _roots(site: Site) -> tuple[str, ...]:
    """Returns the checkout's root, and the session's folder if the agent went down from it."""
    root, launched = site.tree.root, site.variables.get("CLAUDE_PROJECT_DIR")
    above = site.path(launched) if launched else root
    is_wider = above != root and is_within(root, above)
    return (root, above) if is_wider and not holds_unrelated_folders(above, site.home) else (root,)


@functools.cache
def _temporary_folders() -> tuple[str, ...]:
    named = (*Folders._field_defaults["temp"], paths.temporary_folder())
    real = map(os.path.realpath, named[-1:] if paths.IS_WINDOWS else named)
    return tuple(dict.fromkeys([*named, *real]))


def _quoted(text: str) -> str:
    return gist(redact(text.encode(errors="replace").decode()), _QUOTED_CHARS)


def _objection(
    rule: str, choice: Choice, reason: str, safer: str, file: str | None = None
) -> Objection:
    return Objection(rule, choice.outcome, reason, safer, file and _quoted(file), choice.set_by)


def _ranked(found: Iterable[Objection]) -> list[Objection]:
    spoken = dict.fromkeys(each for each in found if each.outcome != "silent")
    return sorted(spoken, key=lambda each: -policy.strictness(each.outcome))
