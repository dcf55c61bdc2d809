"""From blocks to sections and chunks. Whatever the format, redaction happens here."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from margent_daemon.sources.docs.model import Chunk, Document, Section, slug_of
from margent_daemon.sources.docs.readers.blocks import Block, Content
from margent_daemon.text.layout import one_line
from margent_daemon.text.redaction import holds_secret, redact

CHUNK_CHARS = 1_200
_HEADING_CHARS = 200
_WIDEST_GAP = 4  # line ends between two blocks that a chunk keeps, so that its lines stay true
_BREAKS = ("\n", ". ", "。", " ")  # the best first


def document_of(content: Content, *, is_paged: bool = False) -> Document:
    groups: list[list[Block]] = [[Block(1, "")]]  # each opens with its heading
    for block in _redacted(content.blocks):
        if block.level and block.text.strip():
            groups.append([block])
        else:
            groups[-1].append(block)
    sections = []
    above: list[tuple[int, str]] = []
    slugs = Counter[str]()
    for group in groups:
        heading, *body = group
        anchors = [anchor for block in group for anchor in block.anchors]
        if heading.level:
            title = one_line(heading.text)[:_HEADING_CHARS]
            above = [*(one for one in above if one[0] < heading.level), (heading.level, title)]
            slug = slug_of(title)
            anchors.append(f"{slug}-{slugs[slug]}" if slugs[slug] else slug)
            slugs[slug] += 1
        elif not any(block.text for block in body):
            continue
        references = (one for block in group for one in block.references)
        sections.append(
            Section(
                tuple(title for _, title in above),
                heading.line,
                _chunks(body, is_paged),
                [anchor for anchor in dict.fromkeys(anchors) if not holds_secret(anchor)],
                [reference for reference in references if not holds_secret(reference.target)],
            )
        )
    first = "" if is_paged else next((s.trail[0] for s in sections if s.trail), "")
    title = one_line(redact(_storable(content.title)))[:_HEADING_CHARS] or first
    return Document(title, sections, [redact(_storable(tag)) for tag in content.tags])


def _redacted(blocks: Sequence[Block]) -> Iterator[Block]:
    """Redacts the blocks together, since a private key may run over several."""
    whole = _storable("\n".join(block.text for block in blocks))
    lines = iter(redact(whole, keeping_lines=True).split("\n"))
    for block in blocks:
        text = "\n".join(itertools.islice(lines, block.text.count("\n") + 1))
        yield dataclasses.replace(block, text=text)


def _storable(text: str) -> str:
    """Removes the NULs and halves of surrogate pairs that a PDF's fonts may yield."""
    return text.replace("\0", "").encode(errors="ignore").decode()


def _chunks(blocks: Sequence[Block], is_paged: bool) -> list[Chunk]:
    chunks: list[Chunk] = []
    for block in blocks:
        for line, text in _pieces(block, is_paged):
            if chunks and _has_room(chunks[-1], block, text, is_paged):
                start, before = chunks[-1]
                gap = line - start - before.count("\n")
                between = "\n" * (gap if 0 < gap <= _WIDEST_GAP else 2)
                chunks[-1] = Chunk(start, before + between + text)
            else:
                chunks.append(Chunk(line, text))
    return chunks


def _has_room(chunk: Chunk, block: Block, text: str, is_paged: bool) -> bool:
    if is_paged and block.line != chunk.line:
        return False
    is_announced = block.is_whole and chunk.text.endswith(":") and len(chunk.text) <= CHUNK_CHARS
    return is_announced or len(chunk.text) + len(text) <= CHUNK_CHARS


def _pieces(block: Block, is_paged: bool) -> Iterator[Chunk]:
    text, line, start = block.text, block.line, 0
    while start < len(text):
        end = len(text)
        if not block.is_whole and end - start > CHUNK_CHARS:
            limit = start + CHUNK_CHARS
            found = (text.rfind(mark, start + CHUNK_CHARS // 2, limit) + 1 for mark in _BREAKS)
            end = next(filter(None, found), limit)
        if piece := text[start:end].rstrip():
            yield Chunk(line, piece)
        line += 0 if is_paged else text.count("\n", start, end)
        start = end
