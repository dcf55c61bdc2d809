"""Each sample marks the lines that use a symbol with `//> symbol`; no other line may be certain."""

import re
from collections import defaultdict

import pytest

GO = {
    "go.mod": "module example.com/shop/v2\n",
    "store/order.go": """package store
type Base struct{}
func (b Base) Touch() {}
type Order struct { Base; Total int }
func Load() *Order { return &Order{Total: 1} } //> Order Order.Total
""",
    "store/save.go": """package store
func (o *Order) Save() { //> Order
    o.Touch() //> Base.Touch
    Load() //> Load
}
""",
    "main.go": """package main
import db "example.com/shop/v2/store"
type Server struct { order *db.Order } //> Order
func (s *Server) run(other Thing) {
    s.order.Save() //> Order.Save
    made := &db.Order{} //> Order
    made.Save() //> Order.Save
    other.Save()
    db := db.Load() //> Load
    db.Load()
}
""",
}

RUST = {
    "Cargo.toml": '[workspace]\nmembers = ["core", "app"]\n',
    "core/Cargo.toml": '[package]\nname = "shop-core"\nversion.workspace = true\n',
    "core/src/lib.rs": "mod store;\npub use store::order::{load as fetch, Order};\n",
    "core/src/store/mod.rs": "pub mod order;\nmod saving;\n",
    "core/src/store/order.rs": """pub struct Order { pub total: u8 }
pub enum State { Paid, Open }
pub fn load() -> u8 { 1 }
mod tests {
    use super::*;
    fn check() { assert_eq!(load(), 1); } //> load
    fn again() { super::load(); } //> load
}
""",
    "core/src/store/saving.rs": """use super::order::{self, Order, State::*};
impl Order { //> Order
    pub fn save(&self) {
        self.total; //> Order.total
        let load = crate::store::order::load(); //> load
        match load { Paid => order::load(), Open => 0 }; //> load State.Paid
        load();
    }
}
""",
    "app/Cargo.toml": '[package]\nname = "app"\n[dependencies]\nshop = { package = "shop-core" }\n',
    "app/src/main.rs": """use shop::Order;
fn run(order: &Order, other: Thing) { //> Order
    order.save(); //> Order.save
    other.save();
    shop::fetch(); //> load
    Order { //> Order
        total: 1 }; //> Order.total
}
""",
}

JAVA = {
    "src/shop/Base.java": "package shop;\npublic class Base { void touch() {} }\n",
    "src/shop/Order.java": """package shop;
public class Order extends Base { //> Base
    public static int load() { return 1; }
    public void save(int load) {
        touch(); //> Base.touch
        super.touch(); //> Base.touch
        load(); //> Order.load
        int copy = load;
    }
}
""",
    "src/app/Main.java": """package app;
import shop.*;
import static shop.Order.*;
class Main {
    private Order order; //> Order
    void run(Thing other) {
        order.save(load()); //> Order.save Order.load
        var made = new shop.Order(); //> Order
        made.touch(); //> Base.touch
        other.save(1);
    }
}
""",
    "src/other/Order.java": "package other;\nclass Order { Order next; }\n",
}

CSHARP = {
    "Shop/Shop.csproj": "<Project/>",
    "Shop/Order.cs": """namespace Shop.Store;
public partial class Order {
    public static int Load() => 1;
}
""",
    "Shop/Order.Saving.cs": """namespace Shop { namespace Store {
public partial class Order {
    public void Save() { Load(); } //> Order.Load
} }}
""",
    "Shop/Base.cs": "namespace Shop.Store;\npublic class Base { protected void Touch() {} }\n",
    "App/App.csproj": "<Project/>",
    "App/Usings.cs": "global using Shop.Store;\n",
    "App/Main.cs": """using Bill = Shop.Store.Order;
namespace App;
class Main : Base { //> Base
    Order Order { get; set; }
    void Run(Thing other) {
        this.Order.Save(); //> Order.Save Main.Order
        base.Touch(); //> Base.Touch
        Touch(); //> Base.Touch
        Bill.Load(); //> Order.Load
        Shop.Store.Order.Load(); //> Order.Load
        other.Save();
        new Main {
            Order = null }; //> Main.Order
    }
}
""",
}


def scan(lab, files):
    for name, text in files.items():
        lab.write(name, text)
    lab.text("scan")


@pytest.mark.parametrize(
    ("files", "homes"),
    [
        (GO, {}),
        (RUST, {}),
        (JAVA, {"Order": "src/shop/Order.java::Order"}),
        (CSHARP, {}),
    ],
    ids=["go", "rust", "java", "csharp"],
)
def test_the_certain_uses_are_those_that_the_compiler_would_find(lab, files, homes):
    scan(lab, files)
    marked = defaultdict(set)
    for file, text in files.items():
        for number, line in enumerate(text.splitlines(), 1):
            for symbol in re.findall(r"[\w.]+", line.partition("//>")[2]):
                marked[symbol].add((file, number))
    found = {
        symbol: {
            (use["file"], use["line"])
            for use in lab.json("code", "uses", homes.get(symbol, symbol))["uses"]
            if use["certain"] and use["kind"] != "import"
        }
        for symbol in marked
    }
    assert found == marked
