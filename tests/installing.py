"""For the tests that really install packages."""

import os
from pathlib import Path

import pytest

_INDEX_VARIABLES = ("PIP_", "UV_", "SSL_CERT_", "REQUESTS_CA_BUNDLE")

downloads = pytest.mark.skipif(
    not os.environ.get("MARGENT_TEST_INSTALL"),
    reason="it downloads packages; set MARGENT_TEST_INSTALL=1",
)


def index_variables():
    """How this machine reaches its index, and uv's cache, which `scripts/test` has filled."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "uv")
    given = {name: text for name, text in os.environ.items() if name.startswith(_INDEX_VARIABLES)}
    return {"UV_CACHE_DIR": str(cache), **given}
