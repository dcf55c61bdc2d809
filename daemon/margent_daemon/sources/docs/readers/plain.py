"""Text files. Sphinx projects often keep reStructuredText in them."""

import re

from margent_daemon.sources.docs.readers import rst
from margent_daemon.sources.docs.readers.blocks import Content
from margent_daemon.sources.docs.readers.outline import Outline
from margent_daemon.text.decoder import text_of

_SIGNS_OF_RST = re.compile(r"^\.\. (?:_|[\w:-]+::)|\S[ \t]*\n([=~^*#-])\1{2,}[ \t]*$", re.MULTILINE)


def read(data: bytes) -> Content:
    text = text_of(data)
    return rst.content_of(text) if _SIGNS_OF_RST.search(text) else Content(Outline(text).blocks())
