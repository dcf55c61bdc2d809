import json
import tomllib

import pytest

from margent_daemon.runtime.settings import FIELDS, SettingsFile

WRITTEN = "# Mine\nhint_budget_chars = 400  # café\nhints = false"


@pytest.fixture
def here(clocked):
    return clocked.folder(".margent")


def test_every_setting_is_described_and_takes_its_own_default(here):
    listed = here.json("config", "list")["settings"]
    assert [setting["key"] for setting in listed] == list(FIELDS)
    for setting in listed:
        assert setting["description"] and setting["value"] == setting["default"]
        default = setting["default"]
        typed = default if isinstance(default, str) else json.dumps(default)
        assert here.json("config", "set", setting["key"], typed) == setting


@pytest.mark.parametrize(
    "saved", [WRITTEN, f"{WRITTEN}\n", f"\ufeff{WRITTEN}\n", f"{WRITTEN}\n".replace("\n", "\r\n")]
)
def test_set_keeps_comments_and_other_values(here, saved):
    file = here.write("config.toml", saved)
    assert here.text("config", "get", "hint_budget_chars") == "400\n"
    here.text("config", "set", "hint_budget_chars", "300")
    here.text("config", "set", "pause_hours", "2")
    text = file.read_text("utf-8-sig")
    assert text.startswith("# Mine\nhint_budget_chars = 300  # café\n")
    assert tomllib.loads(text) == {"hint_budget_chars": 300, "hints": False, "pause_hours": 2}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("hints", "maybe"),
        ("hints", "true or not"),
        ("hints", ""),
        ("hint_budget_chars", "1.5"),
        ("hint_budget_chars", "400 chars"),
        ("pause_hours", "13"),
        ("pause_hours", "nan"),
        ("pause_hours", "{a = 1, a = 2}"),
    ],
)
def test_a_bad_value_is_named_and_not_written(here, key, value):
    told = here.error("config", "set", key, value)
    assert f"{key} cannot be" in told and "it must be" in told and "`" not in told
    assert not (here.path / "config.toml").exists()


TABLE = """[guard_paths]  # mine
# Generated
"vendor/**" = "block"  # never by hand
"vendor/ours/**" = "silent"  # but these
"*.pem" = "blok"
"""


def test_a_table_is_edited_entry_by_entry(here):
    file = here.write("config.toml", TABLE)
    here.run("config", "set", "guard_paths.vendor/**", "ask")
    here.run("config", "set", "guard_paths.*.key", "warn")
    assert file.read_text() == TABLE.replace('"block"', '"ask"') + '"*.key" = "warn"\n'
    here.run("config", "set", "guard_paths.*.key", "")
    assert file.read_text() == TABLE.replace('"block"', '"ask"')

    here.text("config", "set", "guard_paths", '{"vendor/ours/**" = "warn", "vendor/**" = "ask"}')
    entries = tomllib.loads(text := file.read_text())["guard_paths"]
    assert [*entries.items()] == [("vendor/ours/**", "warn"), ("vendor/**", "ask")]
    assert all(comment in text for comment in ("mine", "Generated", "never by hand", "but these"))


@pytest.mark.parametrize(
    "saved",
    [
        'guard_paths = {a = "ask", b = "ask"}\n',
        'guard_paths.a = "ask"\nhints = true\nguard_paths.b = "ask"\n',
        '[guard_paths]\na = "ask"\nb = "ask"\n[guard_commands]\nx = "ask"',
    ],
)
def test_a_table_may_be_written_in_any_form(here, saved):
    file = here.write("config.toml", saved)
    for name, outcome in [("c", "warn"), ("a", ""), ("b", "block"), ("d", "ask"), ("d", "")]:
        here.text("config", "set", f"guard_paths.{name}", outcome)
    here.text("config", "set", "capture", "false")
    written = tomllib.loads(file.read_text())
    assert written["guard_paths"] == {"b": "block", "c": "warn"} and not written["capture"]


@pytest.mark.parametrize(
    ("key", "value", "told"),
    [
        ("guard_rules", '{git-discrad = "warn"}', "Did you mean 'git-discard'?"),
        ("guard_rules", '{git-discard = "no"}', "choose from silent, warn, ask, block"),
        ("guard_rules.git-discard", "no", "choose from silent, warn, ask, block"),
        ("guard_rules", "block", "it must be a table"),
        ("guard_commands.", "block", "needs a name"),
        ("guard_commands.make", "", "has no entry 'make'"),
        ("model", "big one", "neither a folder's full path nor a hub name"),
        ("model", "~/absent", "there is no folder"),
    ],
)
def test_what_could_have_no_effect_is_refused_in_plain_words(here, key, value, told):
    assert told in here.error("config", "set", key, value)
    assert not (here.path / "config.toml").exists()


def test_a_mistyped_key_is_named_and_costs_only_itself(here):
    assert "hint_budget_chars" in here.error("config", "get", "hint_budget_char")
    here.write("config.toml", "hint_budget = 1\nhints = false\n")
    done = here.run("config", "get", "hints")
    assert done.stdout == "false\n" and "'hint_budget'" in done.stderr
    assert here.run("config", "list").status == 1


@pytest.mark.parametrize(
    ("saved", "cause"), [(WRITTEN.encode("utf-16"), "UTF-8"), (b"hints = = 1", "line 1")]
)
def test_an_unreadable_file_is_named_and_never_overwritten(here, saved, cause):
    file = here.write("config.toml", saved)
    assert cause in here.run("config", "list").stderr
    assert cause in here.error("config", "set", "hints", "true")
    assert file.read_bytes() == saved


STRICT = 'capture = false\n[guard_rules]\ngit-force-push = "block"\n'


@pytest.mark.parametrize(
    "typed",
    [
        f"hints = False\n{STRICT}",
        STRICT.replace("false", "flase"),
        STRICT.replace("false", '"no"'),
        STRICT.replace("capture", "captrue"),
        STRICT.replace('"block"', '"blok"'),
        STRICT.replace('"block"', '"block'),
        STRICT.replace("rules]", "rules"),
        STRICT.replace("guard_rules", "guard_rule"),
        STRICT + STRICT,
        STRICT.encode("utf-16"),
    ],
)
def test_a_typo_leaves_the_last_good_settings_in_force_in_a_new_daemon(tmp_path, typed):
    file = tmp_path / "config.toml"
    file.write_text(STRICT)
    good = SettingsFile(tmp_path).load()
    assert not good.problems and not good.settings.capture
    file.write_bytes(typed if isinstance(typed, bytes) else typed.encode())
    for _ in range(2):
        settings, problems = SettingsFile(tmp_path).load()
        assert problems and settings == good.settings


def test_a_file_that_never_was_good_counts_but_for_its_bad_line(here):
    here.write("config.toml", f"hints = False\n{STRICT}")
    assert here.text("config", "get", "capture") == "false\n"
    assert here.text("config", "get", "guard_rules") == '{"git-force-push":"block"}\n'


def test_a_deleted_setting_goes_back_to_its_default(here):
    here.text("config", "set", "capture", "false")
    (here.path / "config.toml").unlink()
    assert here.text("config", "get", "capture") == "true\n"
    here.write("config.toml", "hints = False")
    assert SettingsFile(here.path).load().settings.capture


def test_the_user_hears_of_a_typo_at_a_sessions_start_even_in_a_pause(here, lab):
    lab.text("gates", "off", "testing")
    assert not lab.hook("SessionStart", source="startup").message
    here.write("config.toml", "capture = false\nhints = False\n")
    heard = lab.hook("SessionStart", source="startup")
    assert "config.toml" in heard.message and "line 2" in heard.message and not heard.context
