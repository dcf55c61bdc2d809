"""The guard's policy and verbs. Commands are only ever text here."""

import pytest

from harness import SILENCE
from margent_daemon.guard import judge, sensitivity
from margent_daemon.guard.known_site import KnownSite
from margent_daemon.guard.shell import own_verbs
from margent_daemon.hook_events import file_rules
from margent_daemon.runtime.settings import FIELDS
from margent_protocol.catalogue import OPERATIONS
from margent_protocol.declaration import Effect, Mcp

PATHS = {
    ("ask", "secrets"): ".env .ENV api/.env.production prod.env config/secrets.yml ~/.aws/config",
    ("ask", "keys"): "certs/server.key ~/.ssh/authorized_keys",
    ("ask", "git-internals"): ".git/config .git/hooks/pre-commit",
    ("ask", "database-file"): "app.db data/dev.sqlite3",
    ("ask", "agent-settings"): ".claude/settings.local.json .mcp.json .margent.toml "
    "~/.claude/settings.json ~/.margent/config.toml .margent/money.md",
    ("ask", "shell-startup"): "~/.bashrc",
    ("ask", "system-file"): "/etc/hosts",
    ("warn", "migration"): "db/migrations/0001_start.py",
    ("warn", "lock-file"): "uv.lock web/package-lock.json",
    ("warn", "ci-settings"): ".github/workflows/test.yml",
    ("warn", "outside-project"): "../other/a.py ~/notes.txt",
    ("silent", None): "a.py .env.example .env.local.sample src/secrets.py docs/secrets.md db.py "
    ".gitignore src/env.ts /tmp/scratch-of-a-test.txt ~/.claude/plans/a.md",
}


def verdict(folder, *words):
    found = folder.json("guard", "check", *words)
    return found["outcome"], found["findings"][0]["rule"] if found["findings"] else None


def test_a_path_is_classed_by_its_name_for_an_edit_and_for_the_shell(lab):
    for expected, names in PATHS.items():
        for name in names.split():
            assert verdict(lab, "--path", name) == expected, name
            assert verdict(lab, f"echo x > {name}")[0] == expected[0], name


@pytest.mark.parametrize(
    "line",
    ["echo A=1 >> .env", "echo x | tee -a .env", "sed -i s/a/b/ .env", "cp .env.example .env",
     "mv new app.db", "cd api && : > dev.sqlite", "rm .env", 'cp a "$APP/.env"', "mv .env old"],
)  # fmt: skip
def test_any_write_to_a_secrets_file_or_a_database_asks(lab, line):
    heard = lab.bash(line)
    assert heard.decision == "ask" and "Safer:" in heard.reason


def test_a_move_is_no_deletion_and_an_unknown_folder_no_alarm(lab):
    assert verdict(lab, "mv ~/Downloads/a.csv data/") == ("warn", "outside-project")
    assert verdict(lab, "rm ~/Downloads/a.csv") == ("ask", "delete-outside")
    assert verdict(lab, "echo x > $OUT/notes.txt") == ("silent", None)
    assert len(lab.json("guard", "check", "echo x > /etc/hosts")["findings"]) == 1


def test_a_link_is_judged_by_what_it_leads_to(lab):
    (lab.path / "settings").symlink_to(lab.write(".env"))
    assert lab.edit("settings").decision == "ask"


def test_each_outcome_reaches_the_host_and_the_log(lab):
    assert lab.bash("git status && cat .env.example") == SILENCE
    warned = lab.edit("uv.lock")
    assert warned.decision == "" and "is a lock file" in warned.context
    assert lab.edit("uv.lock") == SILENCE
    assert lab.bash("git reset --hard").decision == "ask"
    assert lab.bash("rm -rf ~").decision == "deny"
    logged = [(v["outcome"], v["subject"]) for v in lab.json("guard", "log")["verdicts"]]
    assert logged == [("block", "rm -rf ~"), ("ask", "git reset --hard"), ("warn", "uv.lock")]


def test_check_explains_and_records_nothing(lab):
    done = lab.run("guard", "check", "git push --force")
    assert done.status == 1 and done.stdout.startswith("ask (git-force-push): `git push --force`")
    assert lab.run("guard", "check", "ls").status == 0
    assert "either a command" in lab.error("guard", "check")
    assert lab.json("guard", "log")["total"] == 0


def test_the_log_keeps_no_secret(lab):
    lab.bash("echo DB_PASSWORD=hunter2hunter2 >> .env")
    log = lab.text("guard", "log", "--json")
    assert "DB_PASSWORD" in log and "hunter2" not in log


def test_the_user_sets_an_outcome_for_a_rule_a_path_or_a_command(lab):
    lab.text("config", "set", "guard_rules.git-force-push", "block")
    lab.text("config", "set", "guard_rules.git-discard", "silent")
    lab.text("config", "set", "guard_paths.vendor/**", "block")
    lab.text("config", "set", "guard_paths..env.test", "silent")
    lab.text("config", "set", "guard_commands.npm publish", "ask")
    lab.text("guard", "on")
    assert lab.bash("git push -f").decision == "deny"
    assert lab.bash("git reset --hard") == SILENCE
    assert lab.edit("vendor/a.py").decision == "deny"
    assert lab.bash("rm -r vendor").decision == "deny"
    assert lab.edit(".env.test") == SILENCE
    assert lab.edit(".env").decision == "ask"
    assert lab.bash("cd web && npm publish --tag next").decision == "ask"
    assert lab.bash("echo npm publish") == SILENCE
    assert lab.json("guard", "status")["problems"] == []


def test_a_file_that_many_import_warns_or_as_set(lab):
    lab.write("core.py", "x = 1\n")
    for n in range(10):
        lab.write(f"user{n}.py", "import core\n")
    lab.text("scan", ".")
    assert "imported by 10 files" in lab.bash("sed -i s/1/2/ core.py").context
    lab.text("config", "set", "guard_rules.many-dependents", "ask")
    assert lab.edit("core.py").decision == "ask"
    assert lab.edit("user0.py") == SILENCE


def test_a_mistaken_setting_is_refused(lab):
    assert "git-discard" in lab.error("config", "set", "guard_rules.git-discrad", "warn")
    assert "'deny'" in lab.error("config", "set", "guard_rules.git-discard", "deny")
    assert "no setting" in lab.error("config", "set", "hints.a", "warn")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_repository_can_only_tighten(lab, encoding):
    lines = ["guard = false", "[guard_rules]", 'git-discard = "silent"', 'git-clean = "block"']
    lines += ["[guard_paths]", '".env" = "silent"', '"gen/**" = "ask"']
    lab.write(".margent.toml", "\r\n".join(lines).encode(encoding))
    assert lab.bash("git reset --hard").decision == "ask"
    assert lab.bash("git clean -fd").decision == "deny"
    assert lab.edit(".env").decision == "ask"
    assert lab.at("src").edit("../gen/a.py").decision == "ask"
    assert "a repository cannot set `guard`" in lab.text("guard", "status")


def test_a_broken_repository_file_is_named_and_the_defaults_hold(lab):
    lab.write(".margent.toml", "[guard_rules")
    assert lab.edit(".env").decision == "ask"
    assert ".margent.toml cannot be read" in lab.text("guard", "status")


def test_the_guard_has_its_own_switch(lab):
    lab.text("gates", "off", "a demo")
    assert lab.bash("git reset --hard").decision == lab.edit(".env").decision == "ask"
    lab.text("guard", "off")
    assert lab.bash("git reset --hard") == lab.edit(".env") == SILENCE
    assert "guard is off" in lab.text("guard", "check", "git reset --hard")
    lab.text("guard", "on")
    assert lab.edit(".env").decision == "ask"


def test_an_agent_cannot_turn_it_off_unasked(lab):
    areas = ("guard", "config", "projects ignore", "service", "uninstall")
    ways = [op.declared for op in OPERATIONS.values() if op.declared.verb.startswith(areas)]
    assert {way.mcp for way in ways if way.effect is not Effect.READS} == {Mcp.NO}
    for line in (
        "margent guard off",
        "margent config set guard false",
        "margent config set guard_rules.secrets silent",
        "margent projects ignore .",
        "echo 'guard = false' >> ~/.margent/config.toml",
    ):
        assert lab.bash(line).decision == "ask", line


def test_a_command_on_which_the_guard_fails_is_asked_about(lab, monkeypatch):
    monkeypatch.setattr(judge, "analysis_of", lambda *_: 1 / 0)
    assert lab.bash("ls").decision == "ask"


def test_an_edit_on_which_the_guard_fails_is_asked_about(lab, monkeypatch):
    assert lab.edit("a\0.py").decision == "ask"
    monkeypatch.setattr(sensitivity, "rule_for", lambda *_: 1 / 0)
    assert "This edit could not be judged" in lab.edit("a.py").reason


def test_an_edit_whose_ban_cannot_be_checked_is_asked_about(lab, monkeypatch):
    lab.rule("money", "Use integer cents", "--path", "*.py", "--forbid", "float")
    monkeypatch.setattr(file_rules, "first_added", lambda *_: 1 / 0)
    assert lab.edit("a.py").decision == "ask"


def test_the_rules_hold_when_a_store_fails(lab, monkeypatch):
    monkeypatch.setattr(KnownSite, "dependents", lambda *_: 1 / 0)
    assert lab.edit("a.py") == SILENCE
    assert "(secrets)" in lab.edit(".env").reason


def test_every_verb_that_destroys_is_asked_about_but_not_its_plan(lab):
    for op in OPERATIONS.values():
        verb, example = op.declared.verb, op.declared.example.replace(" --yes", "")
        if op.declared.effect is Effect.DESTROYS and verb != "uninstall":
            assert lab.bash(f"{example} --yes").decision == "ask", verb
            assert lab.bash(example) == SILENCE, verb
        elif op.declared.effect is Effect.READS:
            assert lab.bash(example) == SILENCE, verb


def test_the_verbs_and_settings_that_it_names_exist():
    assert own_verbs.VERBS.keys() <= {op.declared.verb for op in OPERATIONS.values()}
    assert own_verbs.SETTINGS.keys() <= FIELDS.keys()


def test_editing_a_rule_is_asked_about_but_not_editing_a_fact(lab):
    rule, fact = lab.rule("money", "Use integer cents"), lab.add("port", "8080")
    assert lab.bash(f"margent edit {rule} --value floats").decision == "ask"
    assert lab.bash(f"margent edit {fact} --value 9090") == SILENCE
    assert lab.bash(f"margent mute {fact}; margent mute {rule}").decision == "ask"


@pytest.mark.parametrize("odd", ["a\0b", "\ud800", "x" * 5_000, "[", "a/" * 3_000])
def test_an_odd_file_name_does_not_hide_the_rest_of_a_line(lab, odd):
    assert lab.bash(f"echo > '{odd}'; git reset --hard").decision == "ask"


def test_a_cold_hook_is_guarded(shop):
    assert shop.bash("git reset --hard").decision == "ask"
