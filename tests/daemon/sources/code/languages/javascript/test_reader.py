import pytest

from margent_daemon.sources.code.facts import FREE, HERE, UNKNOWN, Facts
from margent_daemon.sources.code.languages import javascript, prisma, svelte, typescript


def parse(text: str, suffix: str = ".ts") -> Facts:
    languages = (each.LANGUAGE for each in (javascript, typescript, svelte, prisma))
    facts = next(each for each in languages if suffix in each.suffixes).parse(text, suffix)
    assert not facts.has_errors
    return facts


def used(facts: Facts) -> dict[str, list[int]]:
    """Lines by `module:name.member`, or by a definition's name."""
    found: dict[str, set[int]] = {}
    for use in facts.uses:
        if use.kind not in ("import", "export") and use.name.root not in (FREE, UNKNOWN):
            name = ".".join(use.name.path)
            if use.name.root != HERE:
                imported = facts.imports[use.name.root]
                name = f"{imported.module}:{'.'.join(filter(None, [imported.name, name]))}"
            found.setdefault(name, set()).update(use.lines)
    return {name: sorted(lines) for name, lines in found.items()}


@pytest.mark.parametrize(
    ("code", "is_use"),
    [
        ("function f(a) { a() }", False),
        ("function f({ k: [a] }) { a() }", False),
        ("function f({ k = a }) {}", True),
        ("function f() { a(); { var a } }", False),
        ("function f() { a(); function a() {} }", False),
        ("function f() { { let a } a() }", True),
        ("for (const a of []) a()", False),
        ("try {} catch (a) { a }", False),
        ("function f<a>(x: a) {}", False),
        ("function f(a: a) {}", True),
        ("function f<a>() { a() }", True),
        ("type T = X extends [infer a] ? a : 0", False),
        ("type T = X extends [infer a] ? 0 : a", True),
        ("type T = { [a in X]: a }", False),
        ("type T = [a: string]", False),
        ("x = { a: 1 }.a", False),
        ("x = { a }", True),
    ],
)
def test_scopes(code: str, is_use: bool) -> None:
    assert ("m:a" in used(parse(f"import {{ a }} from 'm'\n{code}"))) == is_use


def test_members_of_known_classes() -> None:
    facts = parse("""import { Base, Cart } from "m"
class Order extends Base {
  save(cart: Cart) {
    [1].map(() => this.total())
    super.save()
    cart.empty()
    function other() { this.lost() }
  }
}""")
    assert used(facts) == {
        "m:Base": [2],
        "m:Cart": [3],
        "Order.total": [4],
        "m:Base.save": [5],
        "m:Cart.empty": [6],
    }


def test_a_long_type_after_a_cast_and_a_name_over_two_lines() -> None:
    facts = parse("import * as z from 'm'\nf(x) as z.core.Type\nz\n.load()")
    assert used(facts)["m:core.Type"] == [2]
    assert [(use.lines, use.is_root_implied) for use in facts.uses if use.lines[0] > 2] == [
        ([3], False),
        ([4], True),
    ]


def test_overloads_are_one_definition() -> None:
    (found,) = parse("function f(a: 1): 1\nfunction f(a) {\n}").definitions
    assert (found.line, found.last_line, found.signature) == (1, 3, "function f(a: 1): 1")


def test_syntax_that_the_grammar_lacks() -> None:
    facts = parse("""export type * from "m"
export interface Box<in out A, /* loose */ out B = never> {
  <T>(a: T): Box<T>
  /** Again. */
  <T>(a: T, b: T): T
}
export type last = `\\`a\\``""")
    assert [(each.name, each.line) for each in facts.definitions] == [("Box", 2), ("last", 7)]
    assert facts.reexported == [0]


def test_commonjs() -> None:
    code = """const { a: b } = require("m"), n = require("n")
function own() { b(); n.c() }
module.exports = { own, inline() {}, ...require("o") }
exports.late = () => import("p")"""
    facts = parse(code, ".cjs")
    assert used(facts) == {"m:a": [2], "n:c": [2]}
    assert {key: name.path for key, name in facts.exports.items()} == {
        "own": ("own",),
        "inline": ("inline",),
        "late": ("late",),
    }
    assert [facts.imports[index].module for index in facts.reexported] == ["o"]
    assert {each.module for each in facts.imports} == {"m", "n", "o", "p"}


def test_older_ways_to_export_and_load() -> None:
    code = """var app = exports = module.exports = {}
app.use = function () { this.stack() }
exports.load = () => import("m").then(({ a }) => a())
exports.load()"""
    facts = parse(code, ".js")
    assert facts.exports["default"].path == ("app",)
    assert [used(facts)[name] for name in ("app.stack", "m:a", "load")] == [[2], [3], [4]]


def test_svelte_markup() -> None:
    code = """<script lang="ts">
  import { Row, item, items, tip, store } from "m"
</script>
{#each items as item, i (item.id)}
  <Row {item} use:tip title="{$store}" />
{:else}
  {item}
{/each}
{#if items}{@const tip = 1}{tip}{:else if store}x{/if}
{#await items then item}{item}{:catch tip}{tip}{/await}
{#snippet cell(item)}{item}{/snippet}"""
    assert used(parse(code, ".svelte")) == {
        "m:items": [4, 9, 10],
        "m:Row": [5],
        "m:tip": [5],
        "m:store": [5, 9],
        "m:item": [7],
    }


def test_express_routes() -> None:
    code = """const site = express(), users = express.Router()
users.route("/:id").get(show).delete(auth, remove)
site.use("/users", users)
site.post("/login", (req, res) => {})
site.get("view engine"); axios.get("/remote", options)"""
    assert [(r.method, r.path, r.line, r.handler) for r in parse(code, ".js").routes] == [
        ("GET", "/users/:id", 2, "show"),
        ("DELETE", "/users/:id", 2, "remove"),
        ("POST", "/login", 4, None),
    ]


@pytest.mark.parametrize(
    ("file", "routes"),
    [
        ("src/app/(shop)/cart/[id]/route.ts", [("POST", "/cart/[id]")]),
        ("app/page.tsx", [("GET", "/")]),
        ("pages/api/users/index.ts", [("ANY", "/api/users")]),
        ("pages/blog/[...slug].tsx", [("GET", "/blog/[...slug]")]),
        ("src/routes/cart/+server.ts", [("POST", "/cart")]),
        ("src/routes/+page.svelte", [("GET", "/")]),
        ("pages/_app.tsx", []),
        ("src/pages/Home.tsx", []),
    ],
)
def test_routes_by_place(file: str, routes: list[tuple[str, str]]) -> None:
    facts = parse("export function POST() {}\nexport default function Page() {}")
    assert [(r.method, r.path) for r in typescript.LANGUAGE.placed(file, facts)[0]] == routes


@pytest.mark.parametrize(
    "code",
    [
        "const u = pgTable('users', { id: serial(), name: text('full_name').notNull() })",
        "@Entity('users') export class U { @PrimaryColumn() id; @Column({name: 'full_name'}) n }",
        "sequelize.define('U', { id: INT, n: { field: 'full_name' } }, { tableName: 'users' })",
        "U.init({ id: INT, full_name: TEXT }, { sequelize, tableName: 'users' })",
        "exports.up = k => k.schema.createTable('users', t => { t.increments(); "
        "t.text('full_name').unique() }); exports.down = k => k.schema.dropTable('users')",
        'model U {\n id Int @id\n n String @map("full_name")\n boss U?\n @@map("users")\n}',
    ],
)
def test_tables(code: str) -> None:
    (table,) = parse(code, ".prisma" if code.startswith("model") else ".ts").tables
    assert (table.name, table.columns) == ("users", ("id", "full_name"))
