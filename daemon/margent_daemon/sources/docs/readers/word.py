"""docx. It has no lines, so its paragraphs and tables are counted."""

import io
import re
import zipfile
from typing import Any

import docx
from docx.oxml.ns import qn

from margent_daemon.sources.docs.readers.blocks import Block, Content, Unreadable, linked

_LARGEST_UNPACKED_BYTES = 200 * 2**20
_CODE_STYLE = re.compile(r"code|preformatted|verbatim", re.IGNORECASE)
_SPACES = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:noBreakHyphen"): "-"}
# Content controls wrap ordinary paragraphs.
_BODY = " | ".join(f"{at}/w:{tag}" for at in (".", "w:sdt/w:sdtContent") for tag in ("p", "tbl"))


def read(data: bytes) -> Content:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED_BYTES:
            raise Unreadable(f"it is oversized: over {_LARGEST_UNPACKED_BYTES >> 20} MB unpacked")
    document = docx.Document(io.BytesIO(data))
    styles = {style.style_id: style for style in document.styles}
    blocks: list[Block] = []
    for number, element in enumerate(document.element.body.xpath(_BODY), 1):
        if element.tag == qn("w:tbl"):
            block = Block(number, "\n".join(map(_row, element.tr_lst)), is_whole=True)
        else:
            style = styles.get(element.style)
            is_code = bool(style and _CODE_STYLE.search(style.name or ""))
            block = Block(number, _text(element), _level(style), is_code)
            if is_code and blocks and blocks[-1].is_whole:
                blocks[-1].text += f"\n{block.text}"
                continue
        block.anchors = [str(name) for name in element.xpath(".//w:bookmarkStart/@w:name")]
        for id_ in element.xpath(".//w:hyperlink/@r:id"):
            if relation := document.part.rels.get(id_):
                block.references += linked(relation.target_ref, number)
        blocks.append(block)
    return Content(blocks, document.core_properties.title.removeprefix("Word Document"))


def _level(style: Any) -> int:
    """Reads a heading's level from its style's name, which Word keeps in English."""
    for one in filter(None, (style, getattr(style, "base_style", None))):
        if named := re.fullmatch(r"title|heading (\d)", (one.name or "").lower()):
            return int(named[1] or 0) + 1
    return 0


def _text(paragraph: Any) -> str:
    """Returns a paragraph's text as with its tracked changes accepted."""
    pieces = paragraph.iter(qn("w:t"), *_SPACES)
    return "".join(_SPACES.get(piece.tag) or piece.text or "" for piece in pieces).rstrip()


def _row(row: Any) -> str:
    return " | ".join(" ".join(map(_text, cell.iter(qn("w:p")))) for cell in row.tc_lst)
