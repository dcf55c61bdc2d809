import pytest

from margent_daemon.sources.code.parser import facts_in
from margent_daemon.sources.code.syntax import DEEPEST_SCOPE

NESTS = {
    "a.c": ("void f() {", "{ g();", "}", "}"),
    "a.cpp": ("", "namespace n {", "}", ""),
    "a.js": ("", "{ g();", "}", ""),
    "a.vue": ("<template>", '<p v-for="a in b">', "</p>", "</template>"),
}


@pytest.mark.parametrize("file", NESTS)
@pytest.mark.parametrize("depth", [DEEPEST_SCOPE // 5, DEEPEST_SCOPE + 1])
def test_scopes_nest_only_so_deep(file, depth):
    start, opening, closing, end = NESTS[file]
    facts = facts_in(file, start + opening * depth + closing * depth + end)
    assert facts.has_errors == (depth > DEEPEST_SCOPE)


@pytest.mark.parametrize("file", ["a.c", "a.cpp"])
def test_a_chain_of_else_ifs_is_not_deep(file):
    chain = "if (x) { g(); } else\n" * (DEEPEST_SCOPE + 1)
    facts = facts_in(file, f"void f(int x) {{ {chain} last(); }}")
    assert {use.name.path for use in facts.uses} == {("g",), ("last",)}


def test_each_link_of_a_chained_assignment_gets_the_last_value():
    facts = facts_in("a.js", "a = b = c = exports.made = function () {};")
    assert [(one.name, one.kind) for one in facts.definitions] == [("made", "function")]
