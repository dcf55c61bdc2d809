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
    assert "  assistant: … " in shown
    assert "数据库的端口是5433。" in shown
    assert len(shown) < len(filler)


def test_narration_and_an_agents_own_searches_are_never_hits(lab):
    talk = Transcript(lab).assistant("Now let me find the webhook handler.")
    talk.tool("Bash", command="margent recall webhook kafka")
    talk.assistant("Perfect! The webhook retries three times. Let me run the tests.").index()
    hits = lab.json("recall", "webhook")["hits"]
    assert [hit["passage"] for hit in hits] == ["The webhook retries three times."]
    assert lab.json("recall", "kafka")["unknown"] == ["kafka"]


def test_hits_spread_over_sessions(lab):
    busy = Transcript(lab, "busy")
    for step in range(6):
        busy.user(f"The cache is slow in step {step}")
    busy.index()
    for name in ("second", "third", "fourth"):
        Transcript(lab, name).user(f"The {name} cache is slow").index()
    assert len(sessions(lab, "slow cache")) == 4


def test_a_later_change_leads_and_the_earlier_word_is_marked(lab):
    lab.write("sessions.py", "def load(): ...\n")
    lab.commit()
    first = "We decided to store sessions in Redis, since sessions.py needs a fast session store."
    Transcript(lab, "first", "2026-03-01").user(first).index()
    change = "Redis lost data, so we moved the sessions.py store to Postgres."
    Transcript(lab, "change", "2026-05-01").user(change).index()
    Transcript(lab, "doubt", "2026-06-01").user("Should we switch sessions to files?").index()
    hits = lab.json("recall", "where do we store sessions")["hits"]
    assert [(hit["session"], hit["is_earlier"]) for hit in hits[:2]] == [
        ("change", False),
        ("first", True),
    ]
    for verb, topic in (
        ("recall", "session store"),
        ("pulse", "session store"),
        ("impact", "sessions.py"),
    ):
        shown = lab.text(verb, topic)
        assert shown.index(change) < shown.index(first)
        assert "earlier" in shown[shown.index(change) :]
    assert sessions(lab, "where did we store sessions in March")[0] == "first"


def test_a_subject_that_was_never_mentioned_is_said_first(lab):
    Transcript(lab).user("We discussed the database, and the queue stays in SQLite.").index()
    for question, subject in (
        ("did we ever discuss postgres", "postgres"),
        ("why does the queue of the database stay in RabbitMQ and not SQLite?", "RabbitMQ"),
    ):
        told = lab.run("recall", question)
        assert told.status == 1
        assert told.stdout.startswith(f'No conversation mentions "{subject}".')
    assert lab.run("recall", "did we ever talk about sqlite").status == 0


def test_meaning_finds_what_words_miss_and_is_erased_with_its_text(clocked, lab):
    Transcript(lab, "pay").user("Customers were charged twice for the same order.").index()
    Transcript(lab, "logo").user("The logo is blurry on the landing page, please mend it.").index()
    question = "why did shoppers get billed double on a purchase"
    assert sessions(lab, question) == ["pay"]
    lab.text("chat", "forget", "pay", "--yes")
    assert sessions(lab, question) == []
    with Call(clocked.core, Caller(str(lab.path), clocked.env)).transaction() as call:
        kept = "SELECT count(*) FROM chat_vectors WHERE length(vector)"
        assert call.read(call.instance).execute(kept).get == 1


def test_words_alone_serve_without_the_model_and_vectors_follow(lab, tmp_path):
    without = {"MARGENT_MODELS_DIR": str(tmp_path / "none")}
    talk = Transcript(lab, "pay").user("Customers were charged twice for the same order.")
    lab.text("index-chat", "--from", talk.write(), env=without)
    assert "charged twice" in lab.text("recall", "charge", env=without)
    question = "shoppers got double debits"
    assert lab.json("recall", question, env=without)["hits"] == []
    lab.text("embed")
    assert sessions(lab, question) == ["pay"]
