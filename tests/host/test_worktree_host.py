from host.real_host import Call


def test_the_code_tools_follow_claude_code_into_a_worktree(claude, shop):
    shop.write("pay.py", "def committed_name(): ...\n")
    shop.commit()
    shop.write("pay.py", "def only_in_the_first_checkout(): ...\n")
    outline = Call("mcp__margent__more", {"op": "code outline pay.py"})

    run = claude(shop, "go on", [outline, Call("EnterWorktree", {"name": "w1"}), outline])

    assert "only_in_the_first_checkout" in run.text(1) and "committed_name" not in run.text(2)
    assert "committed_name" in run.text(3)
