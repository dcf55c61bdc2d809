"""Jupyter notebooks: their prose and code, without outputs. Lines are the file's own."""

import msgspec

from margent_daemon.sources.docs.readers import markdown
from margent_daemon.sources.docs.readers.blocks import Block, Content, Unreadable
from margent_daemon.text.decoder import text_of


class _Cell(msgspec.Struct):
    cell_type: str
    source: msgspec.Raw  # as written, so that it can be found in the file


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read(data: bytes) -> Content:
    data = text_of(data).encode()
    try:
        return _content(data, msgspec.json.decode(data, type=_Notebook).cells)
    except msgspec.DecodeError as error:
        raise Unreadable(f"it is not a notebook of format 4 ({error})") from None


def _content(data: bytes, cells: list[_Cell]) -> Content:
    blocks: list[Block] = []
    place, line = 0, 1
    for cell in cells:
        written = bytes(cell.source)
        start = data.index(written, place)
        line += data.count(b"\n", place, start)
        blocks += _blocks(cell, line)
        place, line = start + len(written), line + written.count(b"\n")
    return Content(blocks)


def _blocks(cell: _Cell, line: int) -> list[Block]:
    """Reads the cells, with the lines of the file as Jupyter writes it."""
    text = "".join(msgspec.json.decode(cell.source, type=list[str] | str)).replace("\r\n", "\n")
    step = int(b"\n" in bytes(cell.source))
    if cell.cell_type != "markdown":
        return [Block(line + step, text.rstrip(), is_whole=True)] if text.strip() else []
    blocks = list(markdown.content_of(text).blocks)
    for block in blocks:
        block.line = line + step * block.line
        block.references = [one._replace(line=line + step * one.line) for one in block.references]
    return blocks
