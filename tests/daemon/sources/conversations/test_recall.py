from margent_daemon.runtime.call import Call, Caller
from margent_daemon.sources.conversations import recall
from transcripts import Transcript


def sessions(folder, *words):
    return list(dict.fromkeys(hit["session"] for hit in folder.json("recall", *words)["hits"]))


def test_an_answer_is_found_through_its_question(lab):
    talk = Transcript(lab).user("How should invoices be numbered?").tool("Bash", command="ls")
    talk.assistant("One sequence for each year.").index()
    Transcript(lab).user("Fix the logo").assistant("Done.").index()
    hits = lab.json("recall", "invoice numbering", "--limit", 10**20)["hits"]
    assert [hit["text"] for hit in hits] == [hits[1]["before"]["text"], hits[0]["after"]["text"]]
    assert lab.text("recall", "invioces").splitlines()[1:3] == [
        "  human: How should invoices be numbered?",
        "  assistant: One sequence for each year.",
    ]
    assert lab.run("recall", "zeppelin").status == lab.run("recall", '"*(').status == 1


def test_a_date_raises_the_rank_and_a_flag_filters(lab):
    for name, day in (("march", "2026-03-10"), ("june", "2026-06-10"), ("week", "2027-01-06")):
        Transcript(lab, name, day).user("The cache is slow").index()
    assert sessions(lab, "cache in March") == ["march", "week", "june"]
    assert sessions(lab, "cache in June")[0] == "june"
    assert sessions(lab, "what did we do last week") == ["week"]
    assert sessions(lab, "cache", "--from", "2026-04", "--to", "2026-06-10") == ["june"]


def test_files_projects_and_instances(clocked, lab):
    other = clocked.repository("other")
    talk = Transcript(lab, "tax").user("Mend the rounding")
    talk.tool("Edit", file_path=str(lab.write("pay/tax.py"))).index()
    Transcript(lab, "plain").user("Explain the rounding").index()
    Transcript(other, "far").user("More rounding").index()
    assert sorted(sessions(lab, "rounding")) == ["plain", "tax"]
    assert sorted(sessions(lab, "rounding", "--all-instances")) == ["far", "plain", "tax"]
    assert sessions(lab, "rounding", "--project", "other") == ["far"]
    for path, found in (("pay/tax.py", ["tax"]), ("pay", ["tax"]), (".", ["tax"]), ("pa", [])):
        assert sessions(lab, "rounding", "--file", path) == found
    with Call(clocked.core, Caller(str(lab.path), clocked.env)).transaction() as call:
        assert [hit.session for hit in recall.search(call, "rounding", 3, "pay/tax.py")] == ["tax"]


def test_a_long_message_is_shown_where_it_matches(lab):
    filler = "Nothing much happened here. " * 100
    Transcript(lab).assistant(f"{filler}数据库的端口是5433。{filler}").index()
    shown = lab.text("recall", "端口")
    assert "… 数据库的端口是5433。" in shown
    assert len(shown) < 500
