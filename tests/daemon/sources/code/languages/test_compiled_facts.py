import pytest

from margent_daemon.sources.code import discovery, languages, parser


def facts_of(file, text):
    return discovery.language_of(file).parse(text, discovery.suffix_of(file))


def tables_of(file, text):
    return [(t.action, t.name, *t.columns) for t in facts_of(file, text).tables]


MODELS = {
    "a.go": 'package a\ntype Order struct {\nTotal int `gorm:"column:sum"`\nUserID int\n}\n'
    'func (Order) TableName() string { return "orders" }',
    "a.rs": "diesel::table! { orders (id) { sum -> Int4, user_id -> Nullable<Int4>, } }",
    "A.java": '@Entity @Table(name = "orders") class Order { @Column(name = "sum") int total;'
    " int user_id; @Transient int cached; }",
    "A.cs": '[Table("orders")] class Order { [Column("sum")] int Total { get; set; }'
    " int user_id { get; set; } List<Line> Lines { get; set; } }",
    "a.sql": "CREATE TABLE orders (sum numeric(9, 2), user_id int, PRIMARY KEY (user_id));",
}


@pytest.mark.parametrize("file", MODELS)
def test_a_model_gives_its_table_and_columns(file):
    assert tables_of(file, MODELS[file]) == [("create", "orders", "sum", "user_id")]


def test_sql_is_read_in_several_dialects():
    sql = """
        -- CREATE TABLE commented (a int);
        INSERT INTO log VALUES ('it''s; CREATE TABLE quoted (a int)', 'C:\\');
        create table if not exists public."User" (id int, key text, note text default ',');
        CREATE TABLE `items` (`id` int, KEY `by_id` (`id`)) ENGINE=InnoDB;
        CREATE TABLE [dbo].[Order Lines] ([Id] int)
        GO
        CREATE TEMP TABLE scratch (a int);
        ALTER TABLE ONLY items ADD COLUMN price int, ADD CONSTRAINT c CHECK (price > 0);
        DROP TABLE IF EXISTS old, older CASCADE;
-- +goose Down
        DROP TABLE items;
    """
    assert tables_of("1.sql", sql) == [
        ("create", "User", "id", "key", "note"),
        ("create", "items", "id"),
        ("create", "Order Lines", "Id"),
        ("alter", "items", "price"),
        ("drop", "old"),
        ("drop", "older"),
    ]


FUNCTIONS = {
    "a.go": "package a\nfunc before() {}\nfunc f() { x := %s }\nfunc after() {}\n",
    "a.rs": "fn before() {}\nfn f() { let x = %s; }\nfn after() {}\n",
    "A.java": "class before {}\nclass F { int x = %s; }\nclass after {}\n",
    "A.cs": "class before {}\nclass F { int x = %s; }\nclass after {}\n",
}


@pytest.mark.parametrize("file", FUNCTIONS)
@pytest.mark.parametrize("value", ["1 + * /", "f(" * 2000 + ")" * 2000], ids=["broken", "deep"])
def test_a_broken_or_deep_expression_costs_nothing_around_it(file, value):
    names = {one.name for one in facts_of(file, FUNCTIONS[file] % value).definitions}
    assert {"before", "after"} <= names


def test_a_new_folder_is_found_as_a_language(tmp_path, monkeypatch):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/__init__.py").write_text(
        "from dataclasses import replace\n"
        "from margent_daemon.sources.code.languages import sql\n"
        "LANGUAGE = replace(sql.LANGUAGE, name='toy', suffixes=('.toy',))\n"
    )
    monkeypatch.setattr(languages, "__path__", [*languages.__path__, str(tmp_path)])
    assert "toy" in {language.name for language in discovery.all_languages.__wrapped__()}


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.go", "package a\ntype APIKeyUse struct { gorm.Model }"),
        ("a.py", "class APIKeyUse(db.Model):\n    id = db.Column()"),
        ("a.ts", "@Entity() class APIKeyUse {}"),
    ],
)
def test_an_acronym_is_one_word_of_a_tables_name(file, text):
    assert tables_of(file, text)[0][1].removesuffix("s") == "api_key_use"


def test_only_a_migrations_undoing_is_left_out():
    facts, placed = facts_of("a.sql", MODELS["a.sql"]), discovery.language_of("a.sql").placed
    files = ["1/down.sql", "1.down.sql", "1-down.sql", "1_DOWN.SQL", "1_markdown.sql", "up.sql"]
    assert [file for file in files if placed(file, facts)[1]] == files[-2:]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.js", "app.use('/hook/%s', require('./hook'))"),
        ("a.js", "const byKey = {'%s': () => 1}; module.exports = {'%s': byKey['x']}"),
        ("a.py", "r = APIRouter(prefix='/%s')\n@r.get('/a')\ndef f(): pass"),
        ("a.py", "from django.urls import *\nurlpatterns = [path('%s/', include('b.urls'))]"),
        ("a.py", "app.add_route('/a', guarded('%s'))"),
    ],
)
def test_no_fact_holds_a_secret(file, text):
    secret = "ghp_" + "a1B2" * 9
    [parse] = parser.parse_all([(file, text.replace("%s", secret))])
    assert not parse.has_errors
    assert "REDACTED" in repr(parse)
    assert secret not in repr(parse)
