def test_an_older_plugin_is_a_fault_that_repair_renews(shop, machine):
    shop.text("install", "--host", "opencode")
    plugin = machine.home / ".config/opencode/plugins/margent.js"
    current = plugin.read_text()
    header = current.partition("\n\n")[0]
    plugin.write_text(f'{header}\n\nexport const Margent = () => tell("SessionStart");\n')
    (fault,) = [check for check in shop.json("doctor")["checks"] if check["state"] == "fault"]
    assert (fault["name"], fault["fix"]) == ("OpenCode hooks", "margent repair")
    shop.text("repair", "--hosts-only")
    assert plugin.read_text() == current
