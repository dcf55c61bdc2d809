from harness import eventually


def test_the_demo_shows_each_answer_and_leaves_nothing(machine):
    scratch = machine.root / "tmp"
    scratch.mkdir()
    env = {"TMPDIR": str(scratch), "MARGENT_SKIP_PROJECTS": str(scratch)}

    heard = machine.folder(machine.home).json("demo", env=env)

    assert "integer cents" in heard["on_edit"]
    assert "uv run pytest -q" in heard["on_failure"]
    assert "uv run pytest -q" in heard["on_start"]
    assert "5433" in heard["on_prompt"]
    eventually(lambda: not machine.daemons())
    assert [*scratch.iterdir(), *machine.home.iterdir()] == []
