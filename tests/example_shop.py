"""The project in which the manual's examples run."""

from transcripts import Transcript

FILES = {
    "README.md": "# Shop\n\nAmounts are in `pay/money.py`. See [refunds](docs/refunds.md).\n",
    "AGENTS.md": "Run `pytest -q` before you commit.\n",
    ".cursor/rules/orders.mdc": "---\nglobs: shop/**\n---\nNever delete an order: cancel it.\n",
    ".cursor/rules/draft.mdc": "---\ndescription: To be written\n---\n",
    "docker-compose.yml": "services:\n  staging-postgres:\n    ports: ['5433:5432']\n",
    "docs/refunds.md": (
        "# Refunds\n\n## The refund window\n\nA customer may ask for a refund within 30 days.\n\n"
        "## Retries\n\nA failed refund is retried three times, an hour apart.\n"
    ),
    "docs/late-payers.md": "# Late payers\n\nSend a reminder after 7 days, and call after 14.\n",
    "pay/money.py": "def to_cents(amount):\n    return round(amount * 100)\n",
    "pay/refund.py": (
        "from pay.money import to_cents\n\nREFUND_WINDOW = 30\n\n\n"
        "def refund(amount):\n    return -to_cents(amount)\n"
    ),
    "shop/order.py": (
        "from pay.refund import refund\n\n\nclass Order:\n    def save(self):\n        pass\n\n"
        "    def cancel(self):\n        refund(self.total)\n        self.save()\n"
    ),
    "shop/members.py": (
        "from shop.order import Order\n\n\ndef join():\n    Order().save()\n\n\n"
        "def keep(thing):\n    thing.save()\n"
    ),
    "templates/order.html": '<form method="post" action="{{ order.cancel }}"></form>\n',
    "tests/test_refund.py": (
        "from pay.refund import refund\n\n\ndef test_refund():\n    assert refund(1) == -100\n"
    ),
}


def open_shop(machine):
    """A repository with code, documents, rule files and two of Claude Code's transcripts."""
    shop = machine.repository("shop")
    for name, text in FILES.items():
        shop.write(name, text)
    shop.commit()
    logins = Transcript(shop).user("Should we use JWTs or server sessions?")
    logins.assistant("JWTs cannot be revoked, so we decided to use server sessions in Redis.")
    logins.write()
    refunds = Transcript(shop, start="2026-03-09T16:20:00", gitBranch="refunds")
    refunds.user("Add partial refunds").tool("Edit", file_path=str(shop.path / "pay/refund.py"))
    refunds.assistant("Done. The refund window applies to partial refunds too.").write()
    return shop
