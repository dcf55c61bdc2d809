"""Check Margent against another commit, or add to what the compatibility tests hold it to."""

import argparse
import contextlib
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from compatibility import commits, promises, stores
from harness import BIN, REPOSITORY, Machine


@contextlib.contextmanager
def scratch_machine() -> Iterator[Machine]:
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder))
        try:
            yield machine
        finally:
            machine.shut_down()


@contextlib.contextmanager
def installed(commit: str | None) -> Iterator[Path]:
    if commit and (reason := commits.why_missing(commit)):
        sys.exit(reason)
    with tempfile.TemporaryDirectory() as folder:
        yield commits.install(commit, Path(folder)) if commit else BIN


def callers(options: argparse.Namespace) -> None:
    """Run a commit's command, hook and shim against today's daemon, and the reverse."""
    with installed(options.commit) as other:
        for role in ("callers", "daemon"):
            with scratch_machine() as machine:
                commits.check_callers(machine, **{role: other})
            print(f"{options.commit} works as the {role}.")


def store(options: argparse.Namespace) -> None:
    """Add a fixture for a new format of the stores, from the working tree or a commit."""
    with installed(options.commit) as programs, scratch_machine() as machine:
        made = stores.make(machine, programs)
    print("\n".join(f"Wrote {path.name}" for path in made) or "These formats have fixtures.")


def catalogue(_: argparse.Namespace) -> None:
    """At a release, record the verbs, flags, fields and tools that its docs show."""
    if faults := promises.broken(promises.recorded(), today := promises.of_today()):
        sys.exit("\n".join(faults))
    docs = "".join(page.read_text("utf-8") for page in (REPOSITORY / "docs").glob("*.md"))
    promises.record(promises.documented(today, docs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    verbs = parser.add_subparsers(required=True)
    for run, default in ((callers, commits.RELEASE), (store, None), (catalogue, None)):
        verb = verbs.add_parser(run.__name__, help=run.__doc__)
        verb.set_defaults(run=run)
        if run is not catalogue:
            verb.add_argument("commit", nargs="?", default=default)
    options = parser.parse_args()
    options.run(options)
