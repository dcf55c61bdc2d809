import pytest


def prefer(folder, said):
    """`said` is a sentence, or "term | sentence"."""
    term, _, text = said.rpartition(" | ")
    return folder.json("prefer", text, *(["--term", term] if term else []))


@pytest.mark.parametrize("kind", ["lesson", "preference"])
@pytest.mark.parametrize(
    ("options", "instance"),
    [
        ([], "global"),
        (["--no-global"], "lab"),
        (["--path", "db/**"], "lab"),
        (["--forbid", "sleep"], "lab"),
        (["--path", "db/**", "--global"], "global"),
    ],
)
def test_only_a_preference_without_files_is_global_unasked(lab, kind, options, instance):
    instance = "lab" if kind == "lesson" and not options else instance
    assert lab.json("show", lab.add("t", "v", "--kind", kind, *options))["instance"] == instance


def test_a_projects_lesson_is_superseded_without_giving_its_paths_again(lab):
    first = lab.add("mocks", "Hide faults", "--kind", "lesson", "--path", "tests/**")
    assert lab.add("mocks", "Hide broken SQL", "--kind", "lesson") == first


def test_a_lesson_has_a_polarity_and_a_weight_and_arrives_with_its_file(lab):
    text = "Mocking the database hid a broken migration"
    memory = lab.json("lesson", "--burned", text, "--weight", "3", "--path", "tests/**")["memory"]
    assert (memory["polarity"], memory["weight"]) == ("burned", 3)
    assert f"lesson  {text}  [burned; weight 3; tests/**]" in lab.text("list")
    assert text in lab.read("tests/test_db.py") and not lab.read("app.py", session="other")
    edited = lab.json("edit", memory["id"], "--value", "Use a real one", "--kind", "rule")
    assert (edited["term"], edited["polarity"]) == ("Use a real one", None)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["lesson", "x", "--worked", "--burned"], "not both"),
        (["lesson", "x", "--weight", "0"], "weight"),
        (["lesson", "x", "--weight", "nan"], "weight"),
        (["prefer", " "], "text is empty"),
        (["add", "--term", "t", "--value", "v", "--polarity", "worked"], "only a lesson"),
    ],
)
def test_bad_input_is_named(lab, words, cause):
    assert cause in lab.error(*words)


@pytest.mark.parametrize(
    ("first", "again"),
    [
        ("Keep answers short", "keep answers short."),
        ("Keep answers short", "I prefer concise replies"),
        ("tone | Keep answers short", "answer length | Please give brief responses"),
        ("indentation | tabs", "Indentation | Tabs"),
        ("No emojis in commit messages", "Don't put emojis in commit messages"),
        ("Always ask before committing", "Never commit without asking"),
        ("Use tabs, not spaces", "I prefer tabs to spaces"),
        ("Keep pull requests small", "I like small PRs"),
        ("回答要简短", "回答要简短。"),
    ],
)
def test_saying_a_preference_again_reinforces_it(lab, first, again):
    old, new = prefer(lab, first), prefer(lab, again)
    assert (new["id"], new["reinforced"], new["memory"]["weight"]) == (old["id"], True, 2)
    assert new["memory"]["value"] == old["memory"]["value"]


@pytest.mark.parametrize(
    ("first", "other"),
    [
        ("Keep answers short", "Keep answers long"),
        ("Keep answers short", "Keep functions short"),
        ("Use emojis", "Never use emojis"),
        ("I like emojis", "I don't like emojis"),
        ("Mocks are allowed", "Mocks are not allowed"),
        ("Use tabs, not spaces", "Use spaces, not tabs"),
        ("I prefer tabs to spaces", "I prefer spaces to tabs"),
        ("Tabs for Go, spaces for Python", "Spaces for Go, tabs for Python"),
        ("Run tests before committing", "Run tests after committing"),
        ("Test before you refactor", "Refactor before you test"),
        ("Ask before committing", "Commit without asking"),
        ("Run the tests", "Let me run the tests"),
        ("Wrap at 80 columns", "Wrap at 100 columns"),
        ("Examples in C++", "Examples in C#"),
        ("Python | Indent by four spaces", "YAML | Indent by four spaces"),
        ("Пиши комментарии", "Не пиши комментарии"),
    ],
)
def test_another_preference_or_the_opposite_reinforces_nothing(lab, first, other):
    prefer(lab, first)
    prefer(lab, other)
    assert [memory["weight"] for memory in lab.json("list")["memories"]] == [1, 1]


def test_a_change_of_mind_starts_its_weight_afresh(lab):
    prefer(lab, "indentation | tabs")
    prefer(lab, "indentation | tabs")
    changed = prefer(lab, "indentation | spaces")
    assert (changed["superseded"], changed["memory"]["weight"]) == ("tabs", 1)
