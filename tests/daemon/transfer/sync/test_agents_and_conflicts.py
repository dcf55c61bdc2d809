"""What an agent sees of a conflict, and which ones it may settle."""

AGENT = {"CLAUDECODE": "1"}


def test_only_the_user_settles_their_rule(three):
    a, b, _ = three
    id_ = a.rule("money", "Use cents", "--forbid", "float")
    for folder in (a, b):
        folder.text("sync")
    a.text("edit", id_, "--forbid", "double")
    b.text("edit", id_, "--forbid", "decimal")
    for folder in (a, b, a):
        folder.text("sync")
    command = a.json("review", env=AGENT)["concerns"][0]["mends"][1]["command"]
    assert command in a.error(*command.split()[1:], env=AGENT)
    a.text(*command.split()[1:])
