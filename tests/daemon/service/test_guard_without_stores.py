def test_a_command_is_guarded_while_the_registry_is_damaged(shop):
    shop.machine.folder(".margent").write("registry.db", "junk" * 1_000)
    assert shop.bash("git reset --hard").decision == "ask"
    assert not shop.bash("git status").decision
