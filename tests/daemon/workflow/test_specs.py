import pytest

PLAN = """\
---
files: [a.py]
---
# Refunds

The goal.

## Chunk 1: Model

```md
## Chunk 9: Only an example
```

### Observations

Amounts are in cents.

## Chunk 2: ../../Route

Add it.

**Observations:** The route needs a token.

## Chunk 3: Page

Show it.
"""


def findings(folder, **specs):
    for name, frontmatter in specs.items():
        folder.write(f"specs/{name}.md", f"---\n{frontmatter}\n---\n# Title\n")
    found = folder.json("spec", "check", "specs")["findings"]
    return [(one["kind"], one["subject"]) for one in found]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("files: [src/a.py]", "Touches:\n- ./src/a.py (rename it)", [("file", "src/a.py")]),
        ("files: [src/**]", 'files: "src\\a.py"', [("file", "src/a.py")]),
        ("files: [src/]", "creates: [src/new.py]", [("file", "src/new.py")]),
        ("files:\n  create: [n.py]", "files: [n.py]", [("file", "n.py")]),
        ("files: [src/a.py]", "files: [src/b.py]", []),
        ("files: [src/a.py]", "references: [src/a.py]", []),
        ("files: [src/a.py]", "files: [src/a.py]\nstatus: Done", []),
        ("files: [src/a.py]", "files: [src/a.py]\nimplements: one", []),
        ("files: [src/a.py]", "files: [src/a.py]\nsupersedes: one", []),
        ("symbols: [Order]", "symbols: [Order.save()]", [("symbol", "Order.save")]),
        ("symbols: [src/a.py::run]", "symbols: [src/b.py::run]", []),
        ("routes: [GET /users/{id}]", "routes: [get /users/:key/]", [("route", "GET /users/{id}")]),
        ("routes: [GET /users]", "routes: [POST /users]", []),
        ("tables: [Orders]", "tables: public.orders, users", [("table", "orders")]),
        ("depends_on: [third]", "depends_on: one.md", [("missing_dependency", "third")]),
        ("depends_on: [S-2]", "id: S-2\nstatus: done", []),
        ("files: [src/gone.py]", "creates: [src/new.py]", [("missing_file", "src/gone.py")]),
        ("id: 7", "id: 7", [("duplicate_id", "7")]),
        (
            "depends_on: [other]",
            "depends-on: [one]",
            [("circular_dependency", "one.md -> other.md -> one.md")],
        ),
    ],
)
def test_what_two_specs_come_to(lab, one, other, expected):
    lab.write("src/a.py")
    lab.write("src/b.py")
    assert findings(lab, one=one, other=other) == expected


def test_the_code_graph_adds_indirect_collisions_unless_one_waits(shop):
    shop.write("prices.py", "def total():\n    return 1\n")
    shop.write("orders.py", "from prices import total\n\ndef place():\n    return total()\n")
    shop.run("scan", ".")
    assert findings(shop, one="files: [prices.py]", other="files: [orders.py]") == [
        ("indirect", "orders.py imports prices.py")
    ]
    assert shop.run("spec", "check", "specs").status == 1
    assert findings(shop, one="symbols: [total]", other="symbols: [place]") == [
        ("indirect", "place uses total")
    ]
    assert findings(shop, other="symbols: [place]\ndepends_on: one") == []
    assert shop.run("spec", "check", "specs").status == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(lab, encoding):
    lab.write("plan.md", PLAN)
    lab.write("specs/plan.md", PLAN.replace("\n", "\r\n").encode(encoding))
    assert lab.text("spec", "chunk", "specs/plan.md", 3) == lab.text("spec", "chunk", "plan.md", 3)
    assert findings(lab) == [("missing_file", "a.py")]


def test_an_unreadable_spec_is_a_finding_and_hides_no_other(lab):
    lab.write("specs/open.md", "---\nfiles: [a.py]\n# Title\n")
    assert findings(lab, one="files: [gone.py]") == [
        ("missing_file", "gone.py"),
        ("unreadable", "its frontmatter has no closing `---`"),
    ]


def test_the_templates_pass_the_check_and_the_plan_has_chunks(lab):
    for kind in ("spec", "plan"):
        lab.write(f"specs/{kind}.md", lab.text("spec", "template", kind))
    assert findings(lab) == []
    assert "Earlier observations" not in lab.text("spec", "chunk", "specs/plan.md", 2)


def test_chunks_have_line_ranges_and_a_fenced_heading_is_none(lab):
    lab.write("plan.md", PLAN)
    chunks = lab.json("spec", "chunks", "plan.md")["chunks"]
    ranges = [(chunk["number"], chunk["start_line"], chunk["end_line"]) for chunk in chunks]
    assert ranges == [(1, 8, 17), (2, 18, 23), (3, 24, 26)]
    assert "has no chunk 9" in lab.error("spec", "chunk", "plan.md", 9)


def test_a_chunk_comes_with_the_header_and_earlier_observations(lab):
    lab.write("plan.md", PLAN)
    first, last = (lab.text("spec", "chunk", "plan.md", number) for number in (1, 3))
    assert "token" not in first
    assert last.endswith(
        "The goal.\n\n## Earlier observations\n\n### Chunk 1: Model\n\nAmounts are in cents.\n\n"
        "### Chunk 2: ../../Route\n\nThe route needs a token.\n\n## Chunk 3: Page\n\nShow it.\n"
    )


def test_the_preamble_and_the_log_are_opt_in_and_flags_beat_settings(lab):
    def extras(*flags):
        text = lab.text("spec", "chunk", "plan.md", 1, *flags)
        return "Workflow rules" in text, "run.log" in text

    lab.write("plan.md", PLAN)
    assert extras() == (False, False)
    assert extras("--preamble", "--command-log", "run.log") == (True, True)
    lab.text("config", "set", "spec_preamble", "true")
    lab.text("config", "set", "spec_command_log", "run.log")
    assert extras() == (True, True)
    assert extras("--no-preamble", "--command-log", "") == (False, False)


def test_dispatch_writes_only_chunks_and_drops_outdated_ones(shop):
    shop.write("a.py")
    shop.write("specs/plan.md", PLAN)
    shop.write("specs/chunks/notes.txt")
    shop.commit()
    written = shop.json("spec", "dispatch", "specs/plan.md", "--command-log", "run.log")["written"]
    assert written == [f"specs/chunks/plan-chunk-0{number}.md" for number in (1, 2, 3)]
    assert shop.git("status", "--porcelain").splitlines() == [f"?? {file}" for file in written]
    assert "Amounts are in cents." in (shop.path / written[1]).read_text()
    assert findings(shop) == []
    shop.write("specs/plan.md", PLAN.partition("## Chunk 3")[0])
    assert shop.json("spec", "dispatch", "specs/plan.md")["removed"] == written[2:]


def test_dispatch_follows_no_link_and_replaces_no_one_elses_file(lab):
    lab.write("a/plan.md", PLAN)
    lab.write("b/plan.md", PLAN)
    own = lab.write("b/chunks/plan-chunk-02.md", "Mine")
    (lab.path / "a/chunks").symlink_to(own.parent)
    assert "symbolic link" in lab.error("spec", "dispatch", "a/plan.md")
    assert "move it first" in lab.error("spec", "dispatch", "b/plan.md")
    assert [file.read_text() for file in own.parent.iterdir()] == ["Mine"]
