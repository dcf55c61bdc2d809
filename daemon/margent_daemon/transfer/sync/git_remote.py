"""The remote's branch, through a bare repository that is only a copy of it.

Commits are made with `fast-import`, so no identity, hook, filter or signing key of the user's takes
part. Their configuration still applies to reaching the remote: credential helpers, SSH, proxies.
"""

import contextlib
import io
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from margent_daemon.runtime.call import Call
from margent_daemon.text.layout import gist
from margent_daemon.transfer.sync import environments
from margent_protocol.errors import MargentError
from margent_protocol.operations.sync import FOLDER
from margent_protocol.system import disk, processes

BRANCH = "refs/heads/margent"

_OUTGOING = "refs/outgoing"
_ANSWER_SECONDS = 20.0  # for a remote to say what it has
_TRANSFER_SECONDS = 900.0
_POLL_SECONDS = 0.1
_REASON_CHARS = 400
_BYTES_AT_ONCE = 4 * 2**20
_CONFIGURATION = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
    "push.gpgSign=false",
    "push.followTags=false",
    "push.pushOption=",
)
_HASHES = {40: "sha1", 64: "sha256"}  # by the length of an id

Files = dict[str, str]  # a blob's id for each path


class SyncError(MargentError):
    code = "sync_failure"


class OtherHashError(SyncError):
    """The remote names objects by another hash, which a new copy of it now uses too."""


class GitRemote:
    """The sync remote, reached through a bare repository, for one sync at a time."""

    def __init__(self, call: Call, url: str) -> None:
        self._call = call
        self._url = url
        self._folder = call.core.data / FOLDER
        self._env, *self._other_envs = environments.to_try(call)

    def fetch(self) -> str | None:
        """The remote's latest commit, if it has the branch."""
        self._prepare()
        listed = self._listed()
        if BRANCH.encode() not in listed:
            return None
        if (theirs := _HASHES.get(len(listed[0]))) and theirs != self._hash():
            self._create(theirs)
        if listed[0].decode() != self._fetched():
            self._git("fetch", "--quiet", "--no-tags", "--", self._url, f"+{BRANCH}:{BRANCH}")
        return self._fetched()

    def files(self, commit: str | None) -> Files:
        listed = self._git("ls-tree", "-rz", commit).decode(errors="replace") if commit else ""
        rows = (row.split("\t", 1) for row in listed.split("\0") if row)
        return {path: about.split()[2] for about, path in rows if " blob " in about}

    def has(self, commit: str) -> bool:
        return self._resolved(f"{commit}^{{commit}}") is not None

    def read(self, blob: str) -> bytes:
        return self._git("cat-file", "blob", blob)

    def contents(self, blobs: Sequence[str], largest: int) -> Iterator[bytes | None]:
        """Reads files, small ones in one run of git. One over `largest` gives None."""
        sizes = self._about(blobs, "--batch-check=%(objectsize)").split(b"\n") if blobs else []
        group, total = list[str](), 0
        for blob, told in zip(blobs, sizes, strict=False):
            size = int(told) if told.isdigit() else 0
            if (total := total + size) > min(_BYTES_AT_ONCE, largest):
                yield from self._read_together(group)
                group, total = [], size
            if size > largest:
                yield None
            else:
                group.append(blob)
        yield from self._read_together(group)

    def commit(self, parent: str | None, files: Iterable[tuple[str, bytes]]) -> str | None:
        """Commits files on top of a parent, and returns None if there are none."""
        with tempfile.TemporaryFile(dir=self._folder) as stream:
            who = f"Margent <margent@localhost> {int(self._call.core.clock())} +0000"
            stream.write(f"reset {_OUTGOING}\ncommit {_OUTGOING}\ncommitter {who}\n".encode())
            stream.write(b"data 4\nSync\n" + (f"from {parent}\n".encode() if parent else b""))
            start = stream.tell()
            for path, content in files:
                stream.write(f"M 100644 inline {path}\ndata {len(content)}\n".encode() + content)
            if stream.tell() == start:
                return None
            stream.seek(0)
            self._git("fast-import", "--quiet", "--force", stdin=stream)
        return self._resolved(_OUTGOING)

    def push(self, commit: str) -> None:
        """Pushes without force, so it fails if another machine got there first."""
        try:
            self._git("push", "--quiet", "--no-verify", "--", self._url, f"{commit}:{BRANCH}")
        except SyncError as error:
            if "hash algorithm" not in str(error):  # an empty remote tells it in no other way
                raise
            self._create("sha256" if _HASHES[len(commit)] == "sha1" else "sha1")
            raise OtherHashError(str(error)) from None
        self._git("update-ref", BRANCH, commit)

    def tidy(self) -> None:
        with contextlib.suppress(SyncError):
            self._git("gc", "--auto", "--quiet")

    def discard(self) -> None:
        disk.remove_tree(self._folder)

    def _read_together(self, blobs: Sequence[str]) -> Iterator[bytes]:
        stream = io.BytesIO(self._about(blobs, "--batch=%(objectsize)") if blobs else b"")
        for blob in blobs:
            if not (size := stream.readline().strip()).isdigit():
                self.discard()  # the next sync makes a new copy
                raise SyncError(f"git cat-file: the object {blob} is missing")
            yield stream.read(int(size))
            stream.readline()

    def _about(self, blobs: Sequence[str], option: str) -> bytes:
        with tempfile.TemporaryFile(dir=self._folder) as names:
            names.write("".join(f"{blob}\n" for blob in blobs).encode())
            names.seek(0)
            return self._git("cat-file", option, stdin=names)

    def _prepare(self) -> None:
        if not all((self._folder / name).exists() for name in ("HEAD", "objects", "refs")):
            self._create("sha1")
        for lock in (*self._folder.glob("*.lock"), *self._folder.glob("ref*/**/*.lock")):
            lock.unlink()  # left by a git that was killed

    def _create(self, hash_name: str) -> None:
        self.discard()
        self._folder.mkdir(mode=0o700)
        self._git("init", "--quiet", "--bare", "--template=", f"--object-format={hash_name}")

    def _hash(self) -> str:
        return self._git("rev-parse", "--show-object-format").decode().strip()

    def _listed(self) -> list[bytes]:
        """Asks for the remote's branch, and keeps to the first environment that reaches it."""
        try:
            listed = self._git("ls-remote", "--", self._url, BRANCH, seconds=_ANSWER_SECONDS)
        except SyncError:
            if not self._other_envs:
                raise
            self._env = self._other_envs.pop(0)
            self._prepare()
            return self._listed()
        environments.note_success(self._call, self._env)
        return listed.split()

    def _fetched(self) -> str | None:
        return self._resolved(BRANCH)

    def _resolved(self, name: str) -> str | None:
        try:
            return self._git("rev-parse", "--verify", "--quiet", name).decode().strip()
        except SyncError:
            return None

    def _git(
        self, *words: str, stdin: IO[bytes] | None = None, seconds: float = _TRANSFER_SECONDS
    ) -> bytes:
        settings = (*_CONFIGURATION, *environments.settings_for(self._env))
        options = [word for setting in settings for word in ("-c", setting)]
        try:
            git = subprocess.Popen(
                ["git", *options, f"--git-dir={self._folder}", *words],
                cwd=self._folder,
                env=self._env,
                stdin=stdin or subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,  # without a terminal, SSH cannot ask for anything
            )
        except FileNotFoundError:
            raise SyncError("git is not installed, or not on the service's PATH") from None
        # If the daemon is killed, a git that waits for a silent remote would stay for ever.
        with git, processes.tethered(git) if self._url in words else contextlib.nullcontext():
            output, errors = self._outcome(git, seconds)
        if not git.returncode:
            return output
        reason = gist(environments.masked(errors, self._env), _REASON_CHARS)
        if reason and (self._url not in words or "objects/" in reason):
            self.discard()  # the copy may be damaged, and the next sync makes a new one
        raise SyncError(f"git {words[0]}: {reason}")

    def _outcome(self, git: subprocess.Popen[bytes], seconds: float) -> tuple[bytes, bytes]:
        deadline = time.monotonic() + seconds
        try:
            while time.monotonic() < deadline:
                self._call.end_if_cancelled()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    return git.communicate(timeout=_POLL_SECONDS)
            raise SyncError(f"the remote did not answer within {seconds:.0f} seconds")
        except BaseException:
            processes.kill_group(git)
            raise
