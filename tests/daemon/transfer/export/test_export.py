import json
import stat

from markdown_it import MarkdownIt

from margent_daemon.transfer.export import importer
from transcripts import Transcript

SECRET = "ghp_" + "a1B2" * 9


def lines_of(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def save(file, lines):
    file.write_text("".join(json.dumps(line) + "\n" for line in lines))


def exported(folder, *options):
    folder.json("export", file := folder.machine.home / "out.jsonl", *options)
    return file


def clone(repository, machine, name):
    machine.folder("").git("clone", "-q", repository.path, name)
    return machine.folder(name)


def values(folder, *options):
    return sorted(memory["value"] for memory in folder.json("list", *options)["memories"])


def said(folder):
    return [row["text"] for row in folder.json("chat", "list")["rows"]]


def test_everything_arrives_in_a_clone_on_another_machine(lab, other):
    port = lab.add("staging port", "8443")
    lab.text("edit", port, "--value", "9443")
    lab.rule("money", "Amounts are in cents", "--path", "billing/**")
    lab.add("editor", "Helix", "--global")
    lab.text("forget", gone := lab.add("old host", "alpha"))
    lab.text("todo", "Rotate the certificate")
    lab.text("query", "who owns the pager")
    lab.text("concepts", "add", "ledger")
    Transcript(lab).user("Which queue?").assistant("RabbitMQ.").index()
    assert "RabbitMQ" not in exported(lab).read_text()
    file = exported(lab, "--conversations")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    work = clone(lab, other, "work")
    plan = work.json("import", file, "--dry-run")
    assert other.core.stores.names() == []
    done = work.json("import", file)
    assert done == plan | {"dry_run": False}
    assert (done["instances"], done["conversations"]) == ({"lab": "work", "global": "global"}, 1)
    assert values(work) == ["9443", "Amounts are in cents", "Helix"]
    for verb in (["history", port], ["gaps"], ["todos"]):
        assert work.text(*verb) == lab.text(*verb).replace("lab", "work")
    assert "ledger (salience 0.40" in work.text("concepts", "list")
    assert said(work) == ["Which queue?", "RabbitMQ."]
    assert "cents" in work.read("billing/tax.py")
    work.text("unforget", gone)
    assert work.answer("old host") == "alpha"
    again = work.json("import", file)
    assert (again["added"], again["changed"], again["conversations"]) == (0, 0, 0)
    assert work.answer("old host") == "alpha"


def test_every_instance_goes_back_to_a_repository_that_is_cloned_later(
    clocked, lab, other, monkeypatch
):
    monkeypatch.setattr(importer, "_MOST_STORES", 1)
    api = clocked.repository("api")
    api.rule("handlers", "Handlers never block", "--path", "src/**")
    lab.add("port", "8443")
    stranger = other.repository("api")
    stranger.add("owner", "somebody else")
    assert "Handlers" not in exported(lab).read_text()
    file = exported(lab, "--all")
    for _ in range(2):
        assert other.folder("").json("import", file)["instances"] == {"api": "api-2", "lab": "lab"}
    assert "never block" in clone(api, other, "later").read("src/a.py")
    assert values(stranger) == ["somebody else"]


def test_an_import_from_the_home_folder_finds_the_repository(lab, other):
    lab.add("port", "8443")
    work = clone(lab, other, "work")
    other.folder("").json("import", exported(lab))
    assert work.answer("port") == "8443"


def test_paths_bind_to_a_plain_folder_or_where_here_says(clocked, lab, other):
    notes = clocked.folder("notes")
    for source, target, options in (
        (notes, other.folder("moved"), ()),
        (lab, other.repository("rewritten"), ("--here",)),
    ):
        source.rule("style", f"Short lines in {source.path.name}", "--path", "*.md")
        assert ("--here" in target.text("import", exported(source))) == bool(options)
        target.json("import", exported(source), *options)
        assert f"Short lines in {source.path.name}" in target.read("a.md")


def test_what_was_erased_stays_erased_in_either_order(lab, other):
    wrong = lab.add("address", "Elm Street")
    Transcript(lab).user("I live in Elm Street").assistant("Noted.").index()
    old = exported(lab, "--conversations").rename(lab.machine.home / "old.jsonl")
    lab.text("forget", wrong)
    lab.text("purge", wrong, "--yes")
    lab.text("chat", "forget", "--match", "Elm", "--yes")
    new = exported(lab)
    assert "Elm" not in new.read_text()
    work = clone(lab, other, "work")
    work.json("import", old)
    plan = work.json("import", new, "--dry-run")
    assert (plan["erased"], plan["erased_messages"], values(work)) == (1, 1, ["Elm Street"])
    work.json("import", new)
    for folder in (work, lab):
        folder.json("import", old)
        assert (values(folder), said(folder)) == ([], ["Noted."])


def test_a_pruning_takes_nothing_from_another_instance(clocked, lab):
    lab.add("port", "8443")
    lab.text("chat", "prune", "--before", "2026-06-01", "--yes")
    api = clocked.repository("api")
    Transcript(api).user("An old question").index()
    api.json("import", exported(lab))
    assert said(api) == ["An old question"]


def test_lines_can_be_edited_added_removed_and_reordered(lab, other):
    port = lab.add("port", "8443")
    lab.add("host", "alpha")
    header, project, edited, _, end = lines_of(file := exported(lab))
    edited["body"]["value"] = "9443"
    edited["revisions"][0]["at"] = "2026-03-02T14:30:00+05:30"
    typed = {"kind": "fact", "term": "deploy", "value": f"Use {SECRET}"}
    save(file, [header, edited, end, project, {"item": "record", "type": "memory", "body": typed}])
    assert "REDACTED" in lab.text("import", file)
    assert lab.json("import", file)["unchanged"] == 2
    assert values(lab) == ["9443", "Use [REDACTED]", "alpha"]
    assert "8443" in lab.text("history", port)
    work = clone(lab, other, "work")
    work.json("import", file)
    assert values(work) == ["9443", "Use [REDACTED]"]
    assert "2026-03-02T09:00:00.000Z" in exported(work).read_text()


def test_a_clash_keeps_both_values_through_further_exports(lab, other):
    port, work = lab.add("port", "8443"), clone(lab, other, "work")
    work.json("import", exported(lab))
    lab.text("edit", port, "--value", "1111")
    work.text("edit", port, "--value", "2222")
    assert work.json("import", exported(lab))["conflicts"] == 1
    lab.json("import", file := exported(work))
    assert values(lab) == values(work)
    assert all(value in lab.text("review") for value in ("1111", "2222"))
    assert work.json("import", file)["changed"] == 0
    lines = lines_of(file)
    next(line for line in lines if line.get("id") == port)["body"]["value"] = "3333"
    save(file, lines)
    for folder in (work, lab, other.folder("plain")):
        folder.json("import", file)
        assert values(folder) == ["3333"]


def test_a_bad_file_is_named_by_line_and_changes_nothing(lab, other):
    lab.add("port", "8443", "--global")
    lab.add("host", "alpha")
    file, work = exported(lab), clone(lab, other, "work")
    good = file.read_bytes().splitlines(keepends=True)
    record = json.loads(good[3])

    def changed(**fields):
        return [*good[:3], json.dumps(record | fields).encode() + b"\n", good[4]]

    def body(**fields):
        return changed(body=record["body"] | fields)

    for content, told in [
        (good[:4], "line 4: the file was cut short"),
        ([*good[:3], good[3][:40]], "line 4: Input data was truncated"),
        ([*good[:3], b"{oops\n", *good[3:]], "line 4: JSON is malformed"),
        ([*good[:3], good[3].replace(b"8443", b"\xe9"), good[4]], "line 4: it is not valid text"),
        ([*good[:3], b'{"a":' + b"[" * 100_000 + b"\n"], "line 4"),
        ([good[0].replace(b'"format":1', b'"format":2'), *good[1:]], "line 1: a newer Margent"),
        (good[1:], "line 1: this is not the first line of an export"),
        (good * 2, "line 6: a second export"),
        ([], "is empty"),
        (changed(item="recrod"), "line 4: 'recrod' is not an item"),
        (changed(instance="../x"), "line 4: '../x' is not an instance name"),
        (changed(state="dead"), "line 4: `state`"),
        (changed(revisions=[record["revisions"][0] | {"at": "today"}]), "is not a time"),
        (changed(revisions=[record["revisions"][0] | {"parents": ["x"]}]), "line 4"),
        ([*good[:4], *changed(id="copy")[3:]], "line 5: its revisions are another record's"),
        (body(value=7), "line 4: `value` must be text"),
        (body(value=" "), "line 4: the value is empty"),
        (body(kind="rumour"), "line 4: `kind` must be"),
        (body(forbid="("), "line 4: the regex is not valid"),
    ]:
        file.write_bytes(b"".join(content))
        assert told in work.error("import", file)
        assert values(work) == []
    assert "cannot be read" in work.error("import", "missing.jsonl")
    assert "not a regular file" in work.error("import", ".")


def test_only_an_export_is_replaced(lab):
    lab.add("port", "8443")
    file = lab.write("notes.txt", "mine")
    assert "--force" in lab.error("export", "notes.txt")
    assert file.read_text() == "mine"
    for options in (["--force"], ["--format", "markdown"], []):
        assert lab.json("export", "notes.txt", *options)["memories"] == 1
    assert "folder" in lab.error("export", ".")
    assert "data folder" in lab.error("export", lab.machine.data / "registry.db", "--force")
    assert "standard output" in lab.error("export", "-")
    assert "cannot be written" in lab.error("export", "notes.txt/inner")


def test_markdown_shows_text_as_text(lab, monkeypatch):
    monkeypatch.setattr("margent_daemon.transfer.export.markdown._CHARS_IN_MEMORY", 20)
    hostile = "<img src=x> [a](b)\n# Heading\n```\ncode"
    lab.add("`*bold*` <b>", hostile)
    lab.add("DATABASE_URL", "Set in the vault")
    lab.text("forget", lab.add("old", "forgotten text"))
    Transcript(lab).user("Which queue?").index()
    assert lab.json("export", "out.md", "--conversations")["format"] == "markdown"
    text = (lab.path / "out.md").read_text()
    assert hostile in text and "### DATABASE_URL\n\nSet in the vault" in text
    assert "Which queue?" in text and "forgotten text" not in text
    page = MarkdownIt().render(text)
    assert not any(tag in page for tag in ("<img", "<a ", "<b>", "<em>", "<h1>Heading"))
    assert "Markdown is only to read" in lab.error("import", "out.md")
