"""Java, Kotlin and C#. `//> a` marks each certain use of `a`, and `//> a?` each possible one."""

import re
from collections import defaultdict

import pytest

from margent_daemon.sources.code.parser import facts_in

FILES = {
    "j/Book.java": """package j;
import lombok.*;
@Data @Builder public class Book {
  private String isbn; private boolean isSold; @With private Shelf shelf;
  @Getter(AccessLevel.NONE) private int hidden; @Singular private java.util.List<String> tags;
  String show() { return getIsbn(); } //> Book.isbn
}
""",
    "j/Shelf.java": """package j;
public class Shelf {
  private int size;
  public Shelf(int size) {}
  public int getSize() { return size; } //> Shelf.size
  public void setSize(int to) {}
  public enum Side { LEFT }
  public record Spot(Shelf on) {}
}
""",
    "j/Clerk.java": """package j;
import k.*;
import k.CartKt;
import k.Money;
class Clerk extends Shelf {
  Clerk() { super(1); } //> Shelf.Shelf
  void work(Book b, Cart c, Shelf.Spot spot, Shelf.Side side) { //> Shelf.Side
    Side inherited; //> Shelf.Side
    b.setIsbn(""); //> Book.isbn
    b.isSold(); //> Book.isSold
    b.getHidden();
    b.withShelf(null) //> Book.shelf
      .getShelf().getSize(); //> Book.shelf Shelf.getSize
    Book.builder().tag("") //> Book.tags
      .isbn("").build() //> Book.isbn
      .setSold(true); //> Book.isSold
    java.util.List.of(b).forEach(x -> x.getIsbn()); //> Book.isbn?
    java.util.List<Book> all; all.stream().map(x -> x.getIsbn()); //> Book.isbn
    all.get(0).getIsbn(); //> Book.isbn
    spot.on().setSize(1); //> Shelf.Spot.on Shelf.setSize
    switch (side) { case LEFT: } //> Shelf.Side.LEFT
    new Thread() { public void run() { getSize(); } }; //> Shelf.getSize
    CartKt.load().setTotal(1); //> load Cart.total
    CartKt.getLimit(); //> limit
    Cart.Companion.empty().getTotal(); //> Cart.empty Cart.total
    Till.INSTANCE.ring(); //> Till.ring
    Money.cents(); //> cents
  }
}
""",
    "k/Cart.kt": """package k
class Cart(var total: Int) { companion object { fun empty() = Cart(0) } }
object Till { fun ring() {} }
val limit = 3
fun load(): Cart = Cart(total = 1) //> Cart.total
fun Cart.twice() = total * 2 //> Cart.total
fun String.shout() = this
private fun secret() {}
fun reveal() = secret() //> secret
""",
    "k/Cash.kt": """@file:JvmName("Money")
package k
fun cents(name: String) = name.shout() //> shout
fun other() = secret() //> secret?
""",
    "app/Main.kts": """import j.Book
import j.Shelf
import k.load as fetch
import k.*
fun run(book: Book, any: Any) {
  book.isbn //> Book.isbn
  val shelf = Shelf(1) //> Shelf.Shelf
  println("${shelf.size} $limit") //> Shelf.getSize limit
  shelf.size = 2 //> Shelf.getSize Shelf.setSize
  fetch()?.twice() //> load twice
  Cart.empty().apply { total = 2 } //> Cart.empty Cart.total
  if (any is Cart) any.total //> Cart.total
  unknown().twice() //> twice?
  val limit = 1
  println(limit)
}
""",
    "Shop.cs": """namespace Shop;
public class Basket { public Basket(int n) {} public Line First { get; } Task<Line> Get() {} }
public class Line { public int Price { get; init; } }
public static class Sums { public static int Net(this Line line) => 0; }
enum Color { Red }
class Pen {
  Color Color { get; } //> Color
  object A() => Color.Red; //> Color
  object B() => Color; //> Pen.Color
}
class Big : Basket { //> Basket.Basket?
  Big() : base(1) {} //> Basket.Basket
  async void Work(Basket b, List<Line> lines) {
    Basket made = new(2); //> Basket.Basket
    b?.First?.Net(); //> Basket.First Sums.Net
    var p = (await b.Get()).Price; //> Line.Price
    foreach (var line in lines) line.Net(); //> Sums.Net
    lines.Where(x => true).Select(x => x?.Net()); //> Sums.Net
    Unknown(x => x?.Net()); //> Sums.Net?
    if (p is Line { Price: 1 }) {} //> Line.Price
  }
}
""",
}


def test_uses_are_found_within_and_between_the_languages(lab):
    marked = defaultdict(set, {"Book.hidden": set()})
    for file, text in FILES.items():
        lab.write(file, text)
        for number, line in enumerate(text.splitlines(), 1):
            for symbol in re.findall(r"\S+", line.partition("//>")[2]):
                marked[symbol.rstrip("?")].add((file, number, not symbol.endswith("?")))
    marked["Shelf.Shelf"].add(("j/Clerk.java", 5, False))
    homes = {"Color": "Shop.cs::Color"}
    lab.text("scan")
    for symbol, expected in marked.items():
        uses = [
            use
            for use in lab.json("code", "uses", homes.get(symbol, symbol))["uses"]
            if use["kind"] != "import"
        ]
        assert {(use["file"], use["line"], use["certain"]) for use in uses} == expected, symbol
    imported = lab.json("code", "imports", "app/Main.kts")["files"]
    assert imported == ["j/Book.java", "j/Shelf.java", "k/Cart.kt", "k/Cash.kt"]


ROUTES = {
    "A.java": (
        """@RestController @RequestMapping(A.ROOT + "/v1") class A {
          static final String ROOT = "/api";
          @GetMapping void all() {}
          @PostMapping(value = {"/a", "b/{id}"}, produces = "text/plain") void add() {}
          @RequestMapping(path = "/c", method = {RequestMethod.PUT, PATCH}) void set() {}
          @RequestMapping(Paths.D) void any() {} }
        @Path("r") class R { @GET @Path("{id}") void one() {} }
        @FeignClient("x") interface C { @GetMapping("/no") void no(); }
        interface Retrofit { @GET("/no") void no(); }""",
        "GET /api/v1 A.all, POST /api/v1/a A.add, POST /api/v1/b/{id} A.add, PUT /api/v1/c A.set,"
        " PATCH /api/v1/c A.set, ANY /api/v1/<Paths.D> A.any, GET /r/{id} R.one",
    ),
    "A.kt": (
        """const val V = "v1"
        @RestController @RequestMapping("/$V") class A { @GetMapping("/a", "/b") fun get() = 1
          @RequestMapping(value = ["/c"], method = arrayOf(RequestMethod.PUT)) fun put() {} }""",
        "GET /v1/a A.get, GET /v1/b A.get, PUT /v1/c A.put",
    ),
    "A.cs": (
        """var api = app.MapGroup("/api").RequireAuthorization();
        api.MapGroup("x").MapGet("/{id}", Items.One);
        app.MapMethods("/m", new[] { "PUT", "HEAD" }, () => 1);
        [Route("api/[controller]")] class CartsController : ControllerBase {
          [HttpGet] public void All() {}
          [HttpGet("{id:int}", Name = "one"), HttpDelete("~/gone")] public void One() {}
          [HttpPost] [Route("[action]")] public void PayAsync() {}
          [NonAction] public void No() {} void Hidden() {} }
        class HomeController { [HttpGet] public void ByConvention() {} }""",
        "GET /api/x/{id} Items.One, PUT /m None, HEAD /m None, GET /api/Carts CartsController.All,"
        " GET /api/Carts/{id:int} CartsController.One, DELETE /gone CartsController.One,"
        " POST /api/Carts/Pay CartsController.PayAsync",
    ),
}


@pytest.mark.parametrize("file", ROUTES)
def test_annotations_declare_routes(file):
    text, expected = ROUTES[file]
    routes = facts_in(file, text).routes
    assert ", ".join(f"{one.method} {one.path} {one.handler}" for one in routes) == expected


def test_a_kotlin_entity_is_a_table():
    text = """@Entity @Table(name = "orders")
    class Order(@Id val id: Long, @Column(name = "sum") var total: Int, seed: Int) {
      @Transient var cached = 0 }"""
    facts = facts_in("Order.kt", text)
    assert [(table.name, table.columns) for table in facts.tables] == [("orders", ("id", "sum"))]
    assert facts.definitions[0].signature.startswith("class Order(")


@pytest.mark.parametrize(
    "text",
    [
        "class A { val x = 1 }",
        """class A { val x = "${b.join(", ") { "'${it.c}'" }}" }""",
        "@Retention(SOURCE)\nannotation class A",
        "class A\n// why\n@Inject\ninternal constructor(val b: B)",
        'fun f() = when (dynamic.x) {\n  is B if x.b -> 1\n  else -> $$"a"\n}',
        "context(b: B)\nfun f() {}",
    ],
)
def test_kotlin_that_the_grammar_lacks_keeps_its_lines(text):
    facts = facts_in("A.kt", f"{text}\nfun last() {{}}\n")
    assert not facts.has_errors
    assert facts.definitions[0].name in ("A", "f")
    assert (facts.definitions[-1].name, facts.definitions[-1].line) == (
        "last",
        text.count("\n") + 2,
    )
