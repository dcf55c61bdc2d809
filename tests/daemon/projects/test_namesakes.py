"""Two projects of one name, in one instance."""


def test_projects_of_one_name_are_told_apart(clocked):
    shop = clocked.repository("shop")
    for path in ("a/work/api", "b/work/api", "play/api"):
        folder = clocked.repository(path)
        shop.text("projects", "add", folder.path)
        folder.add("home", path)
    rows = shop.json("list")["memories"]
    assert len(rows) == 3
    for row in rows:
        assert row["project"] == row["value"]
        assert shop.json("list", "--project", row["project"])["memories"] == [row]
