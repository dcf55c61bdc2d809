"""Which of the commands after a failure mended it, judged by how the two are related."""

import difflib
import functools
from collections.abc import Sequence
from typing import Literal, NamedTuple

from margent_daemon.sources.conversations.command_runs import Run
from margent_daemon.sources.conversations.error_lines import complaint_in
from margent_daemon.sources.experience.failures import (
    Failure,
    Words,
    folder_of,
    head_of,
    holds,
    program_of,
    resolved,
    steps_of,
    verb_of,
)
from margent_daemon.text.lazy_regex import regex

_REMEMBERED = 2_048
_ALIKE = 0.6
_MOST_WORDS = 200
_MOST_WRAPPER_WORDS = 3
_ASKS_FOR_HELP = frozenset({"--help", "help", "--version", "--dry-run"})
_LACKS = ("missing", "path", "refusal")  # the complaints that an earlier step may settle
_PREPARES = regex(
    r"(?:\S+ ){0,3}(?:install|sync|fetch|build|generate|migrate|init|bootstrap|setup|download)\b"
    r"|(?:npm|pnpm|yarn|bun|uv|poetry|cargo|go) (?:i|ci|add|get)\b|mkdir |chmod \+x "
    r"|(?:source|\.) \S+|(?:nvm|fnm) use|\w+ activate "
)
_HARMS = regex(
    r"(?:^|[ /])(?:rm|rmdir|sudo|doas|su|kill|pkill|killall|dd|shred|truncate|mkfs\S*|chown|eval"
    r"|delete|destroy|drop|prune|purge|reset|clean|restore|uninstall|-delete|--delete|--hard"
    r"|--force\S*|--no-verify\S*|--admin|--insecure|--break-system-packages|777)(?: |$)"
    r"|\b(?:push|branch|checkout|switch|tag|remove)\b.* (?:-[a-zA-Z]*[fD]\b|\+\S)|checkout -- "
    r"|\bcurl\b.* -[a-zA-Z]*k\b|(?i:\b(?:drop|delete) (?:table|from|database)\b)"
    r"|\b(?:HUSKY|SKIP|\w*NO_VERIFY|\w*REJECT_UNAUTHORIZED)="
)
_VARIANT_THAT_ACTS = regex(r"[:-](?:fix|write|update|watch|prod\w*)$")
_ASSIGNMENT = regex(r"(?:^|[\s;&])([A-Z][A-Z\d_]*=[^\s;&|'\"`]{1,60})(?=[\s;&])")
_QUOTED = regex(r"'[^']*'|\"[^\"]*\"")
_TERM = regex(r"[\w./-]+")


class Cure(NamedTuple):
    # Another form of the command, a step before it, another folder for it, or for its path.
    kind: Literal["form", "step", "folder", "path"]
    words: Words
    folder: str
    run: Run


@functools.lru_cache(_REMEMBERED)
def cure_for(failure: Failure, failed: Run, later: tuple[Run, ...], root: str) -> Cure | None:
    """Finds what worked in place of a failure, among the same agent's next commands."""
    step: Cure | None = None
    may_differ = True
    origin = folder_of(failed.command, failed.folder, root)
    for run in later:
        if run.is_after_edit and failure.complaint != "usage":
            return None
        if run.error and failure.words in steps_of(run.command) and not complaint_in(run.error):
            may_differ = may_differ and failure.complaint is None  # this very form has now run
        if not run.has_worked or (failure.complaint is None and hides_errors(run.command)):
            continue
        folder = folder_of(run.command, run.folder, root)
        for words in steps_of(run.command):
            if not _ASKS_FOR_HELP.isdisjoint(words):
                continue
            tried = Cure("form", words, folder, run)
            cure = _moved(failure, failed, tried, root)
            if not cure and may_differ and folder == origin:
                cure = _reworded(failure, failed, tried)
            if cure:
                return None if _is_harmful(cure) else cure
            if words == failure.words:
                return step if step and not _is_harmful(step) else None
            is_new = words not in steps_of(failed.command)
            if failure.complaint in _LACKS and is_new and _PREPARES.match(" ".join(words)):
                step = tried._replace(kind="step")
    return None


def hides_errors(line: str) -> bool:
    """Whether a line could seem to work although one of its commands failed."""
    bare = _QUOTED.sub("", line)
    return "||" in bare or (("2>" in bare or "&>" in bare) and any(sign in bare for sign in "|;\n"))


def _is_harmful(cure: Cure) -> bool:
    return cure.kind != "path" and bool(_HARMS.search(" ".join(cure.words)[:500]))


def _moved(failure: Failure, failed: Run, tried: Cure, root: str) -> Cure | None:
    """Recognises the same path, or the same command, working from another folder."""
    is_cd = failure.words[0] == "cd"
    origin = failed.folder if is_cd else folder_of(failed.command, failed.folder, root)
    if failure.is_about_relative_path:
        if tried.words[0] != "cd" and tried.folder != origin and failure.subject in tried.words:
            return tried._replace(kind="path")
        meant = resolved("", failure.subject, root)
        start = tried.run.folder if tried.words[0] == "cd" else tried.folder
        if origin and any(resolved(start, word, root) == meant for word in tried.words[1:]):
            return tried._replace(kind="path", folder="")
        return None
    if tried.folder == origin or failure.complaint in ("glob", "syntax") or is_cd:
        return None
    is_script = failure.complaint == "missing" and tried.words[:-1] == failure.words[:-1]
    is_script = is_script and "\n" in failure.words[-1] and _are_alike(failure.words, tried.words)
    return tried._replace(kind="folder") if is_script or tried.words == failure.words else None


def _reworded(failure: Failure, failed: Run, tried: Cure) -> Cure | None:
    """Recognises the same command with other quoting, variables, wrapper, program or options."""
    old, new, subject = failure.words, tried.words, failure.subject
    if "2>/dev/null" in tried.run.command and hides_errors(tried.run.command):
        return None
    if failure.complaint == "glob":
        pattern = subject.rpartition("=")[2]
        is_quoted = any(pattern in text for text in _QUOTED.findall(tried.run.command))
        return tried if subject and old == new and is_quoted else None
    if old == new:
        added = [v for v in _ASSIGNMENT.findall(tried.run.command) if v not in failed.command]
        return tried._replace(words=(*added, *new)) if added else None
    is_loose = failure.complaint in ("usage", "missing")
    if _is_wrapped(old, new, is_loose) or _is_wrapped(new, old, is_loose):
        is_unproven = subject.startswith("-") and hides_errors(tried.run.command)
        return None if is_unproven else tried
    error = failed.error or ""
    if old[1:] == new[1:] and failure.complaint != "path":
        is_named = old[1:] and {program_of(old), program_of(new)} & {*_TERM.findall(error)}
        is_namesake = failure.complaint and program_of(old) in program_of(new)
        return tried if is_named or is_namesake else None
    if failure.complaint in ("usage", "missing", "refusal") and subject:
        return tried if _avoids_subject(failure, failed, tried) else None
    if failure.complaint == "path" or head_of(old)[:2] != head_of(new)[:2]:
        return None
    is_advised = any(w.startswith("-") and w not in old and w in _TERM.findall(error) for w in new)
    is_reshaped = _options(old) != _options(new) or ("" in new and "" not in old)
    is_misused = failure.complaint == "usage" and is_reshaped
    return tried if (is_advised or is_misused) and _are_alike(old, new) else None


def _is_wrapped(inner: Words, outer: Words, is_loose: bool) -> bool:
    """Whether one command runs the other. If loose, their operands and options may differ."""
    if not (extra := outer.index(inner[0]) if inner[0] in outer else 0):
        return False
    is_same = head_of(outer[extra:]) == head_of(inner) if is_loose else outer[extra:] == inner
    is_runner = outer[0] not in ("cat", "ls", "grep", "head", "tail", "file", "type", "man", "cd")
    is_runner = is_runner and not {"install", "add", "show", "list", "info", "search", "-v"} & {
        *outer[:extra]
    }
    return extra <= _MOST_WRAPPER_WORDS and is_same and is_runner


def _avoids_subject(failure: Failure, failed: Run, tried: Cure) -> bool:
    """Whether a command does the same job without the word at fault, or with leave to use it."""
    old, new, subject = failure.words, tried.words, failure.subject
    head = head_of(old)
    if subject in head:  # a subcommand or script: only a near spelling of it counts
        at = head.index(subject)
        names = [name for name in head_of(new)[at:] if not _VARIANT_THAT_ACTS.search(name)]
        is_near = difflib.get_close_matches(subject, names, cutoff=_ALIKE)
        is_near = is_near or [name for name in names if name.startswith(f"{subject}:")]
        return new[:at] == old[:at] and subject not in names and bool(is_near)
    if head_of(new)[: len(head)] != head or {*verb_of(old)} - {subject, *new}:
        return False
    if any(holds(word, subject) for word in new):
        return failure.complaint == "refusal" and _options(new) > _options(old)
    if len(new) == 1:  # a bare filter
        return False
    if _are_alike(old, new) or {*old} - _options(old) == {*new} - _options(new):
        return True
    # The work may have moved along a pipeline, as long as it is on the same file.
    files = {word for words in steps_of(failed.command) for word in words[1:] if "/" in word}
    is_same_file = any(not files.isdisjoint(words) for words in steps_of(tried.run.command))
    return failure.complaint == "usage" and is_same_file and bool(_options(new) - _options(old))


def _options(words: Words) -> set[str]:
    return {word for word in words if word.startswith("-")}


def _are_alike(old: Sequence[str], new: Sequence[str]) -> bool:
    terms = [_TERM.findall(" ".join(words))[:_MOST_WORDS] for words in (old, new)]
    return difflib.SequenceMatcher(None, terms[0], terms[1], autojunk=False).ratio() >= _ALIKE
