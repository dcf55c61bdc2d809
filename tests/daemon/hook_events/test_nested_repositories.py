def test_a_rule_that_names_a_nested_repository_applies_in_it(lab):
    lab.git("init", "-q", "vendor/engine")
    lab.add("engine", "Patch it upstream", "--path", "vendor/**", "--forbid", "HACK")
    lab.add("style", "Indent with tabs", "--path", "**/*.py")
    heard = lab.read("vendor/engine/a.py")
    assert "Patch it upstream" in heard and "tabs" not in heard
    given = {"file_path": str(lab.path / "vendor/engine/a.py"), "content": "HACK"}
    assert "forbidden" in lab.hook("PreToolUse", tool_name="Write", tool_input=given).reason
