"""Who gets in, and the launcher. No browser is needed."""

import configparser
import json
import shlex
import signal
import subprocess
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit
from urllib.request import urlopen

from bs4 import BeautifulSoup

from browsing import serving
from harness import BIN, PATIENCE_SECONDS, eventually, only_on
from margent_client.gui import offered
from margent_client.gui.shortcut import launcher
from margent_protocol import catalogue

ROUTES = ["/", "/static/main.js", "/api/catalogue", "/api/call", "/missing", "/?token=é"]


def test_only_the_token_lets_in_and_the_cookie_alone_runs_nothing(shop):
    shop.add("port", "5433")
    with serving(shop) as (server, url):
        address = urlsplit(url)

        def fetch(path, body=None, **headers):
            connection = HTTPConnection(address.netloc)
            method = "GET" if body is None else "POST"
            connection.request(method, path.replace("é", "%C3%A9"), body, headers)
            response = connection.getresponse()
            response.text = response.read().decode()
            connection.close()
            assert "default-src 'none'" in response.headers["Content-Security-Policy"]
            assert "unsafe" not in response.headers["Content-Security-Policy"]
            return response

        assert address.hostname == "127.0.0.1"
        assert {fetch(path, body).status for path in ROUTES for body in (None, "{}")} == {401}
        assert "press Enter" in fetch("/").text

        entrance = f"/?{address.query}"
        assert fetch(entrance, Host="example.com").status == 403
        welcome = fetch(entrance)
        assert welcome.headers["Cache-Control"] == "no-store"
        assert fetch(entrance).status == 401
        cookie, _, attributes = welcome.headers["Set-Cookie"].partition(";")
        assert "HttpOnly" in attributes
        key = BeautifulSoup(welcome.text, "html.parser").find(attrs={"name": "key"})["content"]
        assert [fetch(path, Cookie=cookie).status for path in ROUTES[:4]] == [200, 200, 401, 401]
        assert key not in fetch(entrance, Cookie=cookie).text

        def call(body, **headers):
            text = body if isinstance(body, str) else json.dumps(body)
            return fetch("/api/call", text, Authorization=f"Bearer {key}", **headers)

        def error(body):
            return json.loads(call(body).text)["error"]["message"]

        assert json.loads(call({"op": "list"}).text)["data"]["total"] == 1
        assert call({"op": "list"}, Origin=f"http://127.0.0.1:{address.port - 1}").status == 403
        assert call("{").status == 400
        assert "in a terminal" in error({"op": "uninstall", "fields": {"yes": True}})
        assert "no operation" in error({"op": "lst"})
        assert "no field 'nope'" in error({"op": "ping", "fields": {"nope": 1}})
        assert "is gone" in error({"op": "mcp.disable", "folder": str(shop.path / "gone")})

        shop.write("tax.py", "RATE = 0.2\n")
        *progress, answer = map(
            json.loads, call({"op": "scan", "fields": {"dir": "."}}).text.splitlines()
        )
        assert progress and all("progress" in line for line in progress)
        assert answer["data"]["files"] == 1

        server.stdin.write(b"\n")
        server.stdin.flush()
        assert (
            fetch(f"/?{urlsplit(json.loads(server.stdout.readline())['url']).query}").status == 200
        )
        assert "cannot listen" in shop.error("gui", "--no-open", "--port", address.port)


def test_every_operation_that_needs_no_terminal_is_offered():
    missing = set(catalogue.OPERATIONS) - {op["name"] for op in offered.described()}
    assert all(catalogue.OPERATIONS[name].declared.local for name in missing)
    assert not missing & {"doctor", "repair", "install", "service.status"}


@only_on("linux")
def test_the_launcher_keeps_the_folder_the_data_and_the_instance(machine):
    folder, data = machine.folder("my shop"), machine.home / "50% data"
    made = folder.json(
        "gui", "--shortcut", "--instance", "api", env={"MARGENT_DATA_DIR": str(data)}
    )
    assert made["shortcut"] == str(machine.home / ".local/share/applications/margent.desktop")
    entry = configparser.ConfigParser()  # which reads %% as a desktop does
    entry.read(made["shortcut"])
    assert entry["Desktop Entry"]["Path"] == str(folder.path)
    command = ["env", f"MARGENT_DATA_DIR={data}", str(BIN / "margent"), "gui", "--instance", "api"]
    assert shlex.split(entry["Desktop Entry"]["Exec"]) == command


def test_odd_names_stay_text_in_each_launcher(machine):
    odd = machine.folder("it's $HOME & 100%")
    _, script = launcher("darwin", ["printenv", "PWD", "A"], str(odd.path), {"A": "`b`"})
    assert machine.execute(["sh"], stdin=script).stdout == f"{odd.path}\n`b`\n"
    _, script = launcher("win32", [r"C:\a b\margent", "gui"], r"C:\R&D 100%", {})
    assert script.endswith('cd /d "C:\\R&D 100%%"\r\n"C:\\a b\\margent" "gui"\r\n')
    _, entry = launcher("linux", ["/a $b"], "/c\nExec=d", {})
    assert 'Exec="/a \\\\$b"\nPath=/c\\nExec=d\n' in entry


def test_a_second_ctrl_c_prints_no_traceback(shop):
    with serving(shop) as (server, url):
        urlopen(url).close()
        while server.poll() is None:
            server.send_signal(signal.SIGINT)
            time.sleep(0.01)
        assert b"Traceback" not in server.stderr.read()


def test_it_opens_the_browser_and_ends_on_ctrl_c(shop):
    opened = shop.path / "opened"
    browser = shop.write("browser", f'#!/bin/sh\necho "$1" > {shlex.quote(str(opened))}\n')
    browser.chmod(0o755)
    command, env = [BIN / "margent", "gui", "--port", "0"], shop.machine.env | {"BROWSER": browser}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, cwd=shop.path, env=env, text=True, **pipes) as server:
        try:
            url = server.stdout.readline()
            assert eventually(lambda: opened.exists() and opened.read_text()) == url
            with urlopen(url.strip()) as page:
                assert page.status == 200
            server.send_signal(signal.SIGINT)
            assert server.wait(PATIENCE_SECONDS) == 0
        finally:
            server.kill()
