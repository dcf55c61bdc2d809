import re

import pytest

RULE = (
    "---\ndescription: Money\nglobs: pay/**, *.sql\n---\n# Café prices\nKeep cents.\nRound last.\n"
)


def rules(folder):
    return {memory["source"]: memory for memory in folder.json("list")["memories"]}


def test_each_format_is_found_and_a_nested_file_is_scoped_to_its_folder(lab):
    expected = {
        ".cursor/rules/a.mdc": ("---\nglobs: *.py\n---\n", ["*.py"]),
        ".cursorrules": ("", []),
        ".github/instructions/b.instructions.md": ("---\napplyTo: '**/*.cs'\n---\n", ["**/*.cs"]),
        ".github/copilot-instructions.md": ("", []),
        ".claude/rules/deep/c.md": ("---\npaths:\n  - db/**\n---\n", ["db/**"]),
        "CLAUDE.md": ("", []),
        "api/AGENTS.md": ("", ["/api/**"]),
        "web/.cursor/rules/d.mdc": ("---\nglobs: *.ts\n---\n", ["/web/**/*.ts"]),
    }
    for name, (head, _) in expected.items():
        lab.write(name, f"{head}Text of {name}")
    lab.write("node_modules/left/AGENTS.md", "Someone else's")
    assert lab.json("rules", "import")["imported"] == len(expected)
    found = {name: memory["paths"] for name, memory in rules(lab).items()}
    assert found == {name: paths for name, (_, paths) in expected.items()}


def test_globs_are_read_as_people_write_them(lab):
    cases = {
        "**/*.ts, **/*.tsx": ["**/*.ts", "**/*.tsx"],
        '["*.rs", "Cargo.toml"]': ["*.rs", "Cargo.toml"],
        "'a/**,b/**' # both": ["a/**", "b/**"],
        "*.{ts, tsx},*.css": ["*.{ts,tsx}", "*.css"],
        "\n- a/**\n- '!a/gen/**'": ["a/**", "!a/gen/**"],
        "**.json": ["**/*.json"],
        "src\\**\\*.cs": ["src/**/*.cs"],
        "[id]/page.tsx": ["[id]/page.tsx"],
        "": [],
    }
    for n, written in enumerate(cases):
        lab.write(f".cursor/rules/{n}.mdc", f"---\ndescription: a: b\nglobs: {written}\n---\nText")
    lab.text("rules", "import")
    assert [memory["paths"] for _, memory in sorted(rules(lab).items())] == list(cases.values())


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n"), ("utf-8", "\r")],
)
def test_a_file_reads_the_same_however_it_was_saved(lab, encoding, newline):
    lab.write(".cursor/rules/a.mdc", RULE.replace("\n", newline).encode(encoding))
    lab.text("rules", "import")
    [rule] = rules(lab).values()
    assert (rule["term"], rule["value"]) == ("Café prices", "Keep cents.\nRound last.")
    assert (rule["paths"], rule["stale"]) == (["pay/**", "*.sql"], False)


def test_importing_again_follows_the_file_and_keeps_a_hold(lab):
    file = lab.write(".cursor/rules/a.mdc", RULE)
    lab.text("rules", "import")
    [first] = rules(lab).values()
    lab.text("edit", first["id"], "--hold")
    assert "1 unchanged" in lab.text("rules", "import")
    file.write_text(RULE.replace("cents", "pence"), encoding="utf-8")
    assert "1 updated" in lab.text("rules", "import")
    [rule] = rules(lab).values()
    assert (rule["id"], rule["hold"], rule["stale"]) == (first["id"], True, False)
    assert "pence" in rule["value"]
    file.unlink()
    assert lab.json("rules", "import")["removed"] == [".cursor/rules/a.mdc"]
    assert not rules(lab)


def test_each_skipped_file_has_its_reason(lab):
    expected = {
        ".cursor/rules/empty.mdc": ("---\nglobs: *\n---\n", "no text"),
        ".cursor/rules/open.mdc": ("---\nglobs: *\nText", "no closing"),
        ".cursor/rules/notes.txt": ("Text", "does not end in"),
        ".cursor/rules/huge.mdc": ("word " * 30_000, "over the limit"),
        "CLAUDE.md": ("@AGENTS.md\n", "only points"),
    }
    for name, (text, _) in expected.items():
        lab.write(name, text)
    (lab.path / "AGENTS.md").symlink_to(lab.write("../private.md", "Not the project's"))
    reasons = {each["file"]: each["reason"] for each in lab.json("rules", "import")["skipped"]}
    assert "outside the project" in reasons.pop("AGENTS.md")
    assert all(expected[name][1] in reasons[name] for name in expected), reasons
    assert lab.run("rules", "import").status == 1


def test_a_forgotten_rule_stays_forgotten(lab):
    lab.write("AGENTS.md", "Use tabs.")
    lab.text("rules", "import")
    lab.text("forget", rules(lab)["AGENTS.md"]["id"])
    assert "unforget" in lab.text("rules", "import")
    assert not rules(lab)


def test_the_auto_memory_is_imported_without_its_index(lab):
    slug = re.sub(r"[\W_]", "-", str(lab.path))
    memory = lab.machine.folder(f".claude/projects/{slug}/memory")
    memory.write("MEMORY.md", "- [Port](port.md) of staging\n")
    memory.write("port.md", "---\nname: staging port\nmetadata:\n  type: project\n---\n5433\n")
    lab.text("rules", "import")
    [fact] = rules(lab).values()
    assert (fact["kind"], fact["term"], fact["value"]) == ("fact", "staging port", "5433")
