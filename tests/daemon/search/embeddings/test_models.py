import http.server
import os
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import BIN, DOWNLOAD_SECONDS, MODEL
from margent_daemon.search.embeddings import model_files, models

NETWORK = ("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_", "HTTPS_PROXY", "https_proxy")
GRAPH = model_files.ONNX_FILES[0]
QUESTION = "how long is an access token valid"


class Hub(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        file = self.path.partition("/resolve/")[2].partition("/")[2]
        body = self.server.altered.get(file) or (MODEL.folder / file).read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{len(body)}"')
        self.send_header("X-Repo-Commit", model_files.REVISION)
        self.end_headers()
        return file, body

    def do_GET(self):
        file, body = self.do_HEAD()
        self.server.fetched.append(file)
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(clocked):
    """Serves the default model to the scratch machine."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.altered, server.fetched = {}, []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        clocked.env |= {"HF_ENDPOINT": address, "HF_HUB_OFFLINE": "0"}
        yield server
        server.shutdown()


@pytest.fixture
def absent(clocked):
    """The folder of a default model that has not been fetched."""
    del clocked.env["MARGENT_MODELS_DIR"]
    return clocked.data / "models" / MODEL.folder.name


def checked(lab):
    (check,) = (c for c in lab.json("health", "check")["checks"] if c["name"] == "model")
    return check["state"], check["fix"]


def test_without_the_model_searches_go_by_words_and_fetch_nothing(lab, absent, hub):
    lab.add("staging Postgres port", "5433")
    lab.write("docs/ports.md", "# Ports\n\nStaging listens on 5433.\n")
    lab.text("index-docs", "docs")
    assert lab.answer("staging Postgres port") == "5433"
    assert "5433" in lab.prompt("connect to the staging Postgres port")
    assert "5433" in lab.text("docs", "search", "staging listens")
    assert "5433" in lab.text("pulse", "staging Postgres port")
    assert checked(lab) == ("note", "margent embed")
    assert hub.fetched == []


def test_offline_embed_says_so(lab, absent):
    assert "Hugging Face cannot be reached" in lab.error("embed", status=3)


def test_a_file_with_another_checksum_is_refused(lab, absent, hub):
    hub.altered[GRAPH] = b"something else"
    assert "checksum" in lab.error("embed", status=3)
    assert not (absent / GRAPH).exists()


def test_embed_mends_a_damaged_model(lab, absent, hub):
    shutil.copytree(MODEL.folder, absent)
    (absent / GRAPH).write_bytes(b"cut short")
    lab.add("staging Postgres port", "5433")
    assert lab.answer("staging Postgres port") == "5433"
    assert checked(lab) == ("fault", "margent embed")
    assert lab.json("embed")["made"] == 1
    assert (checked(lab), hub.fetched) == (("ok", ""), [GRAPH])


def test_fetches_into_one_folder_take_turns(clocked, absent, hub):
    absent.mkdir(parents=True)
    shutil.copy(MODEL.folder / model_files.STATIC_TABLE, absent)
    program = [sys.executable, "-m", "margent_daemon.search.embeddings.download"]
    with ThreadPoolExecutor() as threads:
        assert [done.status for done in threads.map(clocked.execute, [program] * 2)] == [0, 0]
    assert hub.fetched == list(model_files.CHECKSUMS)


def test_a_model_from_a_folder_takes_over(lab, tmp_path):
    lab.add("access token lifetime", "15 minutes")
    assert lab.json("embed") == {"model": MODEL.name, "made": 1}
    shutil.copy(MODEL.folder / "tokenizer.json", tmp_path)
    shutil.copy(MODEL.folder / model_files.STATIC_TABLE, tmp_path / "model.safetensors")
    lab.text("config", "set", "model", tmp_path)
    assert lab.json("embed") == {"model": str(tmp_path), "made": 1}
    assert lab.answer(QUESTION) == "15 minutes"


def test_a_model_that_cannot_be_used_is_named_and_hooks_go_on(lab, tmp_path):
    lab.add("staging Postgres port", "5433")
    assert "needs tokenizer.json" in lab.error("config", "set", "model", tmp_path)
    (lab.machine.data / "config.toml").write_text(f"model = '{tmp_path}'")
    assert "needs tokenizer.json" in lab.error("query", "port")
    assert "needs tokenizer.json" in lab.error("embed", status=3)
    assert "5433" in lab.prompt("connect to the staging Postgres port")


def test_an_idle_model_is_unloaded_and_the_hooks_table_stays(lab, clocked):
    lab.add("access token lifetime", "15 minutes")
    assert lab.answer(QUESTION) == "15 minutes"
    (loaded := models.of(clocked.core)).unload_idle(0)
    assert not loaded.loaded(MODEL) and loaded.loaded(MODEL._replace(is_static=True))
    assert lab.answer(QUESTION) == "15 minutes"


@pytest.mark.skipif("MARGENT_TEST_INSTALL" not in os.environ, reason="downloads a model")
def test_the_default_model_from_the_hub(machine, shop):
    del machine.env["MARGENT_MODELS_DIR"], machine.env["HF_HUB_OFFLINE"]
    machine.env |= {name: value for name, value in os.environ.items() if name.startswith(NETWORK)}
    shop.add("access token lifetime", "15 minutes")
    done = machine.execute([BIN / "margent", "embed"], shop.path, seconds=DOWNLOAD_SECONDS)
    assert done.stdout.startswith("Made 1 vector"), done
    assert shop.answer(QUESTION) == "15 minutes"
