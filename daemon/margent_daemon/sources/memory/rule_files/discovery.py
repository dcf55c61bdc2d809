"""Finding a project's rule files, and those that only look like one."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from margent_daemon.projects import git, registry
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import transcript_files
from margent_daemon.sources.conversations.readers.model import record_in, text_at
from margent_daemon.sources.memory.rule_files import formats
from margent_daemon.sources.memory.rule_files.formats import AUTO_MEMORY, RuleFile
from margent_protocol.errors import InputError
from margent_protocol.operations.rules import Remark
from margent_protocol.system.paths import slashed

MOST_FILES = 5_000
MOST_FOLDERS = 200_000

_OTHERS_CODE = frozenset({"node_modules", "bower_components", "site-packages", "vendor", "Pods"})
_LISTING_SECONDS = 20.0


class Found(NamedTuple):
    files: list[RuleFile]
    skipped: list[Remark]
    folders: set[str]  # that were searched, from the checkout's root


def rule_files(call: Call, checkout: Checkout, top: str) -> Found:
    """Finds the rule files below `top`, by format. The auto-memory goes with the root."""
    files, skipped, folders = [], [], set[str]()
    for path in _walk(call, checkout, top, folders):
        name = checkout.relative(path) or ""
        if file := formats.recognised(path, name):
            files.append(file)
        elif reason := _why_not(name, is_at_top=os.path.dirname(path) == top):
            skipped.append(Remark(os.fsencode(name).decode(errors="replace"), reason))
        if len(files) + len(skipped) > MOST_FILES:
            raise InputError(f"{top} has over {MOST_FILES:,} rule files; import a part of it")
    files.sort(key=lambda file: (formats.FORMATS.index(file.format), file.name))
    if top == checkout.root and (memory := auto_memory_folder(call, checkout)):
        paths = sorted(map(str, memory.glob("*.md")))[:MOST_FILES]
        files += [RuleFile(path, path, AUTO_MEMORY) for path in paths]
    return Found(files, skipped, folders)


def places(call: Call, checkout: Checkout, top: str, found: Found) -> list[str]:
    """The paths of which one changes when a rule file does, or appears in a usual place."""
    paths = [file.path for file in found.files]
    paths += [os.path.join(top, place) for place in formats.USUAL_PLACES]
    folders = (os.path.join(checkout.root, folder) for folder in found.folders)
    paths += [folder for folder in folders if _rule_folder_of(f"{folder}/")]
    if top == checkout.root:
        paths += map(str, [_settings_file(call), *_auto_memory_places(call, checkout)])
    return paths


def config_folder(call: Call) -> str:
    return transcript_files.claude_folder(call)


def auto_memory_folder(call: Call, checkout: Checkout) -> Path | None:
    return next(filter(os.path.isdir, _auto_memory_places(call, checkout)), None)


def moved_auto_memory(call: Call) -> str | None:
    """Reads `autoMemoryDirectory` from the user's settings. A repository's could name anything."""
    try:
        settings = record_in(_settings_file(call).read_bytes())
    except OSError:
        return None
    folder = text_at(settings, "autoMemoryDirectory")
    is_valid = "\0" not in folder and (os.path.isabs(folder) or folder.startswith("~/"))
    return call.path(folder) if is_valid else None


def _settings_file(call: Call) -> Path:
    return Path(config_folder(call), "settings.json")


def _auto_memory_places(call: Call, checkout: Checkout) -> list[Path]:
    """Returns the auto-memory's folders, which by default are named after the main checkout."""
    if moved := moved_auto_memory(call):
        return [Path(moved)]
    is_linked = checkout.common and os.path.basename(checkout.common) == ".git"
    main = os.path.dirname(checkout.common or "") if is_linked else checkout.root
    return [folder / "memory" for folder in transcript_files.claude_project_folders(call, main)]


def _walk(call: Call, checkout: Checkout, top: str, entered: set[str]) -> Iterator[str]:
    """Every file, but for other people's code, other repositories and ignored folders."""
    ignored = set(map(slashed, [*registry.ignored(call.registry()), *_ignored_by_git(checkout)]))
    for count, (folder, subfolders, names) in enumerate(os.walk(top, followlinks=True)):
        call.end_if_cancelled()
        if count > MOST_FOLDERS:
            raise InputError(f"{top} has over {MOST_FOLDERS:,} folders; import a part of it")
        entered.add(checkout.relative(folder) or "")
        subfolders[:] = [name for name in subfolders if _is_searched(folder, name, ignored)]
        yield from (os.path.join(folder, name) for name in names)


def _is_searched(parent: str, name: str, ignored: set[str]) -> bool:
    path = slashed(os.path.join(parent, name))
    if name in formats.TOOL_FOLDERS or path.endswith(tuple(formats.RULE_FOLDERS)):
        # People ignore these in git, or link them to a folder that their tools share.
        return not registry.is_within(os.path.realpath(parent), os.path.realpath(path))
    if _rule_folder_of(path):
        return not os.path.islink(path)
    is_tools = os.path.basename(parent) in formats.TOOL_FOLDERS  # worktrees, skills, workflows
    if is_tools or name.startswith(".") or name in _OTHERS_CODE or path in ignored:
        return False
    return not (os.path.islink(path) or os.path.lexists(f"{path}/.git"))


def _ignored_by_git(checkout: Checkout) -> list[str]:
    words = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    listed = checkout.common and git.run(checkout.root, *words, seconds=_LISTING_SECONDS)
    folders = [name for name in (listed or "").split("\0") if name.endswith("/")]
    # Git also lists a folder that merely holds nothing but ignored files.
    holders = {os.path.dirname(name.rstrip("/")) + "/" for name in (listed or "").split("\0")}
    return [os.path.join(checkout.root, name[:-1]) for name in folders if name not in holders]


def _rule_folder_of(path: str) -> str | None:
    return next((folder for folder in formats.RULE_FOLDERS if f"/{folder}/" in slashed(path)), None)


def _why_not(name: str, *, is_at_top: bool) -> str | None:
    """Says why a file that someone may expect to be imported is not."""
    if os.path.basename(name).startswith("."):
        return None
    if folder := _rule_folder_of(f"/{name}"):
        return f"its name does not end in {formats.RULE_FOLDERS[folder]}"
    homes = [home for ending, home in formats.HOMES.items() if name.endswith(ending)]
    return f"it is not in a project's {homes[0]} folder" if homes and is_at_top else None
