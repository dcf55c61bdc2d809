from compatibility import promises


def test_nothing_that_was_offered_has_gone_or_become_required():
    assert promises.broken(promises.recorded(), promises.of_today()) == []


def test_each_kind_of_break_is_noticed():
    before, now = promises.of_today(), promises.of_today()
    del now["tool query"], now["todos takes"]
    now["add takes"] -= {"--cue", "source", "kind=lesson"}
    now["add takes"].add("--brand-new")
    now["add needs"].add("category")
    now["query returns"].remove("answer.stale")
    assert promises.broken(before, now) == [
        "add needs category: it is new",
        "add takes --cue: it is gone",
        "add takes kind=lesson: it is gone",
        "add takes source: it is gone",
        "query returns answer.stale: it is gone",
        "todos takes: it is gone",
        "tool query: it is gone",
    ]
