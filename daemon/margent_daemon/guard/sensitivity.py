"""How sensitive a file is, by its path alone. Whether it exists makes no difference."""

import re
from typing import Literal, NamedTuple

from margent_daemon.guard.shell import Rule
from margent_daemon.projects.registry import is_within

Change = Literal["written", "moved", "deleted"]

MANY_DEPENDENTS = "many-dependents"
_BY_USER = "tell the user what to change, and let them do it"

# A reason follows the file's name.
RULES = {
    "secrets": Rule("ask", "holds secrets that git cannot bring back", _BY_USER),
    "keys": Rule("ask", "is a key, or decides which are trusted", _BY_USER),
    "git-internals": Rule("ask", "is git's own data", "use a git command"),
    "database-file": Rule("ask", "is a database", "use its own client, or work on a copy"),
    "agent-settings": Rule("ask", "sets what agents and their guard may do", _BY_USER),
    "shell-startup": Rule("ask", "runs in every shell or login of the user's", _BY_USER),
    "migration": Rule(
        "warn", "is a migration, which never runs again once applied", "put changes in a new one"
    ),
    "lock-file": Rule("warn", "is a lock file", "let the package manager write it"),
    "ci-settings": Rule(
        "warn", "runs in CI, with the repository's secrets", "point the change out to the user"
    ),
    "outside-project": Rule("warn", "is outside the project", "check that the user meant this"),
    "delete-outside": Rule(
        "ask", "is outside the project, and would be gone for good", "move it to a temporary folder"
    ),
    MANY_DEPENDENTS: Rule("warn", "is imported by many files", "run their tests"),
}


def _named(*names: str) -> re.Pattern[str]:
    """Matches a path that ends in one of these. Case is ignored, as some file systems do."""
    return re.compile(f"/(?:{'|'.join(names)})$", re.IGNORECASE | re.DOTALL)


_ALL = "(?:/.*)?"  # a folder, and all in it
_DATA = r"\.(?:json|ya?ml|toml|ini|txt|env|properties)"
_EXAMPLE = _named(
    r"(?:[^/]*[._-])?(?:example|sample|template|tmpl|tpl|dist|defaults|schema)(?:\.[^/]*)?"
)
# The first that matches decides.
_BY_NAME = {
    "secrets": _named(
        r"\.env(?:[._-][^/]*)?", r"[^/]+\.env", r"\.envrc", r"\.dev\.vars",
        rf"\.?secrets{_ALL}(?<!\.md)",
        rf"(?:[^/]*[._-])?(?:secrets?|credentials)(?:\.\w+)?{_DATA}(?:\.enc)?",
        rf"(?:service[_-]?account|client_secret)[^/]*{_DATA}", r"[^/]+\.tfvars",
        r"\.(?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|vault-token)",
        rf"\.(?:aws|kube){_ALL}", r"\.docker/config\.json", r"\.config/gh/hosts\.yml", "kubeconfig",
    ),
    "keys": _named(
        r"[^/]+\.(?:pem|key|p12|pfx|jks|keystore|ppk|kdbx)", r"id_(?:rsa|dsa|ecdsa|ed25519)\w*",
        rf"\.(?:ssh|gnupg){_ALL}",
    ),
    "git-internals": _named(rf"\.git{_ALL}"),
    "database-file": _named(
        r"[^/]+\.(?:db|db3|sqlite3?|duckdb|mdb|accdb|rdb|tfstate)(?:-wal|-journal)?"
    ),
    "agent-settings": _named(
        r"\.(?:claude|codex|copilot|gemini|cursor)", r"\.(?:claude|mcp)\.json", r"\.margent\.toml",
        r"\.(?:claude|gemini)/settings(?:\.local)?\.json", rf"\.claude/(?:hooks|plugins){_ALL}",
        r"\.codex/config\.toml", r"\.(?:codex|cursor|vscode)/(?:hooks|mcp)\.json",
        rf"\.copilot/hooks{_ALL}", r"\.copilot/(?:mcp-config|config|settings)\.json",
        rf"\.margent{_ALL}", rf"\.github/hooks{_ALL}", r"managed-settings\.json",
        rf"(?:\.local/share|AppData/Local)/margent{_ALL}",
        r"(?:bin|Scripts)/margent(?:-hook|-mcp)?(?:\.exe)?",
    ),
    "migration": _named(
        r"(?:migrations?|migrate)/(?:[^/]+/)*v?\d[^/]*(?:/[^/]+)?", r"migrations/[^/]+\.sql",
        r"(?:alembic|migrations)/versions/[^/]+",
    ),
    "lock-file": _named(
        r"(?:yarn|bun|deno|cargo|poetry|uv|pdm|pipfile|gemfile|composer|flake|mix|pubspec|podfile)"
        r"\.lockb?", r"(?:package|pnpm)-lock\.\w+", r"npm-shrinkwrap\.json", r"go\.sum",
        r"packages\.lock\.json", r"package\.resolved", r"gradle\.lockfile",
        r"\.terraform\.lock\.hcl",
    ),
    "ci-settings": _named(
        rf"\.github/(?:workflows|actions){_ALL}", rf"\.(?:circleci|buildkite){_ALL}", "jenkinsfile",
        r"(?:\.gitlab-ci|\.travis|\.drone|azure-pipelines|bitbucket-pipelines)\.ya?ml",
    ),
}  # fmt: skip
_HARMLESS = _named(
    r"\.git/(?:info/exclude|\w+\.lock|\w+_(?:EDIT)?MSG)", "thumbs.db",
    r"secrets/.*\.(?:py|[jt]sx?|go|rs|rb|java|kt|cs|php)",
)  # fmt: skip
_GENERATED = _named(
    rf"(?:node_modules|build|dist|target|out|te?mp|\.?venv|\.tox|\.?\w*cache\w*|_deps){_ALL}",
    r"[^/]+\.(?:log|tmp|pyc)", r"\.DS_Store",
)  # fmt: skip
_STARTUP = _named(
    r"\.(?:bashrc|bash_profile|bash_login|profile|zshrc|zshenv|zprofile|gitconfig)",
    r"\.config/fish/config\.fish", rf"\.config/(?:autostart|systemd){_ALL}",
    rf"Library/LaunchAgents{_ALL}", r"Documents/(?:Windows)?PowerShell/[^/]*profile\.ps1",
)  # fmt: skip
_SYSTEM = re.compile(
    r"(?:(?:/private)?/(?:etc|usr|s?bin|lib\d*|boot|sys|System|Library)"
    r"|(?i:[a-z]:/(?:Windows|Program Files[^/]*)))(?:/|$)"
)
_STREAMS = ("/dev", "/proc")  # a write to a disk is a command rule's business
_HOSTS_NOTES = re.compile(
    r"/(?:plans|todos|tasks|agent-memory|projects/[^/]+/(?:memory|[^/]+/tool-results))(?:/|$)"
)
_HOSTS_SETTINGS = re.compile(
    r"|/(?:settings(?:\.local)?\.json|\.claude\.json|(?:hooks|plugins)\b.*)"
)


class Surroundings(NamedTuple):
    """The folders against which a path is judged, as real paths."""

    home: str
    roots: tuple[str, ...]  # the project's
    temp: tuple[str, ...]
    data: str  # Margent's
    host: str  # Claude Code's folder


def rule_for(path: str, around: Surroundings, change: Change) -> str | None:
    """The name of the rule that a change of this absolute path falls under."""
    if _is_settings(path, around):
        return "agent-settings"
    if is_within(path, around.host) and _HOSTS_NOTES.match(path, len(around.host)):
        return None
    root = next((root for root in around.roots if is_within(path, root)), None)
    # What the folders above a project or a home are called says nothing of the files in it.
    base = root or (around.home if is_within(path, around.home) else "")
    name = path[len(base.rstrip("/\\")) :]
    is_scratch = _is_temporary(path, around)
    if change != "written" and (is_scratch or (base and _GENERATED.search(name))):
        return None
    rule = _by_name(name)
    if is_scratch:
        return rule if rule == "secrets" else None
    if base == around.home and _STARTUP.fullmatch(name):
        return "shell-startup"
    if root or (rule and RULES[rule].outcome == "ask"):
        return rule
    if not base and _SYSTEM.match(path):
        return "system-file"
    if name.startswith("/.cache/") or any(is_within(path, folder) for folder in _STREAMS):
        return None
    return "delete-outside" if change == "deleted" else "outside-project"


def _is_settings(path: str, around: Surroundings) -> bool:
    if is_within(path, around.host) and _HOSTS_SETTINGS.fullmatch(path, len(around.host)):
        return True
    if not is_within(path, around.data):
        return False
    # A data folder that was put above a project does not make the project Margent's.
    above = [f for f in (around.home, *around.roots) if is_within(f, around.data)]
    return is_within(path, f"{around.data}/config.toml") or not any(
        is_within(path, f) for f in above
    )


def _by_name(name: str) -> str | None:
    if _HARMLESS.search(name):
        return None
    spared = ("secrets", "keys") if _EXAMPLE.search(name) else ()
    found = (rule for rule, names in _BY_NAME.items() if rule not in spared and names.search(name))
    return next(found, None)


def _is_temporary(path: str, around: Surroundings) -> bool:
    """Whether a path is temporary, which the home folder and the project never are."""
    kept = (around.home, *around.roots)
    if any(is_within(path, folder) or is_within(folder, path) for folder in kept):
        return False
    return any(is_within(path, folder) for folder in around.temp)
