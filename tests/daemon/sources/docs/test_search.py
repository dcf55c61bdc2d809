import pytest

PAYMENTS = """# Payments

Money moves through the gateway. See [rollbacks](ops/deploy.md#rollback) and [limits](gone.md).

## Refunds

A refund is retried three times, and then lands in the ledger's quarantine.

## Invoices

Invoices are rendered nightly and mailed to customers. See [this](ops/deploy.md#nowhere).
"""
DEPLOY = """# Deploying

## Rollback

Run the previous container image to revert a release.

## Quarantine

Refunds in quarantine are replayed after a release. Quarantine holds each refund for a week.
"""


@pytest.fixture
def site(lab):
    lab.write("docs/payments.md", PAYMENTS)
    lab.write("docs/ops/deploy.md", DEPLOY)
    lab.text("index-docs", "docs")
    return lab


def hits(folder, text):
    return folder.json("docs", "search", text)["hits"]


def test_a_hit_has_its_place_and_can_be_read_and_an_unknown_topic_has_none(site):
    best = hits(site, "how often is a refund retried")[0]
    assert (best["file"], best["trail"]) == ("docs/payments.md", ["Payments", "Refunds"])
    assert best["line"] in (5, 7)
    assert "retried three times" in site.text("docs", "show", best["node"][:6])
    assert site.run("docs", "search", "volcano penguin migration").status == 1


@pytest.mark.parametrize(
    ("current", "old", "asked"),
    [
        ("docs", ["versioned_docs/version-1.0", "versioned_docs/version-2.0"], "in 1.0"),
        ("docs", ["docs/archive"], "in the archive"),
        ("docs/v10", ["docs/v9", "docs/v2"], "in v9"),
        ("docs/latest", ["docs/3.x"], "in 3"),
    ],
)
def test_a_current_document_leads_unless_an_old_one_is_asked_for(lab, current, old, asked):
    for folder in old:
        lab.write(f"{folder}/pay.md", "# Refunds\n\nA refund is retried twice.\n")
    lab.write(f"{current}/pay.md", "# Refunds\n\nA refund that fails is retried for a day.\n")
    lab.text("index-docs", ".")
    assert [hit["file"] for hit in hits(lab, "refund retried")] == [f"{current}/pay.md"]
    assert hits(lab, f"refund retried {asked}")[0]["file"] == f"{old[0]}/pay.md"


def test_what_only_an_old_document_says_is_still_found(lab):
    lab.write("docs/archive/fax.md", "# Fax\n\nOrders arrive by fax.\n")
    lab.write("docs/pay.md", PAYMENTS)
    lab.text("index-docs", "docs")
    assert hits(lab, "fax orders")[0]["file"] == "docs/archive/fax.md"


def test_a_paraphrase_is_found_by_meaning_and_words_do_without_the_model(site, tmp_path):
    assert hits(site, "undo a bad deployment")[0]["trail"][-1] == "Rollback"
    site.machine.env["MARGENT_MODELS_DIR"] = str(tmp_path / "none")
    site.machine.restart()
    assert hits(site, "how often is a refund retried")[0]["trail"][-1] == "Refunds"
    assert site.run("docs", "search", "zeppelin").status == 1


def test_a_node_keeps_its_id_when_its_file_changes_and_in_a_clone(site):
    before = hits(site, "invoices")[0]["node"]
    site.write("docs/payments.md", PAYMENTS.replace("## Refunds", "## Fees\n\nLow.\n\n## Refunds"))
    site.commit()
    site.text("index-docs", "docs")
    assert hits(site, "invoices")[0]["node"] == before
    site.git("clone", "-q", ".", "../copy")
    copy = site.machine.folder("copy")
    copy.text("index-docs", "docs", "--instance", "other")
    assert (
        copy.json("docs", "show", before, "--instance", "other")["node"]["trail"][-1] == "Invoices"
    )


def test_the_tree_nests_and_its_triggers_lead_to_their_nodes(site):
    tree = site.json("docs", "tree")["nodes"]
    assert [(node["depth"], node["title"]) for node in tree[:5]] == [
        (0, "docs/"),
        (1, "ops/"),
        (2, "deploy.md"),
        (3, "Deploying"),
        (4, "Rollback"),
    ]
    assert all(node["tags"] and node["triggers"] for node in tree)
    for node in (node for node in tree if node["title"] in ("Rollback", "Refunds", "Invoices")):
        for trigger in node["triggers"]:
            assert node["id"] in [hit["node"] for hit in hits(site, trigger)[:2]]
    below = site.json("docs", "tree", "docs/ops", "--depth", "2")["nodes"]
    assert [node["title"] for node in below] == ["ops/", "deploy.md"]


def test_links_are_references_and_shared_tags(site):
    links = site.json("docs", "links", "docs/payments.md")["links"]
    ends = [(k["kind"], {k["source"]["trail"][-1], k["target"]["trail"][-1]}) for k in links]
    assert ends[0] == ("reference", {"Payments", "Rollback"})
    assert ("tags", {"Refunds", "Quarantine"}) in ends
    assert site.json("docs", "rebuild-links")["references"] == 1


def test_health_names_each_kind_of_fault(site):
    site.write("docs/copy.md", "# Undo\n\n" + DEPLOY.splitlines()[4])
    site.text("index-docs", "docs")
    notes = site.write("notes.md", "# Notes\n\nSoon gone.")
    site.text("index-docs", "notes.md")
    notes.unlink()
    health = site.json("docs", "health")
    broken = [each["target"] for each in health["broken_references"]]
    assert broken == ["gone.md", "ops/deploy.md#nowhere"]
    assert [end["file"] for end in health["orphans"]] == ["docs/copy.md"]
    assert {end["trail"][-1] for end in health["duplicates"][0]} == {"Undo", "Rollback"}
    assert health["missing_files"] == ["notes.md"]


def test_an_added_node_is_found_extended_removed_and_restored(lab):
    node = lab.json("docs", "add-node", "On call", "--text", "Ring Mia.", "--trigger", "pager")[
        "id"
    ]
    assert lab.json("docs", "add-chunks", "on call", "Then ring Noor.", "Ring Mia.")["chunks"] == 2
    assert hits(lab, "pager")[0]["node"] == node
    lab.text("docs", "remove-node", node)
    assert hits(lab, "pager") == []
    lab.text("docs", "restore-node", node)
    assert hits(lab, "Noor")[0]["text"] == "Then ring Noor."
    assert "title is empty" in lab.error("docs", "add-node", " ")


def test_chunks_added_to_a_section_outlive_its_file(site):
    section = hits(site, "invoices")[0]["node"]
    added = site.json("docs", "add-chunks", section, "Zurich wants paper copies.")["id"]
    assert "change the file" in site.error("docs", "remove-node", section)
    site.write("docs/payments.md", "# Payments\n\nMoved.\n")
    site.text("index-docs", "docs")
    assert hits(site, "Zurich")[0]["trail"] == ["Payments", "Invoices", "Notes"]
    assert added in [end["node"] for end in site.json("docs", "health")["orphans"]]


def test_documents_move_with_their_project(site):
    site.text("docs", "add-node", "On call")
    before = site.json("docs", "tree")
    site.text("projects", "add", ".", "--instance", "work")
    assert site.json("docs", "tree") == before
    assert hits(site, "rollback")[0]["instance"] == "work"


def test_health_passes_what_is_found_by_name_or_lies_in_another_project(lab):
    for name in ("AGENTS.md", "LICENSE.txt", ".github/ISSUE.md", "skills/a/SKILL.md", "lost.md"):
        lab.write(name, f"Of {name}.")
    lab.write("README.md", "See [a line](#L1).")
    lab.write("a/alone.rst", ":orphan:\n\nOn purpose.")
    lab.write("a/conf.py", "intersphinx_mapping = {'python': ('https://docs.python.org/3', None)}")
    lab.write(
        "b/conf.py", "# intersphinx_mapping = {}\nextensions = ['sphinx.ext.autosectionlabel']"
    )
    lab.write("a/deep/index.rst", ":ref:`tut-venv` and :doc:`gone`")
    lab.write("b/index.rst", "Set up, then\n============\n\n:ref:`tut-venv`, :ref:`Set up, then`")
    lab.text("index-docs", ".")
    health = lab.json("docs", "health")
    broken = [(each["file"], each["target"]) for each in health["broken_references"]]
    assert broken == [("a/deep/index.rst", "gone"), ("b/index.rst", "tut-venv")]
    assert [end["file"] for end in health["orphans"]] == [
        "a/deep/index.rst",
        "b/index.rst",
        "lost.md",
    ]
