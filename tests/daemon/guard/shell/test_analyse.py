"""Every line here is text. None is ever run."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import REPOSITORY
from margent_daemon.guard.shell import RULES, Folders, analyse

ROOT = "/home/dev/shop"
PLACE = Folders(ROOT, "/home/dev", ROOT)


def table(name):
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()[1:]:
        if line.startswith("[") and line[1].isalpha():
            heading = line[1:-1]
        else:
            yield heading, line.replace("⏎", "\n")


DESTRUCTIVE = list(table("destructive.txt"))
HARMLESS = [line for _, line in table("harmless.txt")]


def rules(line, place=PLACE):
    return [finding.rule for finding in analyse(line, place).findings]


def test_each_destructive_line_is_stopped_by_its_rule():
    assert len(DESTRUCTIVE) >= 200
    assert {rule for rule, _ in DESTRUCTIVE} == set(RULES)
    assert [(line, rules(line)) for rule, line in DESTRUCTIVE if rule not in rules(line)] == []


def test_each_harmless_line_passes():
    assert len(HARMLESS) >= 300
    assert [(line, rules(line)) for line in HARMLESS if rules(line)] == []


@pytest.mark.parametrize(
    "typed",
    ["\ufeff{}".format, "  {}\n\n".format, lambda line: line.replace("\n", "\r\n") + "\r\n"],
)
def test_a_verdict_does_not_depend_on_how_the_line_was_saved(typed):
    lines = [*HARMLESS, *(line for _, line in DESTRUCTIVE)]
    assert [line for line in lines if rules(typed(line)) != rules(line)] == []


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("/tmp", ["delete-vital"]),
        ("/tmp/*", ["delete-vital"]),
        ("/tmp/b*", ["delete-vital"]),
        ("/tmp/build", ["delete-vital"]),
        ("~", ["delete-vital"]),
        (".", ["delete-vital"]),
        ("src", ["delete-recursive"]),
        ("~/notes", ["delete-recursive"]),
        ("/tmp/$NAME", ["delete-unknown"]),
        ("dist", []),
        ("/tmp/other", []),
        ("/tmp/build/other", []),
    ],
)
def test_home_project_and_ancestors_are_never_temporary(target, expected):
    place = Folders("/tmp/build/shop", "/tmp/build/home", "/tmp/build/shop")
    assert rules(f"rm -rf {target}", place) == expected


@pytest.mark.parametrize(
    ("line", "written", "deleted", "read"),
    [
        ("echo a > a 2>&1; echo b >> b 2>/dev/null", "a b", "", ""),
        ("cd src && cat a > b", "src/b", "", "src/a"),
        ("(cd src; : > a); > b", "src/a b", "", ""),
        ("ls | sudo tee -a a b", "a b", "", ""),
        ("sed -i.bak -e s/a/b/ a b", "a b", "", ""),
        ("sed -i '' s/a/b/ a", "a", "", ""),
        ("sed -Ei s/a/b/ a", "a", "", ""),
        ("perl -pi -e s/a/b/ a", "a", "", ""),
        ("sed -n 1,5p a; head -n 3 b; wc < c", "", "", "a b c"),
        ("mv a b", "b", "a", ""),
        ("cp a b src; cp -t lib c; cp d docs/", "src/a src/b lib/c docs/d", "", ""),
        ("git mv a b; git rm c", "b", "a c", ""),
        ("F=.env; cat > $F <<EOF\na > b\nEOF", ".env", "", ""),
        ("cat <<EOF > a\nEOF", "a", "", ""),
        ("for f in a b; do rm $f; done", "", "a b", ""),
        ("curl -sSo a https://example.com; dd if=x of=b", "a b", "", ""),
        ("echo 'a > b' > $UNKNOWN; ssh host 'cat a > b'", "", "", ""),
    ],
)
def test_files(line, written, deleted, read):
    found = analyse(line, PLACE)
    expected = [tuple(f"{ROOT}/{n}" for n in names.split()) for names in (written, deleted, read)]
    assert [found.written, found.deleted, found.read] == expected


def test_commands_include_what_wrappers_run():
    found = analyse("A=1 sudo bash -c 'git push $REMOTE'", PLACE)
    assert [words[0] for words in found.commands] == ["sudo", "bash", "git"]
    assert found.commands[-1] == ("git", "push", "$REMOTE")


def test_the_gravest_comes_first_and_another_machine_only_asks():
    assert rules("git clean -f; rm -rf /") == ["delete-vital", "git-clean"]
    assert analyse("docker run x rm -rf /", PLACE).findings[0].outcome == "ask"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("echo " + "a" * 200_000, "longer than"),
        ("echo " + "$(" * 100 + "ls" + ")" * 100, "nested"),
        ("sudo " * 100 + "ls", "nested"),
        ("ls;" * 6_000, "too many parts"),
        ("a=aa;" + "a=$a$a;" * 40, "grows past"),
        ("echo " + "{a,b}" * 40, "braces"),
        ("a|" * 10_000, "signs"),
    ],
    ids=range(7),
)
def test_a_line_past_a_limit_is_flagged_with_the_cause(line, cause):
    found = analyse(line, PLACE)
    assert not found.is_parsed
    assert cause in found.findings[0].reason


def test_a_long_list_or_document_is_within_the_limits():
    assert rules(" && ".join(["ls"] * 500)) == []
    assert rules("cat > a <<'EOF'\n" + "rm -rf /\n" * 15_000 + "EOF") == []


WORDS = sorted({word for line in [*HARMLESS, *dict(DESTRUCTIVE).values()] for word in line.split()})
SOME_WORDS = st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join)
CUT_SHORT = st.builds(lambda row, at: row[1][:at], st.sampled_from(DESTRUCTIVE), st.integers(0, 40))


@settings(max_examples=300, deadline=None)
@given(st.lists(st.text() | SOME_WORDS | CUT_SHORT, max_size=3).map(" ".join))
def test_any_text_gets_an_analysis(line):
    found = analyse(line, PLACE)
    assert all(path.startswith("/") for path in (*found.written, *found.deleted, *found.read))
    assert all(finding.rule in RULES for finding in found.findings)


def test_wide_characters_after_a_brace_are_read_as_text():
    for code in range(0x100, 0x110000, 0x1001):
        if not 0xD800 <= code < 0xE100:
            found = analyse(f"echo {{{chr(code)}}} {{1..{chr(code)}}} > /tmp/{chr(code)}", PLACE)
            assert (found.findings, found.written) == ((), (f"/tmp/{chr(code)}",))


def test_the_docs_list_every_rule():
    page = (REPOSITORY / "docs/guard.md").read_text(encoding="utf-8")
    for name, rule in RULES.items():
        assert f"| `{name}` | {rule.outcome} | {rule.reason} |" in page
