"""What `impact` finds in text: the places that name a value, and mentions."""

import json

FILES = {
    "shop/status.py": (
        'import enum\n\nclass Status(enum.Enum):\n    PAID = "paid"\n    SENT_BACK = "refunded"\n'
    ),
    "shop/bill.py": "from shop.status import Status\n\ndef undo():\n    return Status.SENT_BACK\n",
    "shop/views.py": "PAGE = 'shop/cart.html'\nHOOK = 'shop.bill.undo'\nURL = '/api/carts'\n",
    "web/status.ts": "export type Status = 'paid' | 'refunded'\nconst sentBack = c.retryLimit\n",
    "schema.sql": "CHECK (status IN ('paid', 'refunded'))\n",
    "config.json": '{\n"retry_limit": 3\n}\n',
    "db.yml": "password: 'retry_limit'\n",
    "templates/shop/cart.html": "<p>\n",
    "README.md": "Nobody was refunded.\nSee shop/bill.py.\n",
    "tool-cache.json": json.dumps({f"k{n}": "shop/bill.py" for n in range(50)}, indent=1),
}


def test_a_constant_a_key_and_a_string_are_found_wherever_they_are_named(machine):
    shop = machine.repository("shop")
    for file, text in FILES.items():
        shop.write(file, text)
    shop.text("scan")

    def found(target, field="places"):
        return [f"{one['file']}:{one['line']}" for one in shop.json("impact", target)[field]]

    named = found("Status.SENT_BACK")
    assert named[0] == "shop/status.py:5"
    assert {*named[1:]} == {"shop/bill.py:4", "schema.sql:1", "web/status.ts:1", "web/status.ts:2"}
    assert {*found("refunded")} == {*named, "README.md:1"}
    assert shop.text("impact", "SENT_BACK").splitlines()[1] == "Named on 5 lines in 4 files:"
    assert found("retry_limit") == ["config.json:2", "web/status.ts:2"]
    assert found("/api/carts") == ["shop/views.py:3"]
    assert "no file" in shop.error("impact", "api/none")

    assert found("templates/shop/cart.html", "mentions") == ["shop/views.py:1"]
    assert "may be in use" in shop.text("code", "dependents", "undo")
    assert shop.text("impact", "shop/bill.py").splitlines()[-3:] == [
        "  shop/views.py:2 HOOK = 'shop.bill.undo'",
        "  README.md:2 See shop/bill.py.",
        "  generated or data: tool-cache.json:2 (+49)",
    ]
