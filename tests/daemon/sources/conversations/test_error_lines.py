import pytest

from margent_daemon.sources.conversations.error_lines import error_line


@pytest.mark.parametrize(
    ("command", "output", "line"),
    [
        (
            "tar --zap x",
            "tar: unrecognized option '--zap'\nTry --help",
            "tar: unrecognized option '--zap'",
        ),
        (
            "npm run x",
            "> shop@1 x\n\x1b[31mnpm error Missing script: x\x1b[0m",
            "npm error Missing script: x",
        ),
        ("python a.py", "Traceback:\n  File a\nKeyError: 'a'", "KeyError: 'a'"),
        (
            "tool -z",
            "usage: tool [-h]\ntool: error: unrecognized arguments: -z",
            "tool: error: unrecognized arguments: -z",
        ),
        ("git add out", "These paths are ignored:\nout\nhint: x", "These paths are ignored: out"),
        ("./deploy", "warning: slow\nnot from this branch", "not from this branch"),
        ("grep a b", "", None),
    ],
)
def test_a_failure_is_told_by_its_most_specific_line(command, output, line):
    assert error_line(command, output, True) == line


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("sed -E2 x f | head", "sed: invalid option -- '2'"),
        ("env sed -E2 x f | head", "sed: invalid option -- '2'"),
        ("cargo tset 2>&1 | tail", "error: no such command: `tset`"),
        ("cat *.lgo | head", "zsh: no matches found: *.lgo"),
        ("jq . f; ls", "bash: line 1: jq: command not found"),
    ],
)
def test_an_error_counts_behind_a_pipe(command, output):
    assert error_line(command, output, False) == output


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat build.log | tail", "error: unknown option '--fast'"),
        ("tail ci.log | head", "bash: cargo: command not found"),
        ("grep -rn 'not found' . | head", "app.py:3: command not found"),
        ("git log --format=%s | head", "error: handle a missing file"),
        ("tool --help | head", "Usage: tool [options]"),
        ("make", "error: this was expected"),
    ],
)
def test_displayed_text_is_no_error(command, output):
    assert error_line(command, output, False) is None


def test_a_long_line_is_not_cut_inside_a_word():
    assert error_line("x", "error: bad key " + "k" * 1_000, True) == "error: bad key"
