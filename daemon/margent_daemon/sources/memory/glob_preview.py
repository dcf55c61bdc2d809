"""`glob`: the files that a memory's paths would cover."""

from margent_daemon.indexing.project_files import ProjectFiles
from margent_daemon.projects import registry
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.memory import fields
from margent_daemon.text import globs
from margent_daemon.text.layout import listing, printable
from margent_protocol.errors import InputError
from margent_protocol.operations import memory as ops
from margent_protocol.system.paths import IGNORES_CASE


def glob(op: ops.Glob, call: Call) -> Reply[ops.Matched]:
    paths = fields.cleaned(call, {"paths": op.paths})["paths"]
    if not paths:
        raise InputError('give a glob, such as --path "src/**"')
    checkout = _checkout(call, call.narrowed_to(op.project))
    project_files = ProjectFiles(call, checkout, limits_size=False)
    if project_files.refusal:
        raise InputError(f"{checkout.root} is not read, since {project_files.refusal}")
    files = set[str]()
    for start in _starts(paths):
        if not (start and project_files.why_excluded(start)):
            for file, _ in project_files.walk(start=start):
                call.end_if_cancelled()
                if globs.matches(paths, file):
                    files.add(file)
    shown = sorted(files)[: op.limit]
    text = listing([*map(printable, shown)], len(files), "No file matches.")
    return Reply(ops.Matched(checkout.project.name, len(files), shown), text, int(not files))


def _starts(paths: tuple[str, ...]) -> set[str]:
    """The folders below which every match lies."""
    folders = {glob.folder.rstrip("/") for glob in globs.selecting(paths)}
    return {""} if "" in folders or IGNORES_CASE else folders


def _checkout(call: Call, project: str | None) -> Checkout:
    if project in (None, call.checkout.project.id):
        return call.checkout
    if checkout := registry.main_checkout(call.registry(), project):
        return checkout
    raise InputError(f"the folder of {call.project_name(project)} is not on this machine")
