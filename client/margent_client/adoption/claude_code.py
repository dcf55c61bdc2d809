"""Claude Code's three scopes of servers, and the settings that bear on one of them."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from margent_client.adoption import rules
from margent_client.adoption.changes import Change, Entry, at, load
from margent_client.hosts.claude_code import HOST
from margent_client.hosts.host import SERVER, existing
from margent_client.hosts.json_file import Document
from margent_protocol.errors import InputError
from margent_protocol.operations.adoption import Scope

_POLICY_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}
_SERVER_POLICIES = ("allowedMcpServers", "deniedMcpServers")
_LOST_LIMIT = re.compile(r"^(?:disallowed-?tools|\s*-? *matcher):.*(?:\n\s*- .*)*", re.I | re.M)


def entries(name: str, project: Path) -> Iterator[Entry]:
    places: list[tuple[Scope, Path, list[str]]] = [
        ("local", _state_file(), ["projects", str(project), "mcpServers"]),
        ("project", project / ".mcp.json", ["mcpServers"]),
        ("user", _state_file(), ["mcpServers"]),
    ]
    for scope, file, keys in places:
        if name in (servers := at(load(file), keys, {})):
            owner = None if scope == "user" else str(project)
            yield Entry(HOST.name, scope, owner, str(file), keys, name, servers[name])


def plan(
    entry: Entry, here: Path, tools: Sequence[str], neighbours: Sequence[str]
) -> tuple[list[Change], list[str]]:
    """The changes that carry its rules over, and notes for the user. Refuses if any cannot be."""
    state = load(_state_file())
    folders = _folders(entry, here, state)
    homes = [_user_folder(), *(folder / ".claude" for folder in folders)]
    files = {file.resolve(): file for home in homes for file in _settings_in(home)}
    settings = {str(file): load(file) for file in files.values()}
    renaming = rules.Renaming(entry.name, tools, _fronts(state, settings), neighbours)
    if entry.host != HOST.name:  # its tools will be offered here too
        found = (rules.narrowings(file, said, renaming) for file, said in settings.items())
        return [change for changes in found for change in changes], []
    if not renaming.fronts:
        raise InputError(f"{HOST.name} does not have Margent's tools; run `margent install` first")
    _check_in_use(entry, state, folders, settings)
    _check_policy(renaming)
    changes = [
        change
        for file, said in settings.items()
        for change in rules.changes_for(file, said, renaming)
    ]
    return changes, list(_mentions(list(dict.fromkeys(homes)), renaming))


def _user_folder() -> Path:
    return next(part for part in HOST.parts if part.name == "hooks").file().parent


def _state_file() -> Path:
    return HOST.servers.file()


def _settings_in(home: Path) -> list[Path]:
    files = (home / "settings.json", home / "settings.local.json")
    return [file for file in files if os.path.exists(file)]


def _folders(entry: Entry, here: Path, state: Document) -> list[Path]:
    """Returns the known folders in which a session may use the server."""
    known = [here, *map(Path, existing(state, "projects", {}))]
    inside = [one for one in known if not entry.project or one.is_relative_to(entry.project)]
    worktrees = [
        Path(link.parent, link.read_text(encoding="utf-8").strip()).parent
        for folder in inside
        for link in folder.glob(".git/worktrees/*/gitdir")
    ]
    return list(dict.fromkeys(inside + worktrees))


def _fronts(state: Document, settings: dict[str, Document]) -> list[str]:
    fronts = [f"mcp__{SERVER}"] if SERVER in existing(state, "mcpServers", {}) else []
    if any(
        plugin.startswith(f"{SERVER}@") and is_enabled
        for said in settings.values()
        for plugin, is_enabled in existing(said, "enabledPlugins", {}).items()
    ):
        fronts.append(f"mcp__plugin_{SERVER}_{SERVER}")
    return fronts


def _check_in_use(
    entry: Entry, state: Document, folders: list[Path], settings: dict[str, Document]
) -> None:
    """Refuses a server that the host holds back, since the gateway would offer it."""
    projects = {folder: at(state, ["projects", str(folder)], {}) for folder in folders}
    for folder, project in projects.items():
        if entry.name in existing(project, "disabledMcpServers", []):
            raise InputError(f"it is switched off in {folder}, and the gateway would switch it on")
    if entry.scope != "project":
        return
    every = [*projects.values(), *settings.values()]
    # A repository's shared settings cannot approve its own servers.
    shared = {str(folder / ".claude/settings.json") for folder in folders}
    users_own = [*projects.values(), *(settings[file] for file in settings.keys() - shared)]
    is_rejected = any(entry.name in existing(one, "disabledMcpjsonServers", []) for one in every)
    if is_rejected or not any(
        one.get("enableAllProjectMcpServers") is True
        or entry.name in existing(one, "enabledMcpjsonServers", [])
        for one in users_own
    ):
        raise InputError(f"you have not approved it in {HOST.name}; do so with /mcp there")


def _check_policy(renaming: rules.Renaming) -> None:
    usual = _POLICY_FOLDERS.get(sys.platform, "/etc/claude-code")
    folder = Path(os.environ.get("CLAUDE_CODE_MANAGED_SETTINGS_PATH") or usual)
    for file in (folder / "managed-settings.json", *folder.glob("managed-settings.d/*.json")):
        policy = load(file)
        limits_servers = policy.keys() & {*_SERVER_POLICIES, "allowManagedPermissionRulesOnly"}
        if limits_servers or rules.changes_for(str(file), policy, renaming):
            raise InputError(f"the managed policy in {file} would no longer apply to it")


def _mentions(homes: list[Path], renaming: rules.Renaming) -> Iterator[str]:
    """Finds the agents, skills and scripts that name the server, for the user to change."""
    patterns = ("agents/**/*.md", "commands/**/*.md", "skills/*/SKILL.md", "hooks/*")
    for file in (file for home in homes for pattern in patterns for file in home.glob(pattern)):
        if not (file.is_file() and os.access(file, os.R_OK)):
            continue
        text = file.read_text(encoding="utf-8-sig", errors="replace")
        new = f"{renaming.fronts[0]}__{renaming.server}"
        if not renaming.mention.search(text) or new in text:
            continue
        if file.suffix != ".md" or any(map(renaming.mention.search, _LOST_LIMIT.findall(text))):
            raise InputError(f"{file} guards {renaming.old}; make it cover {new} too")
        yield f"{file} names {renaming.old}; write {new} there."
