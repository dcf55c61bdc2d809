"""What identifies a git repository. Finding one reads files; only identifying it runs git."""

import hashlib
import os
import re
import subprocess
from typing import NamedTuple

_QUICK_SECONDS = 2.0
PATIENT_SECONDS = 20.0  # for a slow disk, or walking to the first commit of a large repository
_REFLOG_BYTES = 4_096  # read at each end
_CAUSE_CHARS = 400
# A repository's own configuration must not start a program, prompt or reach the network.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false")
_QUIET = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # for a git too old to know the one above
    "GIT_OPTIONAL_LOCKS": "0",
}
_HOSTED = re.compile(r"(?:[a-z+]+://)?(?:[^@/]+@)?(?P<host>[^:/]+)(?::\d+/|[:/])(?P<path>.+)")


class Unanswered(Exception):
    """Git gave no answer, which is not the answer "no"."""

    def __init__(self, cause: str, *, is_slow: bool = False, so_far: bytes = b"") -> None:
        super().__init__(cause)
        self.is_slow = is_slow
        self.so_far = so_far  # what a slow git had printed


class Repository(NamedTuple):
    root: str  # of this checkout
    common: str  # the git directory that all its worktrees share


def find(folder: str, home: str) -> Repository | None:
    """Finds the innermost repository. One in the home folder does not claim all below it."""
    root = folder
    while True:
        if (root != home or root == folder) and (repository := at(root)):
            return repository
        if root == (parent := os.path.dirname(root)):
            return None
        root = parent


def at(root: str) -> Repository | None:
    common = _common_directory(root)
    return Repository(root, common) if common else None


def branch_at(root: str) -> str | None:
    """Reads a checkout's branch without running git. None if it has none, or git must be asked."""
    own = os.path.join(root, ".git")
    if os.path.isfile(own):
        own = os.path.join(root, _first_line(own).removeprefix("gitdir: "))
    branch = _first_line(f"{own}/HEAD").partition("ref: refs/heads/")[2]
    return None if branch in ("", ".invalid") else branch  # the latter stands in with reftable


def birthmark(repository: Repository) -> str:
    """Stays the same when a repository is moved, and differs for a copy or a new one."""
    try:
        written_once = os.stat(f"{repository.common}/description").st_mtime_ns
    except OSError:
        written_once = 0
    return f"{os.stat(repository.common).st_ino}:{written_once}"


def is_telling(mark: str) -> bool:
    """Whether a birthmark is more than an inode, which a new repository may inherit."""
    return not mark.endswith(":0")


def config_mark(repository: Repository) -> str:
    """Returns a mark that changes whenever the remote may have."""
    return _stamp(f"{repository.common}/config")


def identity_mark(repository: Repository) -> str:
    """Returns a mark that changes with the first commit, and whenever HEAD moves."""
    names = ("logs/HEAD", "refs/heads", "packed-refs", "reftable/tables.list")
    return " ".join(_stamp(f"{repository.common}/{name}") for name in names)


def trail(repository: Repository) -> str | None:
    """Digests of the reflog's first and last entries, which a copy has and a new clone lacks."""
    try:
        with open(f"{repository.common}/logs/HEAD", "rb") as log:
            first = log.readline(_REFLOG_BYTES)
            log.seek(max(0, log.seek(0, os.SEEK_END) - _REFLOG_BYTES))
            last = log.readlines()[-1]
    except (OSError, IndexError):
        return None
    return f"{_digest(first)} {_digest(last)}"


def has_step(repository: Repository, digests: list[str]) -> bool:
    """Whether the reflog has one of these entries of a `trail`."""
    try:
        with open(f"{repository.common}/logs/HEAD", "rb") as log:
            return any(_digest(line) in digests for line in log)
    except OSError:
        return False


def config_mentions(repository: Repository, text: str) -> bool:
    """Whether the repository's configuration may hold this text, in any letter case."""
    try:
        with open(f"{repository.common}/config", "rb") as config:
            return os.fsencode(text).lower() in config.read().lower()
    except OSError as error:
        return not isinstance(error, FileNotFoundError)


def remote_of(repository: Repository) -> str | None:
    """`host/owner/name` however it is reached, without credentials; or a local origin's path.

    Raises Unanswered.
    """
    listed = _ask(repository, "config", "--local", "--get-regexp", r"^remote\..*\.url$")
    urls = dict(line.partition(" ")[::2] for line in listed.splitlines())
    url = urls.get("remote.origin.url") or next(iter(urls.values()), None)
    if not url:
        return None
    is_local = url.startswith(("/", ".", "file://")) or os.path.isabs(url)
    if not is_local and (hosted := _HOSTED.fullmatch(url)):
        return f"{hosted['host']}/{hosted['path'].strip('/').removesuffix('.git')}".lower()
    return os.path.realpath(os.path.join(repository.root, url.removeprefix("file://")))


def root_commit_of(repository: Repository) -> str | None:
    """The first commit, if there is one yet. Raises Unanswered."""
    words = ("rev-list", "--ignore-missing", "--max-parents=0", "--first-parent", "HEAD", "--")
    return _ask(repository, *words) or None


def has_commit(repository: Repository, commit: str) -> bool:
    """Whether the repository holds a commit. Raises Unanswered."""
    return bool(_ask(repository, "rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}"))


def was_committed_here(root: str, name: str, blob: str) -> bool:
    """Whether a commit made in this repository gave a file this content.

    Anybody can put a name on a commit, so this goes by the reflog, which no pull can write to.
    """
    own = ("--walk-reflogs", "--grep-reflog=^commit", "--format=", "--raw", "--no-abbrev")
    words = ("--literal-pathspecs", "log", *own, "--no-renames", "HEAD", "--branches", "--", name)
    changes = (run(root, *words, seconds=PATIENT_SECONDS) or "").splitlines()
    return any(change.split()[3:4] == [blob] for change in changes)


def is_shallow(repository: Repository) -> bool:
    return os.path.exists(f"{repository.common}/shallow")


def run(folder: str, *arguments: str, seconds: float = _QUICK_SECONDS) -> str | None:
    """Git's output, or None if it failed, took too long or is not installed."""
    try:
        done = _finished(folder, arguments, seconds)
    except Unanswered:
        return None
    return None if done.returncode else done.stdout.decode(errors="replace")


def run_for(seconds: float, folder: str, *arguments: str) -> str:
    """What git prints before it ends, fails or runs out of time. It may stop in mid-line."""
    try:
        printed = _finished(folder, arguments, seconds).stdout
    except Unanswered as unanswered:
        printed = unanswered.so_far
    return printed.decode(errors="replace")


def start(folder: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Starts a git that answers over pipes. The caller ends it."""
    command, pipe = [*_GIT, "-C", folder, *arguments], subprocess.PIPE
    return subprocess.Popen(
        command, env=os.environ | _QUIET, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    )


def _ask(repository: Repository, *arguments: str) -> str:
    """Git's output, for a command whose status 1 means that it found nothing."""
    done = _finished(repository.root, arguments, PATIENT_SECONDS)
    if done.returncode == 0 or (done.returncode == 1 and not done.stderr):
        return done.stdout.decode(errors="replace").strip()
    # `git config` does not say why it cannot use a repository.
    probe = _finished(repository.root, ("rev-parse", "--git-dir"), PATIENT_SECONDS)
    said = " ".join((probe.stderr or done.stderr).decode(errors="replace").split())
    cause = said[:_CAUSE_CHARS] or f"status {done.returncode}"
    raise Unanswered(f"git says: {cause}")


def _finished(
    folder: str, arguments: tuple[str, ...], seconds: float
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            [*_GIT, "-C", folder, *arguments],
            env=os.environ | _QUIET,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired as expired:
        cause = f"git did not answer within {seconds:g} seconds"
        raise Unanswered(cause, is_slow=True, so_far=expired.stdout or b"") from None
    except FileNotFoundError:
        raise Unanswered("git is not installed, or not on the service's PATH") from None
    except OSError as error:
        raise Unanswered(f"git cannot be started: {error.strerror}") from None


def _stamp(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return "-"
    return f"{status.st_mtime_ns}:{status.st_size}:{status.st_ino}"


def _digest(line: bytes) -> str:
    return hashlib.sha256(line).hexdigest()[:16]


def _common_directory(root: str) -> str | None:
    git = os.path.join(root, ".git")
    if os.path.exists(f"{git}/HEAD"):
        return git
    if not os.path.isfile(git):
        return None
    # A linked worktree or a submodule.
    own = os.path.join(root, _first_line(git).removeprefix("gitdir: "))
    if not os.path.exists(f"{own}/HEAD"):
        return None
    return os.path.realpath(os.path.join(own, _first_line(f"{own}/commondir")))


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4_096).strip())
    except OSError:
        return ""
