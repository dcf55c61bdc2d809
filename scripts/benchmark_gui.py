"""How soon each view of the web page is usable with many memories, beside a page without data."""

import functools
import random
import shutil
import statistics

from playwright.sync_api import Page, sync_playwright

from scratch import Scratch, arguments, report, scratch, seconds

FLOOR = "nowhere"  # the shell alone
VIEWS = [
    FLOOR,
    "search?q=function+object",
    "memories",
    "memories?q=function",
    "review",
    "pitfalls",
    "todos",
    "conversations",
    "graphs",
    "documents",
    "settings",
    "commands",
    "overview",  # last, since its `doctor` runs on
]
# Since the navigation began, once there is a heading and nothing is loading.
USABLE = """() => document.querySelector("main h1")
    && !document.querySelector("[aria-busy=true]") && performance.now()"""


def fill(machine: Scratch, count: int) -> None:
    machine.add_facts(count, random.Random(0))
    asking = functools.partial(machine.run, "margent", "query", "function object")
    report("the first question, which waits for vectors", seconds(asking), "s")


def seconds_to_use(page: Page, address: str) -> float:
    page.goto("about:blank")
    page.goto(address, wait_until="commit")
    elapsed = page.wait_for_function(USABLE, timeout=120_000).json_value()
    assert not page.locator("main [role=alert]").all_inner_texts()
    return elapsed / 1_000


def measure(machine: Scratch, rounds: int) -> None:
    serving = machine.start("margent", "gui", "--no-open", "--port", "0")
    with serving as server, sync_playwright() as playwright:
        try:
            url = server.stdout.readline().decode().strip()
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            seconds_to_use(page, f"{url}#/{FLOOR}")
            for view in VIEWS:
                address = f"{url.partition('?')[0]}#/{view}"
                times = [seconds_to_use(page, address) for _ in range(rounds)]
                report(f"{view} (first {times[0]:.2f})", statistics.median(times), "s", 1)
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with scratch(options.bin) as machine:
        fill(machine, options.memories)
        measure(machine, options.rounds)
