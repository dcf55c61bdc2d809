LONG = "Every amount is a whole number of cents. " * 80


def cursor_rule(folder, name, head, text):
    return folder.write(f".cursor/rules/{name}.mdc", f"---\n{head}\n---\n{text}\n")


def test_a_long_rule_is_its_description_and_its_file_until_that_goes(lab):
    file = cursor_rule(lab, "money", "description: How to handle money\nglobs: pay/**", LONG)
    lab.text("rules", "import")
    line = "- [rule] money: How to handle money (in full: .cursor/rules/money.mdc)"
    assert lab.read("pay/tax.py").splitlines()[1:] == [line]
    file.unlink()
    assert lab.read("pay/tax.py", session="other") == ""


def test_catch_alls_neither_crowd_out_the_specific_nor_drip(lab):
    specific = "Refunds need two approvals. " * 20
    cursor_rule(lab, "a-refunds", "globs: pay/**", specific)
    lab.add("tax rate", "nineteen percent", "--path", "pay/tax.py")
    for n in range(40):
        cursor_rule(lab, f"broad-{n}", f"globs: {'**/*.py' if n % 2 else '**/*'}", LONG)
    lab.text("rules", "import")
    heard = [lab.read(f"pay/{name}.py") for name in ("tax", "a", "b", "c", "d")]
    assert specific in heard[0].splitlines()[1] and "nineteen" in heard[0].splitlines()[2]
    assert "".join(heard).count("[rule] broad-") == 8
    assert heard[3:] == ["", ""]
    assert "only hints bring it" in lab.text("why", "--path", "pay/tax.py")


def test_what_the_host_loads_is_not_repeated_and_why_says_so(lab):
    lab.write("CLAUDE.md", "# Release tagging\nSign every release tag with the release key.")
    lab.write(".claude/rules/db.md", "---\npaths: db/**\n---\nNever edit a migration.")
    lab.text("rules", "import")
    prompt = "how do I sign the release tag?"
    assert lab.hook("SessionStart").context == lab.read("db/1.sql") == lab.prompt(prompt) == ""
    assert "Claude Code loads" in lab.text("why", "--path", "db/1.sql")
    assert "Claude Code loads" in lab.text("why", "--prompt", prompt)
    assert "release key" in lab.text("hint", prompt)


def test_a_hold_on_a_rule_that_the_host_loads_still_denies(lab):
    lab.write(".claude/rules/db.md", "---\npaths: db/**\n---\nNever edit a migration.")
    lab.text("rules", "import")
    lab.text("edit", lab.json("list")["memories"][0]["id"], "--hold")
    assert "Never edit a migration" in lab.edit("db/1.sql").reason


def test_the_brief_has_what_always_applies_after_the_users_own(lab):
    lab.rule("branches", "Never push to main")
    cursor_rule(lab, "tabs", "alwaysApply: true", "Indent with tabs.")
    cursor_rule(lab, "release tagging", "alwaysApply: false", "Sign every release tag.")
    lab.text("rules", "import")
    _, own, imported = lab.hook("SessionStart").context.splitlines()
    assert "Never push" in own and "with tabs" in imported
    assert "Sign every" in lab.prompt("how do I sign the release tag?")


def test_a_lesson_shows_its_polarity_and_its_sentence_once(lab):
    text = "Mocking the clock hid a race"
    lab.add(text, text, "--kind", "lesson", "--polarity", "burned")
    assert f"- [lesson, burned] {text} (2027-01-15, from the" in lab.hook("SessionStart").context
    assert lab.text("query", text).count(text) == 1


def test_a_change_that_the_host_does_not_see_brings_its_rule_unless_it_was_loaded(lab):
    lab.write(".claude/rules/db.md", "---\npaths: db/**\n---\nNever edit a migration.")
    lab.write("CLAUDE.md", "Sign every tag.")
    lab.write("db/CLAUDE.md", "Name every constraint.")
    lab.text("rules", "import")
    sed = {"tool_name": "Bash", "tool_input": {"command": "sed -i s/x/y/ db/1.sql"}}
    heard = lab.hook("PreToolUse", "first", **sed).context
    assert "Never edit" in heard and "Name every" in heard and "Sign" not in heard
    assert lab.read("db/1.sql", session="second") == ""
    assert lab.hook("PreToolUse", "second", **sed).context == ""
    lab.hook("SessionStart", "second", source="compact")
    assert "Never edit" in lab.hook("PreToolUse", "second", **sed).context
