"""What a Sphinx project's `conf.py` says about labels. It is read, never run."""

import os
import posixpath
import re
from typing import NamedTuple

from margent_daemon.indexing.file_filters import LARGEST_BYTES
from margent_daemon.text.decoder import text_of

_BORROWING = re.compile(r"^[ \t]*intersphinx_mapping\b", re.MULTILINE)
_HEADINGS = re.compile(r"^[^#\n]*\bsphinx\.ext\.autosectionlabel\b", re.MULTILINE)


class Labels(NamedTuple):
    may_be_borrowed: bool = False  # from other projects, whose lists only the network has
    include_headings: bool = False


def labels_in(root: str, folder: str) -> Labels:
    """Reads how labels are made from the nearest `conf.py` at or above a folder."""
    while not os.path.isfile(path := os.path.join(root, folder, "conf.py")):
        if not folder:
            return Labels()
        folder = posixpath.dirname(folder)
    try:
        with open(path, "rb") as opened:
            text = text_of(opened.read(LARGEST_BYTES))
    except OSError:
        return Labels()
    return Labels(bool(_BORROWING.search(text)), bool(_HEADINGS.search(text)))
