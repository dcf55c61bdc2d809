KEY = ["-----BEGIN RSA PRIVATE KEY-----", "MIIEow" + "Qk3x" * 14, "-----END RSA PRIVATE KEY-----"]


def test_a_stale_memory_shows_its_source_as_it_is_now(lab):
    def write(rate):
        lab.write("tax.md", "\n".join([*KEY, "", f"The tax rate is {rate}.", *"abcd"]))

    write("twenty percent")
    id_ = lab.add("tax rate", "The tax rate is twenty percent.", "--source", "tax.md")
    assert lab.json("show", id_)["source_lines"] == []
    write("ten percent")
    assert [tuple(line.values()) for line in lab.json("show", id_)["source_lines"]] == [
        (2, "[REDACTED]", False),
        (3, "[REDACTED]", False),
        (5, "The tax rate is ten percent.", True),
        (6, "a", False),
        (7, "b", False),
    ]
    assert lab.json("show", id_, env={"CLAUDECODE": "1"})["source_lines"] == []
    (lab.path / "tax.md").unlink()
    assert lab.json("show", id_)["source_lines"] == []
