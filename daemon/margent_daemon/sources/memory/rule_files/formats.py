"""The kinds of rule file, and where each is kept."""

import re
from typing import NamedTuple


class Format(NamedTuple):
    name: str  # stored with each rule
    place: str  # a regex for its path, from the folder that it is about
    always: bool  # without globs, its own host gives it to every session


# Of two names for one file, the earlier is imported.
FORMATS = (
    Format("claude-md", r"(?:\.claude/)?CLAUDE\.md|CLAUDE\.local\.md", always=True),
    Format("claude-rules", r"\.claude/rules/.+\.md", always=True),
    Format("agents-md", r"AGENTS\.md", always=True),
    Format("agents-override", r"AGENTS\.override\.md", always=True),
    Format("gemini-md", r"GEMINI\.md", always=True),
    Format("cursor", r"\.cursor/rules/.+\.mdc?", always=False),
    Format("cursorrules", r"\.cursorrules", always=True),
    Format("copilot", r"\.github/instructions/.+\.instructions\.md", always=False),
    Format("copilot-repository", r"\.github/copilot-instructions\.md", always=True),
)
AUTO_MEMORY = Format("claude-memory", r"[^/]+\.md", always=False)  # in Claude Code's own folder

OVERRIDE = "AGENTS.override.md"  # it replaces the AGENTS.md beside it

TOOL_FOLDERS = (".claude", ".cursor", ".github")
# Each holds nothing but rules, with these endings.
RULE_FOLDERS = {
    ".claude/rules": ".md",
    ".cursor/rules": ".mdc or .md",
    ".github/instructions": ".instructions.md",
}
# Where a project's first rule file of each kind would appear.
USUAL_PLACES = (
    *RULE_FOLDERS, "CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md",
    OVERRIDE, "GEMINI.md", ".cursorrules", ".github/copilot-instructions.md",
)  # fmt: skip
# Endings that give a rule away wherever it lies, and where it belongs.
HOMES = {".mdc": ".cursor/rules", ".instructions.md": ".github/instructions"}

_PLACES = {each: re.compile(rf"(?:(.+?)/)??(?:{each.place})") for each in FORMATS}


class RuleFile(NamedTuple):
    path: str
    name: str  # from the project's root, or absolute if it lies outside
    format: Format
    folder: str = ""  # that it is about; empty for the whole project


def may_be_rule(name: str) -> bool:
    """Whether a file may be a rule file, by its name alone."""
    return name.endswith((".md", ".mdc", ".cursorrules"))


def recognised(path: str, name: str) -> RuleFile | None:
    found = [
        RuleFile(path, name, each, place[1] or "")
        for each, regex in _PLACES.items()
        if (place := regex.fullmatch(name))
    ]
    return min(found, key=lambda file: len(file.folder), default=None)
