"""`rules import`: bringing a project's memories in line with its rule files."""

import os
from collections.abc import Callable, Sequence
from pathlib import PurePath

from margent_daemon.indexing.watch import stamp_of
from margent_daemon.projects import git
from margent_daemon.projects.registry import Checkout, is_within
from margent_daemon.projects.resolver import holds_unrelated_folders
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.memory.rule_files import (
    discovery,
    followed,
    pending,
    provenance,
    reader,
    records,
)
from margent_daemon.sources.memory.rule_files import origins as rule_files_origins
from margent_daemon.sources.memory.rule_files.formats import (
    AUTO_MEMORY,
    OVERRIDE,
    TOOL_FOLDERS,
    RuleFile,
)
from margent_daemon.sources.memory.rule_files.provenance import Verdict
from margent_daemon.sources.memory.rule_files.records import Change
from margent_daemon.store.stores import GLOBAL
from margent_daemon.text.layout import counted, first_of, one_line
from margent_protocol.errors import InputError
from margent_protocol.operations import rules as ops

_FILES_A_TRANSACTION = 50
_MOST_LISTED = 20
_FOR_THE_USER = "it is new or changed, and waits until the user runs `margent rules import`"

_Draft = reader.Draft | InputError


class _Gate:
    """Lets through what needs no acceptance, where the user is not the one who imports."""

    def __init__(self, call: Call, checkout: Checkout, top: str) -> None:
        self._call, self._checkout = call, checkout
        self.waited = pending.files(call, checkout.project.id, top)
        self.held: set[str] = set()  # names
        self.unsettled: set[str] = set()  # paths

    def admits(self, file: RuleFile, draft: _Draft) -> bool:
        checkout, project = self._checkout, self._checkout.project.id
        db = (
            self._call.read(_instance_of(self._call, checkout)) if file.name.isprintable() else None
        )
        if db and records.is_edited(db, project, file.name):
            return False
        if isinstance(draft, InputError):
            return not (db and records.is_binding(db, project, file.name))
        if file.format is AUTO_MEMORY or (db and records.is_nothing_new(db, project, draft.body)):
            return True
        verdict = Verdict.FOREIGN
        if db and records.has_rule(db, project, file.name):
            was_foreign = file.name in self.waited
            verdict = provenance.of_change(checkout, file.path, was_foreign=was_foreign)
            if _draft(file, checkout, {}) != draft:  # git was asked about another text
                verdict = Verdict.UNSETTLED
        if verdict is Verdict.UNSETTLED:
            self.unsettled.add(file.path)
        if verdict is Verdict.FOREIGN or (
            verdict is Verdict.UNSETTLED and file.name in self.waited
        ):
            self.held.add(file.name)
        return verdict is Verdict.OWN


def import_folder(op: ops.RulesImport, call: Call) -> Reply[ops.RulesImported]:
    top = call.folder(op.dir)
    checkout = _checkout_of(call, top)
    found = discovery.rule_files(call, checkout, top)
    stamps = _stamps(call, checkout, top, found)
    files, project = [*found.files, *_vanished(call, checkout, top)], checkout.project.id
    is_followed = bool(followed.of_project(call, project))
    gate = _Gate(call, checkout, top) if call.caller.is_agent and is_followed else None
    result = _import(call, checkout, files, gate.admits if gate else None)
    result.skipped += found.skipped
    if gate:
        result.skipped += [ops.Remark(name, _FOR_THE_USER) for name in sorted(gate.held)]
    elif result.imported:
        pending.release(call, project, [file.name for file in files])
    if result.imported:
        _follow(call, checkout, top, stamps, gate)
    return Reply(result, _told(result, top), status=int(not (result.imported or result.removed)))


def import_changes(call: Call, checkout: Checkout, top: str, known: dict[bytes, str]) -> set[str]:
    """Imports the files whose stamps differ, and returns the folders that were searched."""
    found = discovery.rule_files(call, checkout, top)
    stamps = _stamps(call, checkout, top, found)
    if stamps != known:
        gate = _Gate(call, checkout, top)
        changed = {os.fsdecode(path) for path, stamp in stamps.items() if known.get(path) != stamp}
        changed |= {file.path for file in found.files if file.name in gate.waited}
        changed |= {_beside(path, "AGENTS.md") for path in changed if path.endswith(OVERRIDE)}
        # With its other names, so that a link to a file is not imported beside it.
        targets = {os.path.realpath(path) for path in changed}
        files = [file for file in found.files if os.path.realpath(file.path) in targets]
        # A rule that came from another machine may have a file that was never here.
        files[:0] = [f for f in _vanished(call, checkout, top) if os.fsencode(f.path) in known]
        _import(call, checkout, files, gate.admits)
        _follow(call, checkout, top, stamps, gate)
    return found.folders


def _follow(
    call: Call, checkout: Checkout, top: str, stamps: dict[bytes, str], gate: _Gate | None
) -> None:
    """Notes how the files looked, and which of them wait. The unsettled ones are read again."""
    again = dict.fromkeys(map(os.fsencode, gate.unsettled if gate else ()), "?")
    pending.save(call, checkout.project.id, top, gate.held if gate else ())
    followed.save(call, checkout, top, discovery.config_folder(call), stamps | again)


def _stamps(call: Call, checkout: Checkout, top: str, found: discovery.Found) -> dict[bytes, str]:
    """Stamps the files before they are read, so that a change meanwhile is seen next time."""
    places = discovery.places(call, checkout, top, found)
    if checkout.common and pending.files(call, checkout.project.id, top):
        places.append(f"{checkout.common}/logs/HEAD")  # a commit makes a staged edit the user's
    return {os.fsencode(place): stamp_of(place) for place in places}


def _checkout_of(call: Call, top: str) -> Checkout:
    folder = top
    if not git.find(top, call.home):  # then `.cursor/rules` must not pass for a project
        lineage = [PurePath(top), *PurePath(top).parents]
        folder = next((str(each.parent) for each in lineage if each.name in TOOL_FOLDERS), top)
    if holds_unrelated_folders(folder, call.home):
        raise InputError(f"{folder} is no project; give the folder of one")
    return call.checkout_at(folder)


def _instance_of(call: Call, checkout: Checkout) -> str:
    if call.chosen_instance == GLOBAL:
        raise InputError("rule files belong to a project, and the global store holds none")
    return call.chosen_instance or checkout.project.instance


def _vanished(call: Call, checkout: Checkout, top: str) -> list[RuleFile]:
    db = call.read(_instance_of(call, checkout))
    origins = rule_files_origins.origins(db, checkout.project.id).values() if db else ()
    paths = {os.path.join(checkout.root, origin.file): origin for origin in origins}
    own = [top]
    if top == checkout.root:
        own += filter(None, [discovery.config_folder(call), discovery.moved_auto_memory(call)])
    return [
        RuleFile(path, origin.file, AUTO_MEMORY)
        for path, origin in paths.items()
        if any(is_within(path, folder) for folder in own) and not os.path.lexists(path)
    ]


def _import(
    call: Call,
    checkout: Checkout,
    files: Sequence[RuleFile],
    admits: Callable[[RuleFile, _Draft], bool] | None,
) -> ops.RulesImported:
    """Imports files, read before each transaction so that other writers hardly wait."""
    result = ops.RulesImported(checkout.project.name)
    if files:
        call.core.projects.claim(checkout)
    first_names: dict[tuple[str, str], str] = {}
    for start in range(0, len(files), _FILES_A_TRANSACTION):
        call.commit()
        call.progress("Importing rules", start, len(files))
        batch = files[start : start + _FILES_A_TRANSACTION]
        drafts = [(file, _draft(file, checkout, first_names)) for file in batch]
        for file, draft in [pair for pair in drafts if not admits or admits(*pair)]:
            _store(call, checkout, file, draft, result)
    return result


def _draft(file: RuleFile, checkout: Checkout, first_names: dict[tuple[str, str], str]) -> _Draft:
    if file.format.name == "agents-md" and _is_overridden(file.path):
        return InputError(f"the {OVERRIDE} beside it replaces it")
    first = first_names.setdefault((os.path.realpath(file.path), file.folder), file.name)
    if first != file.name:
        return InputError(f"it is the same file as {first}")
    try:
        return reader.draft_of(file, checkout)
    except InputError as reason:
        return reason


def _is_overridden(path: str) -> bool:
    override = _beside(path, OVERRIDE)
    return os.path.isfile(override) and os.path.getsize(override) > 0


def _beside(path: str, name: str) -> str:
    return os.path.join(os.path.dirname(path), name)


def _store(
    call: Call,
    checkout: Checkout,
    file: RuleFile,
    draft: _Draft,
    result: ops.RulesImported,
) -> None:
    db, project = call.write(_instance_of(call, checkout)), checkout.project.id
    name = os.fsencode(file.name).decode(errors="replace")
    try:
        if isinstance(draft, InputError):
            raise draft
        change = records.keep(call, db, project, draft.body)
    except InputError as reason:
        if records.retire(call, db, project, name):
            result.removed.append(name)
        if os.path.lexists(file.path):
            result.skipped.append(ops.Remark(name, str(reason)))
        return
    result.imported += 1
    result.added += change is Change.ADDED
    result.updated += change is Change.UPDATED
    if draft.warning:
        result.warnings.append(ops.Remark(name, draft.warning))


def _told(result: ops.RulesImported, top: str) -> str:
    unchanged = result.imported - result.added - result.updated
    counts = {"new": result.added, "updated": result.updated, "unchanged": unchanged}
    parts = ", ".join(f"{count:,} {state}" for state, count in counts.items() if count)
    lines = [
        f"Imported {counted(result.imported, 'file')} for {result.project}: {parts}."
        if result.imported
        else f"No rules to import in {top}"
    ]
    for heading, remarks in {
        "Forgot the rules of": result.removed,
        "Skipped": [f"{each.file}: {each.reason}" for each in result.skipped],
        "Imported in part": [f"{each.file}: {each.reason}" for each in result.warnings],
    }.items():
        lines += [f"{heading}:"] if remarks else []
        listed = [f"  {one_line(remark)}" for remark in remarks]
        lines += first_of(listed, _MOST_LISTED, ", which --json lists")
    return "\n".join(lines)
