import re
import shlex

import msgspec
import pytest

from margent_daemon.runtime.call import Caller
from margent_mcp import tools
from margent_protocol import frames
from transcripts import Transcript

FILLER = "Prefer small functions with plain names, and keep each module to one job. " * 12
RULES = f"""# Shop

A storefront for bicycles. {FILLER}

## Testing

Run the unit tests with `make check-fast`.

## Releases

Tag the commit, and the pipeline publishes it. {FILLER}
"""


@pytest.fixture
def known(lab):
    lab.write("CLAUDE.md", RULES)
    lab.text("rules", "import")
    lab.write("docs/pay.md", "# Payments\n\n## Refunds\n\nA refund is retried three times.\n")
    lab.text("index-docs", "docs")
    talk = Transcript(lab).user("How should invoices be numbered?")
    talk.tool("Bash", "ok", command="npm run migrate:database 2>&1 | tail -3")
    talk.tool("Bash", "ok", command="git commit -m 'Rotate the keys' --amend")
    talk.assistant("We decided that invoices are numbered in one sequence for each year.").index()
    return lab


def quoted(folder, question, *options):
    output = folder.run("query", question, "--json", *options)
    result = msgspec.json.decode(output.stdout)
    assert (output.status, result["answer"]) == (1, None)
    return result["quotations"]


@pytest.mark.parametrize(
    ("question", "kind", "text", "source"),
    [
        ("how are invoices numbered", "conversation", "one sequence for each year", "assistant"),
        ("how often is a refund retried", "document", "three times", "docs/pay.md:5"),
        ("how do I run the unit tests", "rule file", "make check-fast", "CLAUDE.md > Testing"),
        ("how do I migrate the database", "command", "npm run migrate:database", "1 session"),
    ],
)
def test_without_a_sure_memory_each_source_is_quoted(known, question, kind, text, source):
    (quotation,) = [each for each in quoted(known, question) if text in each["text"]]
    assert quotation["kind"] == kind
    assert source in quotation["source"]
    shown = known.run("query", question).stdout
    assert shown.startswith("No sure answer. Quotations")
    assert f"\n{quotation['at'][:10]}, {quotation['source']}" in shown
    assert f"\n  > {quotation['text']}" in shown
    assert "bicycles" not in shown


@pytest.mark.parametrize(
    "question", ["which zeppelin do we fly", "how do I rotate the keys", "how to amend", "?"]
)
def test_nothing_is_quoted_when_nothing_bears_on_it(known, question):
    assert quoted(known, question) == []


def test_a_sure_memory_stands_alone(known):
    known.add("invoice numbering", "By customer")
    assert known.json("query", "invoice numbering")["quotations"] == []


def test_a_rule_file_that_is_the_answer_is_shown_by_section(lab):
    lab.write(".claude/rules/shop.md", RULES.replace("# Shop", "# Bicycle shop conventions"))
    lab.text("rules", "import")
    assert "make check-fast" in lab.json("query", "bicycle shop conventions")["answer"]["value"]
    assert len(lab.text("query", "bicycle shop conventions")) < 1_700 < len(RULES)
    assert "check-fast" in lab.text("query", "bicycle shop testing conventions").splitlines()[2]


def test_an_edited_rule_file_is_quoted_as_it_is_now(known):
    assert "check-fast" in str(quoted(known, "how do I run the unit tests"))
    known.write("CLAUDE.md", RULES.replace("check-fast", "verify"))
    assert "make verify" in str(quoted(known, "how do I run the unit tests"))


def test_quotations_keep_to_their_budget_and_their_lines(lab):
    for number in range(8):
        words = " ".join(f"part{number}x{n}" for n in range(60))
        Transcript(lab).assistant(f"The cache expires hourly.\n\x1b[2J2020-01-01, {words}").index()
    shown = lab.run("query", "when does the cache expire").stdout
    assert 800 < len(shown) < 1_700
    assert "\x1b" not in shown and "\n2020" not in shown


def test_every_printed_step_runs_in_a_shell_and_through_more(clocked, known):
    known.add("refund window", "Thirty days")
    known.write("my code/refund.py", "def refund(order):\n    return order\n")
    known.text("scan")
    waiting = [
        "margent query how are invoices numbered",
        "margent query how do I run the unit tests",
        "margent query how often is a refund retried",
        "margent recall invoices",
        "margent pulse invoices",
        "margent pulse refund",
        "margent docs search refund",
    ]
    seen = set(waiting)
    while waiting:
        line = waiting.pop()
        output = known.run(*shlex.split(line)[1:])
        assert output.stdout and not output.stderr, line
        order = tools.interpret(tools.MORE, {"op": line})
        fields = msgspec.json.encode(order.fields)
        request = frames.Request(line.encode(), b"", b"", order.op, fields, channel="mcp")
        answer = clocked._dispatcher.answer(request, Caller(str(known.path), clocked.env)).frame
        assert isinstance(answer, frames.Result), line
        steps = set(re.findall(r"margent [^`()\]\n]*[^`()\]\s]", output.stdout)) - seen
        seen |= steps
        waiting += steps
    verbs = {" ".join(line.split()[1:-1]) for line in seen}
    assert {"show", "focus", "digest", "full", "docs show"} <= verbs
    assert "margent code body 'my code/refund.py::refund'" in seen
