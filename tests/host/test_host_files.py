"""Each imported file reaches the model once, from Claude Code or else from Margent."""

import pytest

from host.real_host import Call

FOR_THE_DATABASE = "---\n{}: db/**\n---\n"
OTHER_TOOLS = {
    "AGENTS.md": "",
    "db/AGENTS.md": "",
    ".cursorrules": "",
    ".cursor/rules/db.mdc": FOR_THE_DATABASE.format("globs"),
}
ITS_OWN = {
    "CLAUDE.md": "See @.cursorrules too.\n",
    "db/CLAUDE.md": "",
    ".claude/rules/all.md": "",
    ".claude/rules/db.md": FOR_THE_DATABASE.format("paths"),
}


@pytest.mark.parametrize("files", [OTHER_TOOLS, OTHER_TOOLS | ITS_OWN], ids=["without", "with"])
def test_each_file_arrives_once_with_or_without_a_claude_md(claude, shop, files):
    for name, head in files.items():
        shop.write(name, f"{head}Heed [{name}].\n")
    assert shop.json("rules", "import")["imported"] == len(files)
    read = Call("Read", {"file_path": str(shop.write("db/1.sql", "SELECT 1;\n"))})

    text = claude(shop, "go on", [read]).text()

    assert {name: text.count(f"Heed [{name}]") for name in files} == dict.fromkeys(files, 1)


def test_its_own_rules_arrive_once_when_the_shell_changes_the_file(claude, shop):
    for name in ("db/CLAUDE.md", ".claude/rules/db.md"):
        shop.write(name, f"{ITS_OWN[name]}Heed [{name}].\n")
    shop.text("rules", "import")
    shop.write("db/1.sql", "SELECT 1;\n")

    text = claude(shop, "go on", [Call("Bash", {"command": "sed -i s/1/2/ db/1.sql"})]).text()

    assert text.count("Heed [db/CLAUDE.md]") == text.count("Heed [.claude/rules/db.md]") == 1
