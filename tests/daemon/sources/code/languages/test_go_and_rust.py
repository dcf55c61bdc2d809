"""`//> symbol` marks each certain use of a symbol, and `//? symbol` each possible one."""

import re
from collections import defaultdict

import pytest

GO = {
    "go.mod": "module example.com/shop/v2\n",
    "shop.go": "package shop\nfunc Open() {}\nfunc secret() {}\n",
    "gen.go": "//go:build ignore\npackage main\nfunc Generate() {}\n",
    "export_test.go": "package shop\nvar Secret = secret //> secret\n",
    "shop_test.go": """package shop_test
import "example.com/shop/v2"
func TestIt() { shop.Secret() } //> Secret
""",
    "api/v1/s.go": "package apiv1\nfunc Serve() {}\n",
    "api/api.go": "package api\nfunc Mount() {}\n",
    "go-cart/cart.go": """package basket
type Line struct{ Price int }
type Cart struct { Lines []Line; ByName map[string]*Line }
type Gift struct{ *Cart }
func Load() (*Cart, Line, error) { return nil, Line{}, nil }
func (c *Cart) Save() {}
type Saver interface { Save() }
""",
    "cmd/main.go": """package main
import (
    "example.com/shop/v2"
    "example.com/shop/v2/api"
    "example.com/shop/v2/api/v1"
    "example.com/shop/v2/go-cart"
)
func run(saver basket.Saver, gift basket.Gift, thing any) {
    shop.Open() //> Open
    api.Mount() //> Mount
    apiv1.Serve() //> Serve
    cart, line, err := basket.Load() //> Load
    cart.Save() //> Cart.Save
    err.Save() //? Cart.Save Saver.Save
    saver.Save() //> Saver.Save //? Cart.Save
    gift.Cart.Save() //> Cart.Save
    _ = line.Price //> Line.Price
    _ = cart.
        ByName["a"]. //> Cart.ByName
        Price //> Line.Price
    for _, each := range cart.Lines { _ = each.Price } //> Line.Price
    _ = []basket.Line{{Price: 1}} //> Line.Price
    switch one := thing.(type) {
    case *basket.Cart: one.Save() //> Cart.Save
    case basket.Saver: one.Save() //> Saver.Save //? Cart.Save
    }
}
""",
}

RUST = {
    "Cargo.toml": '[package]\nname = "shop"\n',
    "src/lib.rs": "#[macro_use] mod macros;\nmod config;\nmod cart;\nmod saving;\nmod dates;\n",
    "tests/shop.rs": "",
    "tests/dates.rs": "use shop::dates;\nfn f() { dates::serialize() } //> serialize\n",
    "src/macros.rs": """macro_rules! stamp { () => { $crate::dates::today() } } //> today
""",
    "src/dates.rs": "pub fn serialize() {}\npub fn deserialize() {}\npub fn today() {}\n",
    "src/config.rs": r"""use super::*;
const NAME: &str = "shop";
const WIDTH: usize = 8;
fn port() -> u16 { 1 }
fn is_zero() {}
fn parse_port() {}
#[error("no {NAME}")] //> NAME
struct Config {
    #[serde(default = "port", skip_serializing_if = "is_zero")] //> port is_zero
    #[cfg_attr(feature = "port", serde(with = "crate::dates"))] //> serialize deserialize
    #[serde(rename = "port", deserialize_with = "Config::read")] //> Config.read
    #[arg(value_parser = parse_port, default_value = "port")] //> parse_port
    number: u16,
}
impl Config { fn read() {} }
fn show(x: u8) {
    println!("{NAME:?} {x:>WIDTH$}"); //> NAME WIDTH
    assert!(ok(format!("{NAME}"))); //> NAME
    log::info!(target: "a", "first
        {NAME}"); //> NAME
    println!("{{NAME}} {}", "{NAME}");
    println!("{NAME}", NAME = 1);
    assert_eq!(x, "{NAME}");
    stamp!(); //> stamp
    dates::today(); //> today
}
""",
    "src/cart.rs": """pub struct Line { pub price: u8 }
pub struct Lines(pub Vec<Line>);
pub struct Cart { pub lines: Lines, pub last: Option<Box<Line>> }
pub enum Event { Line(Line), Closed { cart: Cart } }
pub fn load() -> Result<Cart, Error> { todo!() }
pub fn split() -> Option<(u8, Cart)> { None }
pub struct Item<T>(T);
pub struct Shelf;
impl Index<u8> for Shelf { type Output = Line; }
impl Index<Key> for Shelf { type Output = Offer; }
fn first(shelf: Shelf, key: Key) { shelf[key].price; } //? Line.price
pub struct Held(Cart);
impl std::ops::Deref for Held { type Target = Cart; }
pub trait Saver { fn save(&self); }
""",
    "src/saving.rs": """use crate::cart::*;
impl Saver for Cart { fn save(&self) {} }
fn run<S: Send + Saver>(saver: S, event: Event) {
    saver.save(); //> Saver.save //? Cart.save
    let cart = load()?;
    cart.save(); //> Cart.save
    for line in &cart.lines.0 { line.price; } //> Line.price
    if let Some(line) = cart.last.as_ref() { assert!(line.price > 0); } //> Line.price
    cart.lines.0.iter().map(|line| line.price); //> Line.price
    match event {
        Event::Line(line) => line.price, //> Event.Line Line.price
        Event::Closed { cart } => cart.save(), //> Cart.save
    }
}
fn all() -> crate::cart::Item<impl Iterator<Item = u8>> {} //> Item
fn none() -> impl Iterator<Item = u8> {}
fn other(event: Event, held: Held) {
    use Event::*;
    let Line(line) = event; //> Event.Line
    line.price; //> Line.price
    let (_, cart) = split().unwrap();
    cart.save(); //> Cart.save
    held.save(); //> Cart.save
}
""",
}


@pytest.mark.parametrize("files", [GO, RUST], ids=["go", "rust"])
def test_each_use_is_found_and_only_a_sure_one_is_certain(lab, files):
    marked = defaultdict(set)
    for file, text in files.items():
        lab.write(file, text)
        for number, line in enumerate(text.splitlines(), 1):
            for mark, symbols in re.findall(r"//([>?])([\w. ]+)", line):
                for symbol in symbols.split():
                    marked[symbol].add((file, number, mark == ">"))
    lab.text("scan")
    found = {
        symbol: {
            (use["file"], use["line"], use["certain"])
            for use in lab.json("code", "uses", symbol)["uses"]
        }
        for symbol in marked
    }
    assert found == marked


def test_a_generator_beside_a_go_package_is_not_imported_with_it(lab):
    for file, text in GO.items():
        lab.write(file, text)
    lab.text("scan")
    imported = lab.json("code", "imports", "cmd/main.go")["files"]
    assert imported == ["api/api.go", "api/v1/s.go", "go-cart/cart.go", "shop.go"]
