"""Whether what a followed rule file now says comes from the user, or has to wait for them."""

import enum
import os

from margent_daemon.projects import git
from margent_daemon.projects.registry import Checkout


class Verdict(enum.Enum):
    OWN = enum.auto()
    FOREIGN = enum.auto()
    UNSETTLED = enum.auto()  # git is changing the checkout


def of_change(checkout: Checkout, path: str, *, was_foreign: bool) -> Verdict:
    """Says whose an edit is: the user's, unless git brought it from someone else's commit."""
    real = os.path.realpath(path)
    repository = git.find(os.path.dirname(real), home="")  # a rule folder may be a submodule
    if not repository or checkout.relative(repository.root) is None:
        return Verdict.OWN
    root, name = repository.root, os.path.relpath(real, repository.root)

    def ask(*words: str) -> str | None:
        seconds = git.PATIENT_SECONDS
        return git.run(root, "--literal-pathspecs", *words, seconds=seconds)

    blob = (ask("hash-object", "--", name) or "").strip()
    lock = (ask("rev-parse", "--git-path", "index.lock") or "").strip()
    if not (blob and lock):
        return Verdict.FOREIGN
    # A checkout writes its files before the index, so until then they would pass for edits.
    if os.path.exists(os.path.join(root, lock)):
        return Verdict.UNSETTLED
    listed = ask("ls-files", "--stage", "--", name)
    if listed is None or (not listed and real != os.path.normpath(path)):  # a link to, say, .env
        return Verdict.FOREIGN
    entries = [line.split()[1:3] for line in listed.splitlines()]
    is_edit = all(staged != blob and stage == "0" for staged, stage in entries)
    if (is_edit and not was_foreign) or git.was_committed_here(root, name, blob):
        return Verdict.OWN
    return Verdict.FOREIGN
