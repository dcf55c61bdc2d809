import importlib.util
import os
import shutil
from pathlib import Path

import pytest

from margent_daemon.search.embeddings.models import Models

WORDLLAMA = Path(importlib.util.find_spec("wordllama").origin).parent
NETWORK = ("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_", "HTTPS_PROXY", "https_proxy")


def test_a_model_from_a_folder_takes_over(lab, tmp_path):
    lab.add("access token lifetime", "15 minutes")
    assert lab.answer("how long is an access token valid") == "15 minutes"
    shutil.copy(next(WORDLLAMA.glob("tokenizers/*.json")), tmp_path / "tokenizer.json")
    shutil.copy(next(WORDLLAMA.glob("weights/*.safetensors")), tmp_path / "model.safetensors")
    lab.text("config", "set", "model", tmp_path)
    assert lab.answer("how long is an access token valid") == "15 minutes"
    assert lab.machine.core.state(Models, lab.machine.data).loaded(str(tmp_path))


def test_a_model_that_cannot_be_used_is_named_and_hooks_go_on(lab, tmp_path):
    lab.add("staging Postgres port", "5433")
    lab.text("config", "set", "model", tmp_path)
    assert "needs tokenizer.json" in lab.error("query", "port")
    assert "5433" in lab.prompt("connect to the staging Postgres port")


@pytest.mark.skipif("MARGENT_TEST_INSTALL" not in os.environ, reason="downloads a model")
def test_a_model_from_the_hub(shop):
    network = {name: value for name, value in os.environ.items() if name.startswith(NETWORK)}
    shop.add("access token lifetime", "15 minutes")
    shop.text("config", "set", "model", "Xenova/all-MiniLM-L6-v2")
    assert "15 minutes" in shop.text("query", "how long is an access token valid", env=network)
    assert shop.answer("refresh token lifetime") is None
