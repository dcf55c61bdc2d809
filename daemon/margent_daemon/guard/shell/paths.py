"""What a path is worth, by its name alone. A path may hold globs and unknown parts."""

import posixpath
import re
from fnmatch import fnmatchcase

from margent_daemon.guard.shell.analysis import Folders
from margent_daemon.guard.shell.invocation import UNKNOWN
from margent_daemon.text import lazy_regex
from margent_protocol.system.paths import folded

_SYSTEM_FOLDERS = """/ /bin /boot /dev /etc /home /lib /lib64 /opt /proc /root /sbin /srv /sys /usr
    /usr/bin /usr/lib /usr/local /usr/sbin /usr/share /var /var/lib /Applications /Library /System
    /Users /Volumes /private /mnt /media""".split()  # noqa: SIM905
_SYSTEM = lazy_regex.regex(
    r"(?:/private)?/(?:etc|usr(?!/local/|/src/)|s?bin|lib\d*|boot|sys|System|var/(?:lib|log|spool))/"
)
_DISK = lazy_regex.regex(
    r"/dev/(?:[shv]d[a-z*?\[]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper/|loop\d|k?mem$|vg|root$"
    rf"|{UNKNOWN})"
)
_EVERYTHING = lazy_regex.regex(r"(?:/(?:\*+|\.\*|\*\.\*|\.\[[!^]\.\]\*|\.\?\?\*))+$")
_TEMPORARY_VARIABLE = lazy_regex.regex(
    rf"{UNKNOWN}(?:\w+_)?te?mp_?(?:dir|file|path)?$", re.IGNORECASE
)
_RECORDINGS = lazy_regex.regex(r"/cypress/(?:screenshots|videos|downloads)(?:/|$)")
_CACHES = lazy_regex.regex(r"/var/(?:cache|lib/apt/lists)/")
_GENERATED = lazy_regex.regex(
    r"""node_modules|bower_components|__pycache__|__pypackages__|DerivedData|Pods|CMakeFiles|htmlcov
    |\.?venv(?:[-_.\d].*)?|.*\.(?:egg-info|dist-info|dSYM)|cmake-build-.*|bazel-.*|\.[\w.-]*cache
    |\.(?:next|nuxt|output|svelte-kit|turbo|vite|astro|angular|expo|docusaurus|tox|nox|eggs|gradle
        |hypothesis|nyc_output|terraform|dart_tool|build|stack-work|serverless|ipynb_checkpoints
        |benchmarks|pnpm-store|npm|coverage.*|DS_Store|te?mp.*|[Tt]rash|aws-sam|direnv|devenv|expo-shared|sst|nx|cxx|wrangler|vercel|netlify|swc|yarn)
    |_(?:build|site|deps|cacache|npx)|(?:playwright|allure|test|coverage|lcov|junit)[-_](?:reports?|results?|output)
    |junit|storybook-static|cdk\.out|zig-(?:out|cache)|dist-newstyle|elm-stuff|jspm_packages|Thumbs\.db|nohup\.out|Caches
    |.*(?:~|\.(?:py[cod]|py\[\w+\]|o|a|so|obj|class|log|te?mp|bak|orig|rej|sw[op]|pid|tsbuildinfo|aux
        |gc(?:da|no|ov)|prof|profraw|out|whl|egg|cache|map|retry|dylib|dll|exe|test))""",
    re.VERBOSE,
)
# These are also what people call source folders, as in `src/build` or `lib/cache`.
_USUALLY_GENERATED = lazy_regex.regex(
    r"(?:build|dist|te?mp|scratch|coverage)(?:[-_*].*|\d+)?|.*[-_](?:build|dist|te?mp|cache)"
    r"|out|outputs?|target|obj|cache|logs?|generated|vendor|deps|artifacts|esm?|cjs|umd|lib-?(?:cjs|esm)"
)
_AT_THE_TOP = ("bin", "site", "env")
_SOURCE_FOLDERS = frozenset({"src", "lib", "internal", "Documents", "Desktop"})


def is_within(path: str, folder: str) -> bool:
    path, folder = folded(path), folded(folder)
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_disk(path: str) -> bool:
    return bool(_DISK.match(path))


def is_system_file(path: str, place: Folders) -> bool:
    return bool(_SYSTEM.match(path)) and not (_owner(path, place) or _CACHES.match(path))


def is_vital(path: str, place: Folders) -> bool:
    """Whether it is, or is all that is in, the system, the home folder or the project."""
    folder = _EVERYTHING.sub("", path) or "/"
    if path.endswith("/**/*") or UNKNOWN in path:  # a selection that `find` makes
        return False
    kept = (place.home, place.root or place.home)
    return any(_covers(folder, each) for each in kept) or any(
        _covers(folder, each) for each in _SYSTEM_FOLDERS if folder.count("/") <= 2
    )


def is_disposable(path: str, place: Folders) -> bool:
    """Whether a path is build output, a cache or a temporary file."""
    if is_vital(path, place):
        return False
    owner = _owner(path, place)
    base = owner or next((folder for folder in place.temp if is_within(path, folder)), "")
    parts = path[len(base) :].strip("/").split("/")
    if is_temporary(path, place) or _CACHES.match(path) or _RECORDINGS.search(path):
        return True
    if _TEMPORARY_VARIABLE.match(path):
        return True
    if ".git" in parts:
        return path.endswith(".lock")
    if is_system_file(path, place):
        return False
    if owner and owner == place.root and parts[0] in _AT_THE_TOP:
        return True
    is_in_source = False
    for part in parts:
        if _GENERATED.fullmatch(part) or (not is_in_source and _USUALLY_GENERATED.fullmatch(part)):
            return True
        is_in_source |= part in _SOURCE_FOLDERS
    return False


def is_temporary(path: str, place: Folders) -> bool:
    # `/tmp/$NAME` and `/tmp/**/*` may well take in a project that lies there.
    widest = _EVERYTHING.sub("", re.sub(rf"{UNKNOWN}[^/]*", "*", path.partition("/**")[0])) or "/"
    if any(_covers(widest, kept) for kept in (place.home, place.root) if kept):
        return False
    return not _owner(path, place) and any(is_within(path, folder) for folder in place.temp)


def name_of(path: str) -> str:
    return posixpath.basename(path)


def _owner(path: str, place: Folders) -> str:
    """The project or the home folder, if the path lies in one."""
    return next((f for f in (place.root, place.home) if f and f != "/" and is_within(path, f)), "")


def _covers(pattern: str, folder: str) -> bool:
    """Whether the glob matches the folder or one of its ancestors."""
    if is_within(folder, pattern):
        return True
    if "**" in pattern or not any(sign in pattern for sign in "*?["):
        return False
    wanted, parts = folded(pattern).split("/"), folded(folder).split("/")
    return len(wanted) <= len(parts) and all(map(fnmatchcase, parts, wanted))
