from harness import SILENCE
from margent_daemon.text.clock import HOUR


def test_a_pause_ends_by_itself_and_each_flip_is_logged(clocked, lab):
    lab.rule("money", "Use integer cents", "--path", "*.py", "--hold")
    lab.text("gates", "off", "bulk\nrename")
    clocked.now += 11.9 * HOUR
    assert lab.edit("a.py") == SILENCE
    assert lab.json("gates", "status")["reason"] == "bulk rename"
    clocked.now += 0.2 * HOUR
    assert lab.edit("a.py").decision == "deny"
    assert lab.json("gates", "status")["on"]
    off, on = (clocked.data / "lab/gates.log").read_text().splitlines()
    assert "bulk rename" in off and "ran out" in on


def test_a_pause_covers_one_instance_unless_it_is_for_all(clocked, lab):
    other = clocked.repository("other")
    lab.text("gates", "off", "here")
    assert other.json("gates", "status")["on"]
    lab.text("gates", "off", "everywhere", "--all")
    assert not other.json("gates", "status")["on"]
    lab.text("gates", "on")
    assert lab.json("gates", "status")["on"] and other.json("gates", "status")["on"]
