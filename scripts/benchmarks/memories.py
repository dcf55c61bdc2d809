"""With many memories: how quick `query` is, and how soon each view of the web page is usable."""

import random
import shutil
import statistics

from playwright.sync_api import Page, sync_playwright

from benchmarks.filler import add_vectors
from benchmarks.meters import settle
from benchmarks.run import Figure, Figures, Run, figure, shown
from scratch import Scratch, percentile, scratch, words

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


def seconds_to_use(page: Page, address: str) -> float:
    page.goto("about:blank")
    page.goto(address, wait_until="commit")
    elapsed = page.wait_for_function(USABLE, timeout=120_000).json_value()
    assert not page.locator("main [role=alert]").all_inner_texts()
    return elapsed / 1_000


def slowest_view(machine: Scratch) -> Figure:
    serving, times = machine.start("margent", "gui", "--no-open", "--port", "0"), {}
    with serving as server, sync_playwright() as playwright:
        try:
            url = server.stdout.readline().decode().strip()
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            seconds_to_use(page, f"{url}#/{FLOOR}")
            for view in VIEWS:
                address = f"{url.partition('?')[0]}#/{view}"
                times[view] = statistics.median(seconds_to_use(page, address) for _ in range(3))
        finally:
            server.terminate()
    beside = f"The page with no view: {shown(times.pop(FLOOR), 's')}"
    view = max(times, key=times.get)
    slowest = figure("The web page's slowest view", times[view], "s", beside, 1)
    return slowest._replace(measured=f"{slowest.measured} (`{view}`)")


def query_p95(machine: Scratch, terms: list[str], pick: random.Random) -> Figure:
    texts = [
        *pick.choices(terms, k=100),
        *(f"what is the {words(pick, 4)}" for _ in range(100)),
        *(f"{words(pick, 1)}x {words(pick, 1)}q" for _ in range(100)),
    ]
    times = machine.times_ms({"op": "query", "text": text} for text in texts)
    median = f"Median: {shown(statistics.median(times), 'ms')}"
    return figure("`query`, p95", percentile(times, 95), "ms", median, 30)


def measure(run: Run) -> Figures:
    pick = random.Random(0)
    terms = [f"{words(pick, 3)} {n}" for n in range(run.sized(100_000))]
    with scratch(run.bin) as machine:
        machine.use_model(False)
        machine.import_memories({"term": term, "value": words(pick, 12)} for term in terms)
        add_vectors(machine)
        machine.batch([{"op": "query", "text": "load the model"}])
        settle(machine.daemon())
        yield query_p95(machine, terms, pick)
        yield slowest_view(machine)
