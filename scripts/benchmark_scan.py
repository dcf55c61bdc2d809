"""Scanning: a real package beside codegraph, or generated files in several worktrees."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from scratch import Scratch, arguments, median_ms, percentile, report, scratch, seconds


def real_package(machine: Scratch, package: Path, name: str, codegraph: Path | None) -> None:
    copy = shutil.copytree(package, machine.project / package.name)
    machine.run("margent", "service", "start")
    scan = seconds(lambda: machine.run("margent", "scan"))
    uses = median_ms(lambda: machine.run("margent", "code", "uses", name), 11)
    their_scan = their_uses = None
    if codegraph:
        theirs = shutil.copytree(package, machine.home / "theirs" / package.name).parent
        env = machine.env | {"PATH": os.environ["PATH"], "DO_NOT_TRACK": "1"}
        env["CODEGRAPH_TELEMETRY"] = "0"

        def run(*words: str) -> None:
            quiet = {"stdin": subprocess.DEVNULL, "capture_output": True}
            subprocess.run([codegraph, *words], cwd=theirs, env=env, check=True, **quiet)

        report("codegraph init", their_scan := seconds(lambda: run("init", ".")), "s")
        report("codegraph callers", their_uses := median_ms(lambda: run("callers", name), 3), "ms")
    report("scan", scan, "s", their_scan and their_scan / 4)
    report("code uses", uses, "ms", their_uses and their_uses / 4)
    for change, text in (("a new file", f"import {package.name}\n"), ("an edit", "")):
        (file := copy / "probe.py").write_text(text)

        def wait(file: Path = file, text: str = text) -> None:
            while bool(imports(machine, file)) != bool(text):
                pass

        report(f"{change} shows", seconds(wait), "s", 0.5)

    def hook() -> float:
        return 1_000 * seconds(lambda: machine.hook("UserPromptSubmit", prompt="fix the tests"))

    idle = percentile([hook() for _ in range(60)], 95)
    during = []
    with machine.start("margent", "scan", "--instance", "again") as scanning:
        while scanning.poll() is None:
            during.append(hook())
    report("hook p95, idle", idle, "ms")
    report("hook p95, during a scan", percentile(during, 95), "ms", 1.5 * idle)


def imports(machine: Scratch, file: Path) -> list[str]:
    return json.loads(machine.run("margent", "code", "imports", str(file), "--json"))["files"]


def write_modules(machine: Scratch, count: int) -> None:
    for n in range(count):
        (folder := machine.project / f"p{n // 100}").mkdir(exist_ok=True)
        source = f"from p{n // 200}.m{n // 2} import f{n // 2}\ndef f{n}(x):\n    f{n // 2}(x)\n"
        (folder / f"m{n}.py").write_text(source)


def generated(machine: Scratch, count: int, worktrees: int) -> None:
    def git(*words: object) -> None:
        who = ("-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "gc.auto=0")
        command = ["git", *who, *map(str, words)]
        subprocess.run(command, cwd=machine.project, env=machine.env, check=True)

    write_modules(machine, count)
    git("add", "-A")
    git("commit", "-qm", "Start")
    report(f"scan of {count:,} files", seconds(lambda: machine.run("margent", "scan")), "s")
    for n in range(worktrees):
        git("worktree", "add", "-q", "--detach", tree := machine.home / f"tree{n}")
        took = seconds(lambda tree=tree: machine.run("margent", "scan", str(tree)))
        report(f"worktree {n + 1}", took, "s")
    report("daemon afterwards", machine.daemon_mb(), "MB", 250)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--package", type=Path, help="a Python package's folder, such as django")
    parser.add_argument("--name", default="QuerySet", help="a symbol that it defines")
    parser.add_argument("--codegraph", type=Path, help="the program of @colbymchenry/codegraph")
    parser.add_argument("--files", type=int, default=50_000, help="to generate, with no --package")
    parser.add_argument("--worktrees", type=int, default=5)
    options = parser.parse_args()
    with scratch(options.bin) as machine:
        if options.package:
            real_package(machine, options.package, options.name, options.codegraph)
        else:
            generated(machine, options.files, options.worktrees)
    report("load average", os.getloadavg()[0], "")


if __name__ == "__main__":
    main()
