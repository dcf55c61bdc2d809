"""Stores as earlier commits wrote them, kept as compressed SQL, one for each format."""

import contextlib
import io
import json
import lzma
from pathlib import Path

import apsw
import apsw.shell

from margent_daemon.admin.migrations import REGISTRY, STORE
from transcripts import Transcript

FOLDER = Path(__file__).with_name("fixtures")
FILES = {"store": "shop/margent.db", "registry": "registry.db"}

_WORK = [
    ["add", "--term", "staging port", "--value", "5432"],
    ["add", "--term", "staging port", "--value", "5433"],
    ["add", "--kind", "rule", "--path", "*.py", "--term", "money", "--value", "Use cents."],
    ["add", "--kind", "rule", "--command", "git push*", "--term", "pushing", "--value", "Test."],
    ["add", "--term", "tax rate", "--value", "A fifth", "--source", "tax.py:1"],
    ["todo", "Send receipts"],
    ["query", "staging port"],
    ["query", "Who approves a chargeback?"],
    ["rules", "import", "."],
    ["scan", "."],
    ["index-docs", "."],
    ["concepts", "store", "Checkout uses the cart."],
    ["bridges", "add", "levy", "tax.py"],
    ["pulse", "tax"],
    ["test-map", "enable"],
    ["test-map"],
    ["trust", "--yes"],
    ["sync", "remote", "../remote.git"],
    ["sync"],
]
_PROJECT = {
    "tax.py": "RATE = 0.2\n\n\ndef tax(price):\n    return price * RATE\n",
    "cart.py": "from tax import tax\n",
    "README.md": "# Shop\n\nTax is rounded once for each invoice.\n",
    "AGENTS.md": "Write short commit messages.\n",
    ".margent/memory/invoices.md": "Invoices are numbered by year.\n",
}


def path_of(kind, number):
    return FOLDER / f"{kind}-{number:02}.sql.xz"


def migrations(kind):
    return STORE if kind == "store" else REGISTRY


def formats(kind):
    return [step.number for step in migrations(kind)]


def make(machine, programs):
    """Works with these programs, and keeps each store whose format has no fixture yet."""
    shop = machine.repository("shop")
    machine.folder("remote.git").git("init", "-q", "--bare")
    for name, text in _PROJECT.items():
        shop.write(name, text)
    shop.commit()
    talk = Transcript(shop).user("Why is a refund short?").assistant("Tax was rounded twice.")
    for words in [*_WORK, ["index-chat", "--from", talk.write()]]:
        machine.execute([programs / "margent", *words], shop.path)
    session = {"session_id": talk.session, "cwd": str(shop.path), "transcript_path": str(talk.path)}
    write = {"tool_name": "Write", "tool_input": {"file_path": str(shop.path / "tax.py")}}
    push = {"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}}
    for name, fields in [("SessionStart", {}), ("PreToolUse", write), ("PreToolUse", push)]:
        payload = json.dumps({"hook_event_name": name, **session, **fields})
        machine.execute([programs / "margent-hook"], shop.path, payload)
    machine.execute([programs / "margent", "service", "stop"])
    made = []
    for kind, file in FILES.items():
        with contextlib.closing(apsw.Connection(str(machine.data / file))) as db:
            if not (path := path_of(kind, db.pragma("user_version"))).exists():
                path.write_bytes(lzma.compress(_dump(db, machine.root).encode()))
                made.append(path)
    return made


def empty(kind):
    db = apsw.Connection(":memory:")
    for step in migrations(kind):
        db.execute(step.sql).fetchall()
    return contextlib.closing(db)


def restore(kind, number, data):
    (path := data / FILES[kind]).parent.mkdir(exist_ok=True)
    with contextlib.closing(apsw.Connection(str(path))) as db:
        db.pragma("synchronous", 0)
        db.execute(lzma.decompress(path_of(kind, number).read_bytes()).decode()).fetchall()
    return path


def _dump(db, root):
    """The scratch folder gets a neutral name of the same length, since blobs hold it too."""
    shell = apsw.shell.Shell(db=db, stdout=(output := io.StringIO()))
    shell.process_command(".dump")
    lines = output.getvalue().splitlines(keepends=True)
    sql = "".join(line for line in lines if not line.startswith("--"))  # they name the machine
    real, neutral = str(root), "/scratch".ljust(len(str(root)), "_")
    in_hex = (path.encode().hex().upper() for path in (real, neutral))
    return sql.replace(real, neutral).replace(*in_hex)
