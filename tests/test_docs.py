"""The docs say what the product does."""

import functools
import itertools
import re
import runpy
import shlex
from datetime import UTC, datetime
from urllib.parse import unquote, urlsplit

import pytest
import typer
from markdown_it import MarkdownIt

from example_shop import open_shop
from harness import REPOSITORY
from margent_client.hosts import purge
from margent_protocol import catalogue
from margent_protocol.command_line import parse
from margent_protocol.declaration import description_of, fields_of
from transcripts import Transcript

README = REPOSITORY / "README.md"
PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")])
VERBS = {op.declared.verb for op in catalogue.OPERATIONS.values()}
FAMILIES = {verb.split()[0] for verb in VERBS}
# Where a command can start, so that a `margent` in the middle of a sentence or a path is left out.
COMMAND = re.compile(r"(?:^\s*|[$|;&(] *|=\S+ |# or: )margent (?=([a-z-].*))", re.M)
ID = r"\b(?=[a-z]*\d)(?=\d*[a-z])(?:[0-9a-z]{12}|[0-9a-f]{8})\b"
TIME = r"\d{4}-\d\d-\d\d(?: \d\d:\d\d)?"

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@functools.cache
def tokens_of(page):
    return tokens_in(page.read_text(encoding="utf-8"))


def tokens_in(markdown):
    blocks = MarkdownIt().enable("table").parse(markdown)
    return [token for block in blocks for token in (block, *(block.children or []))]


def command_lines(code):
    """The words after each `margent`, up to the end of its command."""
    for rest in COMMAND.findall(code.replace("\\\n", " ")):
        words = shlex.shlex(rest, posix=True, punctuation_chars=True)
        words.whitespace_split = True
        yield list(itertools.takewhile(lambda word: word.strip("();<>|&") or not word, words))


def fault_of(words, is_whole):
    """Prose may name a verb or a flag without the rest, and put [brackets] or CAPITALS for it."""
    words = ["1" if word.strip("[]") == "N" else word.strip("[]") for word in words]
    if words[0].endswith("-completion"):  # parsing this one would edit the shell's profile
        return None
    if not is_whole and words[0] in FAMILIES and words[1:] in ([], ["…"]):
        return None
    try:
        parse(words)
    except typer.TyperException as error:
        message = error.format_message()
        is_partial = message.startswith("Missing") or "requires an argument" in message
        if is_whole or not is_partial:
            return f"margent {shlex.join(words)}: {message}"
    return None


def faults_in(tokens):
    for token in tokens:
        code = token.content
        if token.type == "code_inline" and " --" in code and code.split()[0] in FAMILIES:
            code = f"margent {code}"
        is_shell = token.type == "code_block" or token.info in ("sh", "console")
        if is_shell or token.type == "code_inline":
            if token.info == "console":
                code = "\n".join(command for command, _ in steps_of(code))
            yield from filter(None, (fault_of(words, is_shell) for words in command_lines(code)))


def blocks_of(page, language):
    return [token.content for token in tokens_of(page) if token.info == language]


def steps_of(block):
    """Each command of a `console` block, with what it prints."""
    return [step.partition("\n")[::2] for step in re.split(r"^\$ ", block, flags=re.M)[1:]]


def ids_if_alike(shown, printed):
    """The real id for each that the page shows; None if more than ids and times differ."""
    pieces = re.split(f"({ID}|{TIME})", shown)
    pattern = "".join(
        re.escape(piece) if at % 2 == 0 else f"({TIME}|\\w{{{len(piece)}}})"
        for at, piece in enumerate(pieces)
    )
    match = re.fullmatch(pattern, printed)
    return match and dict(zip(pieces[1::2], match.groups(), strict=True))


def run_examples(page, shop):
    """A page's blocks go on from each other. One that shows the start of an id gets the real id."""
    ids = {}
    for command, shown in steps_of("".join(blocks_of(page, "console"))):
        program, *words = shlex.split(command)
        assert program == "margent"
        starts = {id_[:length]: real for id_, real in ids.items() for length in (4, len(id_))}
        done = shop.run(*(starts.get(word, word) for word in words))
        assert done.status in (0, 1), done.stderr
        printed = done.stdout.replace(str(shop.machine.home), "~")
        found = ids_if_alike(shown, printed)
        assert found is not None, f"`{command}` prints:\n{printed}"
        ids |= found


@functools.cache
def anchors_of(page):
    tokens = tokens_of(page)
    titles = [tokens[at + 1].content for at, t in enumerate(tokens) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_the_generated_pages_are_current():
    for path, text in runpy.run_path(REPOSITORY / "scripts/reference.py")["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "run `python scripts/reference.py`"


@pytest.mark.parametrize("op", catalogue.OPERATIONS.values(), ids=list(catalogue.OPERATIONS))
def test_an_operation_has_a_summary_described_fields_and_a_working_example(op):
    assert description_of(op)[0].endswith(".")
    assert all(field.description for field in fields_of(op))
    parsed = parse(shlex.split(op.declared.example)[1:])
    assert isinstance(catalogue.build(parsed.op, parsed.fields), op)


@pytest.mark.parametrize(
    ("markdown", "is_faulty"),
    [
        ("`margent qeury x`", True),
        ("`margent gates of`", True),
        ("`guard check --file FILE`", True),
        ("```sh\nA=1 margent list --knd rule\n```", True),
        ("```sh\nmargent todos | wc && margent add --term port\n```", True),
        ("```sh\nmargent list --kind rule | wc -l  # how many\n```", False),
        ("`margent add`, `margent gates` and `margent docs tree [ID] [--depth N]`", False),
    ],
)
def test_a_line_that_would_not_parse_is_noticed(markdown, is_faulty):
    assert any(faults_in(tokens_in(markdown))) == is_faulty


def test_only_ids_and_times_may_differ():
    shown = "88s49n0an4sj 2026-03-02 port: 5433"
    assert ids_if_alike(shown, "abcdefghjkmn 2027-01-15 port: 5433")[shown[:12]] == "abcdefghjkmn"
    assert ids_if_alike(shown, "88s49n0an4sj 2026-03-02 port: 5434") is None


@every_page
def test_every_command_line_parses(page):
    assert list(faults_in(tokens_of(page))) == []


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page != README and blocks_of(page, "console")],
    ids=lambda page: page.name,
)
def test_the_examples_print_what_is_shown(page, clocked):
    run_examples(page, open_shop(clocked))


def test_the_readme_shows_what_the_command_and_the_hooks_say(machine):
    at_start, on_failure, last_time, guarded, held = blocks_of(README, "text")
    shop = open_shop(machine)
    run_examples(README, shop)
    assert ids_if_alike(held, f"{shop.edit('pay/tax.py').reason}\n") is not None
    assert "5433" in shop.prompt("connect the report to the staging Postgres port")

    shop.write("docs/plans/a.md", "Plan")
    shop.commit()
    shop.write("docs/plans/a.md", "A better plan")
    assert guarded == f"{shop.bash('git checkout -- docs/plans/').reason}\n"

    def report(event, session, command, **outcome):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": event}
        return shop.hook(event, session, **call, **outcome).context

    # The real histories are not in the repository, so one of their mistakes is made again.
    error = "Exit code 2\nerror: unrecognized subcommand 'bun'"
    for session in ("monday", "tuesday"):
        told = report("PostToolUseFailure", session, "rtk bun run test", error=error)
        report("PostToolUse", session, "bun run test", tool_response={"stdout": "12 pass"})
        shop.text("patterns")  # waits until both are stored
    assert undated(told) == undated(on_failure)
    Transcript(shop, start=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}").user(
        "Add a coupon field to the checkout"
    ).assistant("The checkout has a coupon field.").write()
    shop.text("index-chat")
    started = undated(shop.text("why", "--start"))
    assert {undated(at_start)[0], undated(at_start)[2], undated(last_time)[0]} <= set(started)


def undated(note):
    """A note's lines, without the counts, dates and ids that end them."""
    return [re.sub(r" \(\d[^(]*\):?$", "", line) for line in note.splitlines()]


def test_how_it_works_names_all_that_a_purge_deletes():
    page = (REPOSITORY / "HOW-IT-WORKS.md").read_text(encoding="utf-8")
    patterns = (*purge._OURS, *purge._OUR_FOLDERS, purge.SETTINGS, purge.MOVING)
    names = {re.split(r"[/*[]", each.removeprefix("*/"))[0].rstrip("-.") for each in patterns}
    assert [name for name in names if name not in page] == []


def test_the_index_lists_every_page():
    index = REPOSITORY / "docs/README.md"
    linked = {token.attrs.get("href") for token in tokens_of(index)}
    assert {page.name for page in index.parent.glob("*.md")} - linked == {index.name}


@every_page
def test_relative_links_resolve(page):
    targets = [token.attrs.get("href") or token.attrs.get("src") for token in tokens_of(page)]
    for link in map(urlsplit, filter(None, targets)):
        if not link.scheme:
            target = page.parent / unquote(link.path) if link.path else page
            assert target.exists(), link.geturl()
            if link.fragment and target.suffix == ".md":
                assert link.fragment in anchors_of(target), link.geturl()
