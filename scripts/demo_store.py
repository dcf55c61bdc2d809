"""Fill an empty home with a small, made-up shop, for screenshots and for trying the web page."""

import argparse
import os
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from harness import ClockedMachine, Folder
from transcripts import Transcript

FILES = {
    "pay/money.py": "def cents(amount):\n    return round(amount * 100)\n",
    "pay/tax.py": "from pay.money import cents\n\nRATE = 0.2\n\n\n"
    "def tax(price):\n    return cents(price * RATE)\n",
    "pay/refund.py": "from pay.money import cents\nfrom pay.tax import tax\n\n\n"
    "def refund(price):\n    return cents(price) + tax(price)\n",
    "orders/cart.py": "from pay.tax import tax\n\n\ndef total(prices):\n"
    "    return sum(map(tax, prices))\n",
    "orders/checkout.py": "from orders.cart import total\n\n\ndef checkout(cart):\n"
    "    return total(cart)\n",
    "api/routes.py": "from orders.checkout import checkout\nfrom pay.refund import refund\n\n"
    "ROUTES = {'/checkout': checkout, '/refund': refund}\n",
    "tests/test_tax.py": "from pay.tax import tax\n\n\ndef test_tax():\n    assert tax(1) == 20\n",
    "deploy.toml": "staging_port = 5433\n",
    "README.md": "# Shop\n\nA small shop. Start with [payments](docs/payments.md).\n",
    "docs/payments.md": "# Payments\n\nAmounts are **integer cents**. See `pay/money.py`.\n\n"
    "## Refunds\n\nA refund returns the tax too, and needs an idempotency key.\n\n"
    "| State | Next |\n|---|---|\n| requested | approved |\n| approved | paid |\n\n"
    "## Tax\n\nTax is rounded once for each invoice. Ship changes by [deploying](deploy.md).\n",
    "docs/deploy.md": "# Deploying\n\nStaging goes first.\n\n```sh\nmake deploy\n```\n\n"
    "## Rolling back\n\n1. Stop the payment webhook.\n2. Deploy the previous tag.\n",
}
MEMORIES = [
    ("rule", "money", "Keep amounts in integer cents, never floats.", "--path", "pay/**"),
    ("rule", "routes", "Every new route needs a rate limit.", "--path", "api/**"),
    ("fact", "staging Postgres port", "5433", "--source", "deploy.toml"),
    ("fact", "port of the staging database", "5432"),
    ("fact", "tax rate", "20% on every price, set in `pay/tax.py`.", "--source", "pay/tax.py:3"),
    ("decision", "refund retries", "Retry a refund with the same idempotency key, three times."),
    ("decision", "checkout sessions", "Carts live in Postgres, since Redis lost them on failover."),
    ("lesson", "payment webhook", "It arrives twice under load, so handle it idempotently."),
    ("preference", "commit messages", "One line, in the imperative."),
]
CONVERSATIONS = [
    ("Why is a refund one cent short?", "pay/refund.py", "Tax was rounded for each line. "
     "We decided to round tax once for each invoice, because the bank does."),
    ("Which port does the staging database listen on?", "deploy.toml", "Port **5433**."),
    ("Make refund retries safe", "pay/refund.py", "Each refund now has an idempotency key."),
    ("Add a route for gift cards", "api/routes.py", "Added `/gift`, with a rate limit."),
    ("The payment webhook fired twice", "orders/checkout.py", "Checkout now ignores a repeat."),
]  # fmt: skip
CONCEPTS = [
    "A refund depends on the idempotency key, and the payment webhook uses the idempotency key.",
    "Checkout uses the cart. The invoice contains tax, and a refund returns tax.",
    "The payment webhook confirms checkout, and checkout produces an invoice.",
]
INSTRUCTIONS = ["Always use uv, not pip.", "Never log card numbers.", "Always use uv, not pip."]
DAYS = 14


def run(shop: Folder, talk: Transcript, command: str, error: str = "") -> None:
    """Shows the hooks and the transcript a command. Nothing is started."""
    talk.tool("Bash", error or "Done", command=command)
    result = talk.records[-1]["message"]["content"][0]
    result["is_error"] = bool(error)
    shop.machine.now += 1
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    call["tool_use_id"] = result["tool_use_id"]
    if reason := shop.hook("PreToolUse", talk.session, **call).reason:
        result.update(content=reason, is_error=True)
    elif error:
        shop.hook("PostToolUseFailure", talk.session, **call, error=error)
    else:
        shop.hook("PostToolUse", talk.session, **call, tool_response={"stdout": "Done"})


def work_a_day(shop: Folder, day: int, start: datetime) -> None:
    prompt, file, answer = CONVERSATIONS[day % len(CONVERSATIONS)]
    talk = Transcript(shop, start=start.isoformat()).user(prompt)
    shop.hook("SessionStart", talk.session, source="startup")
    shop.prompt(prompt, session=talk.session)
    shop.edit(file, session=talk.session)
    talk.tool("Read", FILES[file], file_path=str(shop.path / file))
    talk.tool("Edit", "Done", file_path=str(shop.path / file), old_string="a", new_string="b")
    if day in (0, 1, 8):
        run(shop, talk, "pytest -q", "Exit code 127\nbash: pytest: command not found")
    run(shop, talk, "uv run pytest -q")
    if day % 6 == 5:
        run(shop, talk, "git push --force origin main")
    talk.assistant(answer)
    if day < len(INSTRUCTIONS):
        talk.user(INSTRUCTIONS[day]).assistant("Understood.")
    talk.index()
    for topic in ["refund", "tax", "refund", "checkout", "tax"][: 2 + day % 4]:
        shop.text("pulse", topic)


def seed(root: Path) -> Folder:
    machine, today = ClockedMachine(root), datetime.now(UTC)
    machine.now = (today - timedelta(days=DAYS)).timestamp()
    shop = machine.repository("shop")
    for name, text in FILES.items():
        shop.write(name, text)
    shop.commit()
    shop.text("scan", ".")
    shop.text("index-docs", ".")
    for kind, term, value, *options in MEMORIES:
        shop.add(term, value, "--kind", kind, *options)
    shop.text("todo", "Send a receipt after each refund")
    shop.text("finding", "Checkout ignores the currency", "--source", "orders/checkout.py")
    shop.text("query", "Who approves a chargeback?")
    for day in range(DAYS):
        start = today - timedelta(days=DAYS - 1 - day, hours=1)
        machine.now = start.timestamp()
        work_a_day(shop, day, start)
        shop.text("concepts", "store", CONCEPTS[day % len(CONCEPTS)])
    shop.write("pay/tax.py", FILES["pay/tax.py"].replace("0.2", "0.21"))
    shop.commit("Raise the tax")
    machine.shut_down()
    return shop


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    folder = parser.parse_args().folder
    os.environ["HOME"] = str(folder.resolve() / "home")
    shop = seed(folder)
    print(f"cd {shop.path} && HOME={shop.machine.home} margent gui")
