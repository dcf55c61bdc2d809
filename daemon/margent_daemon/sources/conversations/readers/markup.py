"""The tags in which hosts wrap what a person did not type."""

import re

_INJECTED = re.compile(
    r"<(system-reminder|ide_\w{1,40}|pasted_content|hook_context|session_context"
    r"|[\w-]{1,40}-hook|environment_context|user_instructions)(?: [^<>]{0,200})?>"
)
_EDITOR_HEADINGS = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_REQUEST_HEADING = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)


def without_editor_context(prompt: str) -> str:
    """Removes the tabs and the selection that Codex's editor extension puts before a prompt."""
    if not prompt.startswith(_EDITOR_HEADINGS):
        return prompt
    return _REQUEST_HEADING.split(prompt)[-1].strip()


def without_injections(text: str) -> str:
    """Removes what the host wrapped in its tags. A tag that is never closed stays."""
    if "<" not in text:
        return text.strip()
    kept, start, unclosed = [], 0, set()
    for tag in _INJECTED.finditer(text):
        if tag.start() < start or tag[1] in unclosed:
            continue
        if (closing := text.find(f"</{tag[1]}", tag.end())) < 0:
            unclosed.add(tag[1])
            continue
        kept.append(text[start : tag.start()])
        start = text.find(">", closing) + 1 or len(text)
    return "".join([*kept, text[start:]]).strip()


def inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
