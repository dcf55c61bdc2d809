import re

import pytest

from margent_daemon.runtime.long_answers import PAGE_COST, LongAnswers
from margent_daemon.text.layout import cost
from shims import Shim

AGENT = {"CLAUDECODE": "1"}
TABLE = "# T\n\n| a | b |\n|--|--|\n" + "".join(f"| row{n} | value{n} |\n" for n in range(3_000))


def read_on(first, read):
    pages = [first]
    while found := re.search(r"The next: margent page (\S+)$", pages[-1].rstrip()):
        pages.append(read(found[1]))
    assert all(cost(page) < PAGE_COST + 100 for page in pages)
    return [page.rstrip().rpartition("\n")[0] for page in pages]


def indexed(folder):
    folder.write("docs/t.md", TABLE)
    folder.text("index-docs", "docs")
    return folder.json("docs", "search", "row77")["hits"][0]["node"]


@pytest.mark.parametrize("text", ["x" * 50_000, "漢字" * 20_000, "a 漢\n" * 20_000 + "end"])
def test_the_pages_hold_the_whole_text(text):
    answers = LongAnswers()
    pages = read_on(answers.first_page(text), lambda id_: answers.page(id_).text)
    assert len(pages) > 2 and "".join(pages).replace("\n", "") == text.replace("\n", "")


def test_an_agent_reads_a_long_answer_through_its_tools(shop):
    node = indexed(shop)
    with Shim(shop) as shim:

        def more(op, **fields):
            shim.call(1, "more", op=op, fields=fields)
            return shim.hear()["result"]["content"][0]["text"]

        pages = read_on(more("docs show", node=node), lambda id_: more("page", id=id_))
    assert len(pages) > 2 and "\n".join(pages) == shop.text("docs", "show", node).rstrip()


def test_an_agents_shell_is_paged_but_not_its_json(lab):
    node = indexed(lab)
    first = lab.text("docs", "show", node, env=AGENT)
    assert len(read_on(first, lambda id_: lab.text("page", id_, env=AGENT))) > 2
    assert "row2999" in lab.text("docs", "show", node, "--json", env=AGENT)
    answer = re.search(r"margent page (\w+)-2", first)[1]
    assert f"pages are {answer}-1 to" in lab.error("page", f"{answer}-99")
    lab.text("forget", lab.add("a", "b"))
    lab.text("purge", "--yes")
    assert "ask its question again" in lab.error("page", f"{answer}-2")
