"""Components, typed members and routes, as they are answered after a real scan."""

VUE = {
    "package.json": '{"dependencies": {"nuxt": "3"}}',
    "utils/price.ts": "export function cents(n) {}\nexport function useTax() {}",
    "components/user/Card.vue": "<template><b/></template>",
    "parts/LineItem.vue": "<template><i/></template>",
    "pages/cart/[id].vue": """<template>
  <line-item v-for="(cents, i) in lines" :key="cents" @click="a(); b() // so" />
  <LineItem #row="{ cents }" :a="cents(1)">{{ cents }}</LineItem>
  <p title="cents">{{ a<b && cents(2) }}<!-- {{ cents }} --><br></p>
  <p v-pre>{{ cents }}</p>
  <UserCard :cents v-focus />
</template>
<script setup lang="ts">
import { cents } from '~/utils/price'
import LineItem from '../../parts/LineItem'
const vFocus = useTax(), tint = ''
</script>
<style>p { color: v-bind(tint) }</style>""",
    "parts/Old.vue": """<script>
import { cents } from '../utils/price'
import Item from './LineItem.vue'
export default {
  components: { OldItem: Item },
  data: () => ({ count: 0 }),
  computed: { cents() { return this.count } },
  methods: { save() {} },
  mounted() { this.save() },
}
</script>
<template><old-item @click="save">{{ cents }}</old-item></template>""",
    "parts/Menu.vue": """<script setup lang="ts">
interface Entry { label: string }
defineProps<{ entries: Entry[] }>()
</script>
<template><a :title="entry.label"
  v-for="(entry, i) in entries">{{ entry.label }}</a></template>""",
    "server/api/users/[id].get.ts": "export default defineEventHandler(() => useTax())",
}
ASTRO = {
    "astro.config.mjs": "",
    "src/price.ts": "export function cents(n) {}",
    "src/Card.astro": "<slot />",
    "src/pages/feed.xml.ts": "export function GET() {}",
    "src/pages/shop/index.astro": """---
import Card from '../../Card.astro'
import { cents } from '../../price'
---
<p title="{cents}">It's <br> cents <!-- {cents} --></p>
{lines.map((cents) => <Card a={cents}>it's<img src="a"></Card><hr>)}
{a < b && /["}]/.test(c) ? <Card client:load {cents} /> : '}'}
<a href=`/${cents(1)}`>x</a>
<style>p { cents: 1 }</style>
<script>
  import { cents as c } from '../../price'
  c(2)
</script>""",
}
TYPED = {
    "books.ts": """export type Book = { title: string } & { open(): void }
export class Books {
  constructor(size = 1) {}
  list(): Book[] { return [] }
  async first(): Promise<Book | null> {}
}
export class Other { list() {} }""",
    "shelf.ts": """import { Books, Other } from './books'
export class Shelf extends Books {
  #a = new Books()
  b = inject(Books)
  constructor(private readonly c: Books, private other: Other) { super() }
  async show() {
    this.#a.list()
    this.b.list().forEach((book) => book.open())
    for (const { title } of this.c.list()) {}
    this.other.list();
    (await this.first())?.open()
  }
}""",
    "cart.js": """export function useCart() {
  function add() {}
  return { add, clear() {} }
}
export const store = create((set) => ({ actions: { reset: () => set() } }))
export function Members() { this.enrol = function () {} }
Members.prototype.leave = function () { this.enrol() }""",
    "page.js": """import { useCart, Members } from './cart'
const { add } = useCart()
useCart().clear()
new Members().leave()""",
    "books.controller.ts": """@Controller({ path: ['books', 'v2/books'] })
export class BooksController {
  @Get() all() {}
  @UseGuards(A)
  // Two addresses.
  @Post([':id', Paths.copy]) save() {}
}""",
}


def scan(folder, files):
    for name, text in files.items():
        folder.write(name, text)
    folder.text("scan")

    def uses(name, certain=True):
        found = folder.json("code", "uses", name)["uses"]
        return {
            f"{use['file'].rpartition('/')[2]}:{use['line']}"
            for use in found
            if use["certain"] == certain and use["kind"] != "import"
        }

    return uses, {(r["method"], r["path"]) for r in folder.json("code", "routes")["routes"]}


def test_vue(lab):
    uses, routes = scan(lab, VUE)
    assert uses("utils/price.ts::cents") == {"[id].vue:3", "[id].vue:4", "[id].vue:6"}
    assert uses("LineItem") == {"[id].vue:2", "[id].vue:3", "Old.vue:5", "Old.vue:12"}
    assert uses("Card") == uses("vFocus") == {"[id].vue:6"}
    assert uses("tint") == {"[id].vue:13"}
    assert uses("Old.save") == {"Old.vue:9", "Old.vue:12"}
    assert uses("Entry.label") == {"Menu.vue:5", "Menu.vue:6"}
    assert uses("count") == {"Old.vue:7"}
    assert uses("useTax", certain=False) == {"[id].vue:11", "[id].get.ts:1"}
    assert routes == {("GET", "/cart/[id]"), ("GET", "/api/users/[id]")}


def test_astro(lab):
    uses, routes = scan(lab, ASTRO)
    assert uses("cents") == {"index.astro:7", "index.astro:8", "index.astro:12"}
    assert uses("Card") == {"index.astro:6", "index.astro:7"}
    assert routes == {("GET", "/shop"), ("GET", "/feed.xml")}


def test_members_through_fields_results_and_literals(lab):
    uses, routes = scan(lab, TYPED)
    assert uses("Books.list") == {"shelf.ts:7", "shelf.ts:8", "shelf.ts:9"}
    assert uses("Book.open") == {"shelf.ts:8", "shelf.ts:11"}
    assert uses("Book.title") == {"shelf.ts:9"}
    assert uses("Books.constructor") == {"shelf.ts:3", "shelf.ts:5"}
    assert uses("useCart.add") == {"cart.js:3", "page.js:2"}
    assert uses("clear") == {"page.js:3"}
    assert uses("enrol") == {"cart.js:7"}
    assert uses("leave") == {"page.js:4"}
    assert "cart.js:5" in lab.text("code", "find", "reset")
    ends = {"": "GET", "/:id": "POST", "/<Paths.copy>": "POST"}
    assert routes == {(ends[end], at + end) for at in ("/books", "/v2/books") for end in ends}
