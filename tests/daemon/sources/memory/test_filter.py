def test_the_filter_matches_paths_sources_and_ids(lab):
    rule = lab.add("money", "Integer cents", "--path", "Pay/[ab]/**")
    fact = lab.add("tax", "A fifth", "--source", "docs/report.md#vat")
    worded = lab.add("payday", "The last Friday")

    def found(text, *flags):
        return {memory["id"] for memory in lab.json("list", "--match", text, *flags)["memories"]}

    assert found("pay") == {rule, worded}
    assert found("pay/[ab]/*") == found("**") == found(rule[:6].upper()) == {rule}
    assert found("report.md") == found("#vat") == {fact}
    assert found("port") == found("?") == set()
    lab.text("forget", fact)
    assert found("docs/") == set()
    assert found("docs/", "--forgotten") == found(fact, "--forgotten") == {fact}
