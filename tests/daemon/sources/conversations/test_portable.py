from margent_daemon.sources.conversations.portable import CONVERSATIONS
from transcripts import Transcript


def test_a_cursor_gives_only_the_sessions_that_changed(clocked, lab):
    cursor = {}

    def news():
        with clocked.core.stores.open("lab").reading() as db:
            return [[said.text for said in one.messages] for one in CONVERSATIONS.read(db, cursor)]

    Transcript(lab, "a").user("One").index()
    (second := Transcript(lab, "b").user("Two").assistant("Wrong")).index()
    assert (news(), news()) == ([["One"], ["Two", "Wrong"]], [])
    lab.text("chat", "forget", "--match", "Wrong", "--yes")
    second.assistant("Three").index()  # under the erased message's number
    assert news() == [["Two", "Three"]]
