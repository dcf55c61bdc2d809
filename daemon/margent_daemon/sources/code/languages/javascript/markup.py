"""What the readers of Svelte's, Vue's and Astro's markup share."""

import bisect
import re

VOID_TAGS = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source"}
    | {"param", "track", "wbr"}
)
DOTTED_NAME = re.compile(r"[^\W\d][\w$]*(?:\.[\w$]+)*")


class Script:
    """Code made from a component, each piece on the line that it came from."""

    def __init__(self, component: str) -> None:
        self._line_ends = [found.start() for found in re.finditer("\n", component)]
        self._pieces: list[str] = []
        self._line = 1

    def line_at(self, offset: int) -> int:
        return bisect.bisect_left(self._line_ends, offset) + 1

    def write(self, offset: int, code: str) -> None:
        self.write_on(self.line_at(offset), code)

    def write_on(self, line: int, code: str) -> None:
        self._pieces.append(piece := "\n" * (line - self._line) + code)
        self._line += piece.count("\n")

    def text(self) -> str:
        return "".join(self._pieces)


def end_of_content(component: str, tag: str, start: int) -> int:
    """Where an element ends whose content is not markup, such as a script."""
    found = re.compile(rf"</{re.escape(tag)}(?=[\s>])", re.IGNORECASE).search(component, start)
    return found.start() if found else len(component)
