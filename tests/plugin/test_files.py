"""The plugin's files agree with the rest of Margent."""

import json
import re
import shlex

import pytest
from ruamel.yaml import YAML

from harness import REPOSITORY
from margent_client.hosts import claude_code
from margent_hooks.plugin import stand_in
from margent_mcp import messages, tools
from margent_protocol import VERSION, catalogue
from margent_protocol.declaration import Effect, fields_of

PAGES = sorted(REPOSITORY.glob("hooks/**/*.md"))
VERBS = {op.declared.verb: op for op in catalogue.OPERATIONS.values()}
TOOL = re.compile(r"(?:mcp__(?:plugin_margent_)?margent__|[Tt]he\s+tool\s+`)(\w+)")
TOOL_COLUMN = re.compile(r"^\|[^|]*\|([^|]*)\| `margent ", re.M)
CODE = re.compile(r"```sh\n\s*(.*?)\s*```|`([^`]+)`", re.S)


def unknown_names(text):
    """A flag that stands alone must belong to one of the verbs on its page."""
    cells = " ".join(TOOL_COLUMN.findall(text))
    named_tools = {*TOOL.findall(text), *re.findall(r"\w+", cells)}
    unknown, flags_here = named_tools - {*tools.TOOLS, tools.MORE}, set()
    spans = [shlex.split(block or inline) for block, inline in CODE.findall(text)]
    for words in (span[1:] for span in spans if span[0] == "margent" and span[1:]):
        verb = next((v for v in (" ".join(words[:2]), words[0]) if v in VERBS), None)
        if verb is None:
            unknown |= {words[0]}
            continue
        fields = fields_of(VERBS[verb])
        flags = {field.flag for field in fields}
        flags |= {f"--no-{field.flag[2:]}" for field in fields if field.type == bool | None}
        takes_arguments = None in flags
        flags_here |= flags
        unknown |= {word for word in words if word.startswith("--")} - flags
        if not takes_arguments:
            unknown |= {w for w in words[len(verb.split()) :][:1] if not w.startswith("--")}
    return unknown | {span[0] for span in spans if span[0].startswith("--")} - flags_here


def test_unknown_names_are_noticed():
    text = "`margent qeury x`, `margent list --knd x`, `margent guard of`, `--kind`, `--nope`,"
    text += " `margent mcp status now`, the tool `ad`, mcp__margent__fnd\n| a | `puls` | `margent "
    assert unknown_names(text) == {"qeury", "--knd", "guard", "--nope", "now", "ad", "fnd", "puls"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.name}")
def test_a_page_names_only_real_verbs_flags_and_tools(page):
    assert unknown_names(page.read_text()) == set()


def test_the_reader_has_no_tool_that_writes():
    front = YAML(typ="safe").load(
        (REPOSITORY / "hooks/agents/reader.md").read_text().split("---")[1]
    )
    for name in set(front["tools"].split(", ")) - {"Read", "Grep", "Glob"}:
        assert tools.TOOLS[TOOL.fullmatch(name)[1]].declared.effect is Effect.READS


def test_the_hooks_are_those_that_install_registers():
    hooks = json.loads((REPOSITORY / "hooks/hooks.json").read_text())["hooks"]
    assert {event: group.get("matcher") for event, (group,) in hooks.items()} == claude_code.HOOKS


def test_the_plugin_has_margents_version_and_revisions():
    manifest = json.loads((REPOSITORY / ".claude-plugin/plugin.json").read_text())
    assert manifest["version"] == VERSION
    assert stand_in.REVISIONS == messages.REVISIONS
