"""A target takes any bytes. It may raise only its listed errors, and must not hang.

Where the product catches every exception, to lose one file and no more, the target lies inside.
"""

import contextlib
import fnmatch
import functools
import importlib
import io
import json
import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import typer
from docx.oxml.exceptions import InvalidXmlError

from harness import ClockedMachine
from margent_client import batch
from margent_client.hosts import formats as host_formats
from margent_daemon.guard import policy, shell
from margent_daemon.hook_events.hosts import translator
from margent_daemon.hook_events.hosts.dialects import DIALECTS, Dialect
from margent_daemon.indexing import ignore_lists
from margent_daemon.reports.impact import commits
from margent_daemon.runtime.settings import SettingsFile
from margent_daemon.sources.code import parser
from margent_daemon.sources.code.discovery import language_of
from margent_daemon.sources.concepts import extraction
from margent_daemon.sources.conversations import (
    choices,
    error_lines,
    outline,
    passages,
    periods,
    prose,
    transcript,
    uses,
)
from margent_daemon.sources.conversations.command_runs import Run
from margent_daemon.sources.conversations.readers import commands, opencode, outcomes
from margent_daemon.sources.conversations.readers.model import Context, record_in
from margent_daemon.sources.docs.readers import formats
from margent_daemon.sources.docs.readers.blocks import Unreadable
from margent_daemon.sources.docs.readers.chunker import document_of
from margent_daemon.sources.experience import cures, failures, gists, instructions
from margent_daemon.sources.memory.body import split_source
from margent_daemon.sources.memory.rule_files import formats as rule_formats
from margent_daemon.sources.memory.rule_files import reader
from margent_daemon.sources.memory.team import file_format
from margent_daemon.store import merge
from margent_daemon.text import back_references, frontmatter, globs, patterns, redaction
from margent_daemon.text.decoder import text_of
from margent_daemon.transfer.sync import remote_format
from margent_daemon.transfer.sync.git_remote import SyncError
from margent_daemon.workflow.specs import spec
from margent_daemon.workflow.specs.plan import Plan
from margent_daemon.workflow.test_alerts import comments, history
from margent_mcp import messages
from margent_mcp.roots import Roots
from margent_protocol import command_line, frames, wire
from margent_protocol.errors import InputError
from parsers import samples


class Target(NamedTuple):
    run: Callable[[bytes, "Bench"], object]
    samples: Sequence[str | bytes]
    errors: tuple[type[Exception], ...] = ()

    @property
    def seeds(self):
        return [one if isinstance(one, bytes) else one.encode() for one in self.samples]

    def check(self, data, bench):
        with contextlib.suppress(*self.errors):
            self.run(data, bench)


class Bench:
    """A scratch folder, for the parsers that read a file or a store."""

    def __init__(self, root):
        self.root = root
        self.machine = ClockedMachine(root / "machine")

    def file(self, name, data):
        (self.root / name).write_bytes(data)
        return str(self.root / name)

    @functools.cached_property
    def project(self):
        folder = self.machine.repository("project")
        folder.rule("port", samples.PROSE, "--path", "**", "--forbid", "b")
        folder.write("a.md", samples.MARKDOWN)
        folder.write("a.py", samples.SOURCES[".py"])
        self.file("talk.jsonl", samples.TRANSCRIPTS["claude-code"].encode())
        folder.text("index-chat", "--from", self.root / "talk.jsonl")
        folder.text("index-docs", ".")
        folder.text("scan", ".")
        return folder

    def ask(self, *words):
        with _no_logged_error():
            done = self.project.run(*words)
        assert done.status < 3, done.stderr


@contextlib.contextmanager
def _no_logged_error():
    logger, handler = logging.getLogger("margent_daemon"), logging.StreamHandler(io.StringIO())
    handler.setLevel(logging.ERROR)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
    assert not handler.stream.getvalue(), handler.stream.getvalue()


def _failed_command(text):
    line, output, retry = [*text.split("\0"), "", ""][:3]
    error = error_lines.error_line(line, output, False) or error_lines.error_line(
        line, output, True
    )
    failed = Run("session", "call", "project", "", None, "", line, True, error, False)
    if error and (failure := failures.failure_of(line, error)):
        later = failed._replace(command=retry, has_failed=False, error=None)
        cures.cure_for(failure, failed, (later,), "/project")


def _typed(run, seeds, *errors):
    """Of text that arrives in a request."""
    return Target(lambda data, _: run(data.decode(errors="replace")), seeds, errors)


def _saved(run, seeds, *errors):
    """Of a text file."""
    return Target(lambda data, _: run(text_of(data)), seeds, errors)


def _flat_frame(data, _):
    packed = wire.pack_flat(wire.HOOK, b"id", data[:3], b"", data)
    assert frames.decode_to_daemon(packed).payload == data
    printed = frames.encode(frames.Printed(data, data[:3], len(data)))
    assert wire.unpack_flat(printed) == ([data, data[:3]], [len(data)])
    wire.unpack_flat(data)


def _hook(host, data, bench):
    if heard := translator.hear(data, {"HOME": str(bench.root), wire.HOST_VARIABLE: host}):
        for step in heard.event.steps:
            assert isinstance(step.file or step.command or "", str)
            assert all(isinstance(outcome.output, str) for outcome in step.outcomes)


def _command_result(text):
    endings = (outcomes.of_claude(text, True), outcomes.of_codex(text), outcomes.of_gemini(text))
    return [commands.kept_of(text, ending) for ending in endings if ending]


def _hook_answer(data, bench):
    """A hook is silent about its faults, but logs them."""
    with _no_logged_error():
        printed = bench.machine.margent_hook(data, bench.project.path).stdout
    assert isinstance(json.loads(printed or "{}"), dict)


def _mcp(data, _):
    Roots(messages.encode).hear(data)
    if isinstance(reaction := messages.react(data, with_gateway=True), dict):
        assert json.loads(messages.encode(reaction)).keys() & {"result", "error"}


def _command_line(text):
    with contextlib.redirect_stdout(io.StringIO()):
        command_line.parse(text.split(" "))


def _glob(text):
    globs.check(text)
    globs.selecting([text])
    globs.matches([text], "src/a/b.ts")
    globs.names_command(text, ["git push origin main"])


def _ignore_list(data, bench):
    ignore_lists.against(ignore_lists.read(bench.file("ignore", data), "ignore", ""), "src/a/b.ts")


def _redaction(text):
    redaction.redact(text)
    assert redaction.redact(text, keeping_lines=True).count("\n") == text.count("\n")


def _prose(text):
    for found in instructions.instructions_in(text):
        gists.gist_of(found.clause)
    extraction.extract(text)
    prose.is_narration(text)
    for passage in passages.split(text):
        passages.quoted("assistant", passage)
    outline.request_in(text)
    for tool in (None, "answer", "plan"):
        choices.among([outline.Said("u", "t", "human", text, tool)])
    split_source(text)


def _dates(text):
    periods.mentioned(text, 1.8e9)
    periods.bounds("--since", text, 1.8e9)


def _frontmatter(text):
    document = frontmatter.split(text)
    for key in document.written:
        document.text(key).encode()


def _rule_file(data, bench):
    path = bench.project.write("rule.mdc", data)
    checkout = bench.machine.core.projects.of_folder(str(path.parent), str(bench.machine.home))
    draft = reader.draft_of(rule_formats.recognised(str(path), ".cursor/rules/a.mdc"), checkout)
    frames.encode(draft.body)


def _shared_file(text):
    frames.encode(body := file_format.parsed(text, "stem", "project").body)
    file_format.written("0123456789ab", body).encode()


def _plan(text):
    if (plan := Plan(text)).chunks:
        plan.header(), plan.observations(), [*map(plan.text_of, plan.chunks)]


def _transcript(host, data, bench):
    transcript.opening_of(path := bench.file("talk.jsonl", data))
    frames.encode(transcript.read_on(transcript.Cursor(path, Context(host), len(data), 0)))


def _opencode_message(data, _):
    frames.encode([*opencode.read(record_in(data) or {}, Context("opencode"))])


def _document(format_, data, _):
    reader = importlib.import_module(f"margent_daemon.sources.docs.readers.{format_.module}")
    content = getattr(reader, format_.function)(
        samples.docx_around(data) if format_.name == "docx" else data
    )
    frames.encode(document_of(content, is_paged=format_.is_paged))


def _library_errors(format_):
    """`formats.parse` reports these as a damaged file. pypdf raises errors of every kind."""
    return {"PDF": (Exception,), "docx": (SyntaxError, InvalidXmlError)}.get(format_.name, ())


def _source(suffix, text):
    parser.encoded(language_of(f"a{suffix}").parse(text, suffix))
    if suffix not in (".sql", ".prisma"):
        comments.fingerprint(f"a{suffix}", text.encode())


class _Tree(dict):
    has, manifest = dict.__contains__, dict.get

    def files_in(self, folder):
        return [file for file in self if os.path.dirname(file) == folder]

    def named(self, name):
        return [file for file in self if fnmatch.fnmatch(os.path.basename(file), name)]

    def build_records(self, name):
        return [self[file].encode() for file in self.named(name)]

    def declaring(self, _):
        return ()

    namespaces_of = declaring


@functools.cache
def _imports(suffix):
    return language_of(f"a{suffix}").parse(samples.SOURCES[suffix], suffix).imports


def _manifest(name, suffix, text):
    file = f"src/a{suffix}"
    tree = _Tree({"package.json": "{}", "src/package.json": "{}", name: text, file: ""})
    resolver = language_of(file).resolver(tree)
    frames.encode([*resolver.packages()])
    for imported in _imports(suffix):
        frames.encode([*resolver.locate(file, imported), *resolver.package_of(imported)])


def _host_file(suffix, data, _):
    """An edit says what was asked, or is refused."""
    format_ = host_formats.of(Path(f"settings{suffix}"), comments=True)
    wanted = format_.parse(data) | {"mcpServers": {"margent": {"command": "margent-mcp"}}}
    edited = format_.parse(format_.rewrite(data, wanted))
    assert edited["mcpServers"] == wanted["mcpServers"]


def _settings(data, bench):
    bench.file("config.toml", data)
    SettingsFile(bench.root).load()


def _import(data, bench):
    bench.ask("import", bench.file("export.jsonl", data), "--dry-run")


def _parcel(data, bench):
    core = bench.machine.core
    try:
        record = msgspec.json.decode(data, type=remote_format.Entry).record
        admitted = [merge.admitted(record, core.schema.kinds)] if record else []
    except (ValueError, RecursionError, InputError):
        return  # the line is skipped
    with core.stores.open("synced").writing(durable=False) as db:
        db.execute("SAVEPOINT trial")
        merge.merge(db, admitted, core.schema.kinds)
        db.execute("ROLLBACK TO trial; RELEASE trial")


def _search(verb, data, bench):
    text = data.decode(errors="replace").replace("\0", " ")
    bench.ask(*verb.split(), text)


def _git_log(text):
    """Git's own layout, around any subject and any names."""
    subject, *names = [*text.replace("\n", " ").split("\0"), "", ""]
    old, new = (name or "a" for name in names[:2])
    output = samples.GIT_LOG.format(subject=subject, old=old, new=new)
    for entry in history._entries(output * 2):
        assert (entry.commit.date, entry.changes) == ("2026-01-01", [(old, new, "c3", "d4")])


_PLACE = shell.Folders("/home/a/p", "/home/a", "/home/a/p")
_FRAMES = [frames.Hello(b"1"), frames.Request(b"id", b"/p", b"A=b", "query", b"{}")]
_SEARCHES = {
    verb: f"{verb} --" for verb in ("query", "hint", "recall", "docs search", "code find", "pulse")
} | {"FTS5 of memories": "query --match --", "FTS5 of conversations": "chat count --match"}
_QUERIES = [samples.PROSE, '"staging port" OR NEAR(a b, 2) NOT text:c* -d']

TARGETS = {
    "frames": Target(
        lambda data, _: frames.decode_to_daemon(data),
        [*map(frames.encode, _FRAMES)],
        (ValueError, RecursionError),
    ),
    "flat frames": Target(_flat_frame, [frames.encode(frames.Printed(b"a" * 300, b"", 3))]),
    **{
        f"hook {host or 'claude-code'}": Target(
            functools.partial(_hook, host), samples.hook_payloads(dialect)
        )
        for host, dialect in {"": Dialect(), **DIALECTS}.items()
    },
    "mcp": Target(_mcp, samples.MCP),
    "batch": Target(
        lambda data, _: batch._request(data, None),
        ['{"op": "query", "text": "a", "instance": "b"}'],
        (InputError, RecursionError),
    ),
    "command line": _typed(
        _command_line,
        ["add --term a --value=b --path c --weight 1.5 --json", "code uses a --limit 3"],
        typer.TyperException,
        InputError,
    ),
    "glob": _typed(_glob, ["!src/**/[a-c]?.{ts,t{s,x}}", r"/a\*/{1..3}/"], InputError),
    "ignore list": Target(_ignore_list, ["# c\n/a/**\n!*.[ot]s\nb\\ \n"]),
    "regex": _typed(
        lambda text: patterns.first_added(text, "a", samples.PROSE),
        [r"(?i)\b(a|b+){2,3}[^\pL]$"],
        InputError,
    ),
    "shell": _typed(lambda text: shell.analyse(text, _PLACE), samples.SHELL),
    "powershell": _typed(
        lambda text: shell.analyse(text, _PLACE, "PowerShell"), samples.POWERSHELL
    ),
    "command results": _typed(
        _command_result, ["Exit code 1\nerror: no", "Output: a\nExit Code: 2"]
    ),
    "failed command": _typed(_failed_command, ["ls -z | head\0ls: invalid option -- z\0ls -a"]),
    "shell uses": _typed(lambda text: uses.of_call("Bash", {"command": text}), samples.SHELL),
    "redaction": _typed(_redaction, [samples.SECRETS]),
    "prose": _typed(_prose, [samples.PROSE, "src/a.py:3-9", "a.py::K.f"]),
    "dates": _typed(
        _dates, ["3d", "2026-03-02T09:00+01:00", "3rd of May 2025", "last 2 weeks"], InputError
    ),
    "frontmatter": _saved(_frontmatter, [samples.RULE], InputError),
    "rule file": Target(_rule_file, [samples.RULE], (InputError,)),
    "shared file": _saved(_shared_file, [samples.RULE], InputError),
    "spec": _saved(
        lambda text: spec.parse(frontmatter.split(text), "a.md", Path("/p/specs"), Path("/p")),
        [samples.SPEC],
        InputError,
    ),
    "opencode message": Target(
        _opencode_message,
        [
            '{"type": "user", "text": "Fix it"}',
            '{"type": "assistant", "content": [{"type": "tool", "id": "c", "name": "shell",'
            ' "state": {"status": "completed", "input": {"command": "ls"}, "output": "error: a",'
            ' "metadata": {"exit": 2}}}]}',
        ],
    ),
    "plan": _saved(_plan, [samples.SPEC], InputError),
    **{
        f"transcript {host}": Target(functools.partial(_transcript, host), [sample])
        for host, sample in samples.TRANSCRIPTS.items()
    },
    **{
        f"document {format_.name}": Target(
            functools.partial(_document, format_),
            [samples.DOCUMENTS[format_.name]],
            (Unreadable, RecursionError, *_library_errors(format_)),
        )
        for format_ in formats.FORMATS
    },
    **{
        f"source {suffix}": _saved(functools.partial(_source, suffix), [sample], RecursionError)
        for suffix, sample in samples.SOURCES.items()
    },
    **{
        f"manifest {name}": _saved(functools.partial(_manifest, name, suffix), [sample])
        for name, (suffix, sample) in samples.MANIFESTS.items()
    },
    **{
        f"host file {suffix}": Target(
            functools.partial(_host_file, suffix), [sample], (ValueError,)
        )
        for suffix, sample in samples.HOST_FILES.items()
    },
    "settings": Target(_settings, [samples.SETTINGS]),
    "guard policy": Target(
        lambda data, bench: policy._of_repository(bench.file("policy.toml", data)),
        [samples.SETTINGS],
    ),
    "import": Target(_import, [samples.EXPORT]),
    "sync index": Target(
        lambda data, _: remote_format.Index(data).content(), [samples.SYNC_INDEX], (SyncError,)
    ),
    "sync parcel": Target(_parcel, [samples.PARCEL]),
    **{
        f"search {name}": Target(functools.partial(_search, verb), _QUERIES)
        for name, verb in _SEARCHES.items()
    },
    "hook answer": Target(_hook_answer, samples.hook_payloads(Dialect())),
    "back reference": _typed(
        back_references.reference_in, ["Like we did for the export yesterday", "Where were we?"]
    ),
    "pasted error": _typed(back_references.errors_in, ["TypeError: the cart total has no price"]),
    "changed files": _typed(commits.parsed, ["a1 2026-01-01 Subject\0\nM\0a.py\0R90\0b\0c\0"]),
    "git log": _typed(_git_log, ["Subject\0old.py\0new.py"]),
}
