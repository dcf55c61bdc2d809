"""docs/limits.md gives the numbers that the code uses, and input past them is refused."""

import pkgutil
import re
from pathlib import Path

import pytest
from msgspec import inspect

from harness import REPOSITORY
from margent_client.hosts import formats
from margent_daemon.indexing import ignore_lists
from margent_daemon.text import frontmatter
from margent_protocol import catalogue, declaration, toml


def daemon(name):
    return pkgutil.resolve_name(f"margent_daemon.{name}")


def memory(name):
    return daemon(f"sources.memory.{name}")


def protocol(name):
    return pkgutil.resolve_name(f"margent_protocol.{name}")


def test_the_page_gives_the_numbers_that_the_code_uses():
    page = (REPOSITORY / "docs/limits.md").read_text(encoding="utf-8")
    units = {"": 1, "KB": 2**10, "MB": 2**20}
    rows = re.findall(r"^\| (.+?) \| ([\d,]+) ?([KM]B)?", page, re.MULTILINE)
    assert {name: int(n.replace(",", "")) * units[unit] for name, n, unit in rows} == {
        "A request, or a hook's payload": protocol("wire:MAX_FRAME_BYTES"),
        "A term, path, glob or other line": inspect.type_info(declaration.Line).max_length,
        "A field of text, such as a value": inspect.type_info(declaration.Text).max_length,
        "A field that is a list": inspect.type_info(declaration.Lines).max_length,
        "A question to `query`": daemon("search.questions:LONGEST_QUESTION"),
        "An instance's name": protocol("instance_names:LONGEST_NAME"),
        "The alternatives of a glob with braces": daemon("text.globs:_MOST_EXPANSIONS"),
        "A request over HTTP": pkgutil.resolve_name("margent_client.web.gate:MAX_BODY_BYTES"),
        "A message from a gateway server": daemon("gateway.supervisor:_LARGEST_MESSAGE_MB") * 2**20,
        "A command line": daemon("guard.shell.expansion:LONGEST_CHARS"),
        "Commands within commands": daemon("guard.shell.walker:DEEPEST"),
        "Steps of its analysis": daemon("guard.shell.walker:MOST_STEPS"),
        "Pipes, or here-documents": daemon("guard.shell.syntax:_MOST_SIGNS"),
        "Words from one word's braces": daemon("guard.shell.expansion:_MOST_ALTERNATIVES"),
        "Words in one command": daemon("guard.shell.walker:_MOST_WORDS"),
        "Brackets that are never closed, here-documents included": daemon(
            "guard.shell.syntax:_MOST_UNCLOSED"
        ),
        "A source file, manifest, document or plan": daemon("indexing.file_filters:LARGEST_BYTES"),
        "A notebook, PDF or docx": daemon("sources.docs.readers.formats:_LARGEST_WITH_PICTURES"),
        "A docx, unpacked": daemon("sources.docs.readers.word:_LARGEST_UNPACKED_BYTES"),
        "A PDF's pages": daemon("sources.docs.readers.pdf:_MOST_PAGES"),
        "Processor time for one document": daemon("sources.docs.readers.formats:_MOST_SECONDS"),
        "A plan's chunks": daemon("workflow.specs.chunks:_MOST_CHUNKS"),
        "A memory's source file": memory("anchors.freshness:LARGEST_FILE_MB") * 2**20,
        "A rule file": memory("rule_files.reader:MOST_CHARS"),
        "A rule file's globs": memory("rule_files.scopes:MOST_GLOBS"),
        "Rule files in one import": memory("rule_files.discovery:MOST_FILES"),
        "Folders searched for rule files": daemon(
            "sources.memory.rule_files.discovery:MOST_FOLDERS"
        ),
        "A shared memory file": memory("team.folder:LARGEST_BYTES"),
        "Shared memory files in a checkout": memory("team.folder:MOST_FILES"),
        "An ignore file": ignore_lists.LARGEST_BYTES,
        "A line of an ignore file": ignore_lists.LONGEST_LINE,
        "A line of a transcript": daemon("sources.conversations.transcript:_LONGEST_LINE"),
        "A message in a conversation": daemon("sources.conversations.transcript:_LONGEST_TEXT"),
        "An export to import": daemon("transfer.export.file_format:LARGEST_FILE"),
        "A line of an export": daemon("transfer.export.file_format:LONGEST_LINE"),
        "`config.toml`": daemon("runtime.settings:LARGEST_BYTES"),
        "A repository's guard policy": daemon("guard.policy:_LARGEST_FILE_BYTES"),
        "YAML": protocol("yaml_limits:DEEPEST"),
        "Values that a YAML file's aliases stand for": protocol("yaml_limits:MOST_REPEATED"),
        "Parts of a dotted TOML key": toml.MOST_KEY_PARTS,
        "Scopes in C, C++, JavaScript and TypeScript": daemon("sources.code.syntax:DEEPEST_SCOPE"),
    }


def test_every_field_that_the_daemon_takes_has_a_limit():
    def is_endless(kind):
        inner = [getattr(kind, "type", None), getattr(kind, "item_type", None)]
        inner += getattr(kind, "types", ())
        return getattr(kind, "max_length", 0) is None or any(map(is_endless, filter(None, inner)))

    endless = [
        (name, field.name)
        for name, op in catalogue.OPERATIONS.items()
        for field in inspect.type_info(op).fields
        if not op.declared.local and is_endless(field.type)
    ]
    assert endless == [("gateway.call", "arguments")]  # another server's; the request's limit holds


ALIAS_BOMB = "\n".join(
    [" a0: &a0 {x: y}", *(f" a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}" for n in range(40))]
)


@pytest.mark.parametrize(
    ("suffix", "text", "cause"),
    [
        (".yaml", ALIAS_BOMB, "aliases stand for"),
        (".yaml", "a: &a [*a]", "aliases stand for"),
        (".yaml", "a: " + "[" * 200 + "]" * 200, "nested over"),
        (".toml", "a = " + "[" * 5_000, "nested too deeply"),
        (".toml", "a = {" + '"b" . ' * 50_000 + "c = 1}", "over 100 parts"),
        (".json", "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:12],
)
def test_a_hosts_file_past_a_limit_is_refused_with_the_cause(suffix, text, cause):
    with pytest.raises(ValueError, match=cause):
        formats.of(Path(f"a{suffix}"), comments=True).parse(text.encode())


def test_ordinary_aliases_and_dots_are_read_and_a_bomb_stays_text():
    assert toml.loads(f'a.b = "{"c." * 500}"') == {"a": {"b": "c." * 500}}
    document = frontmatter.split(f"---\nfew: [&a b, *a]\nmany:\n{ALIAS_BOMB}\n---\n")
    assert document.value("few") == ["b", "b"]
    assert document.value("many").split() == ALIAS_BOMB.split()


def test_odd_files_cost_a_scan_nothing_else(lab):
    deep = "[" * 2_000
    lab.write("pyproject.toml", f"a = {deep}")
    lab.write("Cargo.toml", f"a = {'9' * 5_000}")
    lab.write("pnpm-workspace.yaml", f"day: 2020-99-99\npackages: {deep}")
    lab.write("package.json", r"{\U00110000: 1}")
    lab.write(".gitignore", f"[[:punct:]]\nv[[:digit:]].py\n{'*' * 5_000}\n")
    for name, text in {"a.py": "import b", "a.js": "import 'p'", "src/lib.rs": "use c::d;"}.items():
        lab.write(name, text)
    lab.write("b.py")
    lab.write("v1.py", "import b")
    lab.text("scan", ".")
    assert lab.json("code", "importers", "b.py")["files"] == ["a.py"]


def test_a_long_ignore_file_is_read_in_order(tmp_path):
    (file := tmp_path / "list").write_text("*.o\n" + ("?" * 900 + "\n") * 12 + "!kept.o\n")
    lists = ignore_lists.read(str(file), "list", "")
    assert ignore_lists.against(lists, "a.o") == "list lists `*.o`"
    assert ignore_lists.against(lists, "kept.o") is None


def test_any_limit_is_taken_and_a_huge_settings_file_is_passed_over(lab):
    lab.text("concepts", "store", "Checkout uses the cart.")
    assert "cart" in lab.text("concepts", "search", "cart", "--limit", 10**30)
    assert lab.run("review", "--limit", 10**30).stderr == ""
    (lab.machine.data / "config.toml").write_text("#" * 300_000)
    assert "over the limit of 256 KB" in lab.run("todos").stderr
