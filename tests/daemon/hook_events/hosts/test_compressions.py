import json

from margent_daemon.text.clock import timestamp

PLACE = "saved before compaction"


def test_geminis_place_is_told_once_after_a_compression_without_what_was_rewound(lab):
    file = lab.write("session-1.jsonl", '{"sessionId": "session-1", "projectHash": "h"}\n')

    def write(*records):
        file.write_text(file.read_text() + "".join(f"{json.dumps(each)}\n" for each in records))

    def said(number, text):
        return {"id": str(number), "timestamp": timestamp(number), "type": "user", "content": text}

    def told():
        fields = {"prompt": "Go on", "transcript_path": str(file)}
        return str(lab.hook("BeforeAgent", env={"MARGENT_HOST": "gemini"}, **fields))

    lab.rule("tone", "Never shout")
    lab.hook("SessionStart", env={"MARGENT_HOST": "gemini"})
    write(said(1, "Add paging to the order list"), said(2, "Use tabs"), {"$rewindTo": "2"})
    write(said(3, "Why is there a </state_snapshot> in the log?"))
    assert PLACE not in told()
    write(said(4, "<state_snapshot>So far</state_snapshot>"), {"$patch": {"removeIds": ["1"]}})
    answer = told()
    assert PLACE in answer and "Add paging" in answer and "Never shout" in answer
    assert "Use tabs" not in answer
    assert PLACE not in told()
    lab.machine.restart()
    assert PLACE not in told()
