from textwrap import dedent

import pytest

from margent_daemon.sources.code.facts import FREE, HERE, UNKNOWN, UNNAMED, Name
from margent_daemon.sources.code.languages.python import LANGUAGE


def read(source):
    return LANGUAGE.parse(dedent(source).removeprefix("\n"), ".py")


def lines_using(facts, wanted):
    """`lib.f` for an import, `.f` for a definition here, and `?f` for a match by name."""
    lines = set()
    for use in facts.uses:
        root = {HERE: "", FREE: "free", UNKNOWN: "?"}.get(use.name.root)
        if root is None:
            imported = facts.imports[use.name.root]
            root = ".".join(filter(None, [imported.module, imported.name]))
        if (
            ".".join([root, *(s for s in use.name.path if s not in UNNAMED)]) == wanted
            and use.kind != "import"
        ):
            lines.update(use.lines)
    return sorted(lines)


SCOPING = """
from lib import f
def parameter(f): return f()
def later():
    f()
    f = 1
def default(f=f): return f  # yes
[f for f in range(3)]
[0 for f in f]  # yes
lambda f: f
class Shadow:
    f = f  # yes
    g = f
    def method(self): return f()  # yes
def outer():
    f = 1
    def inner():
        nonlocal f
        f()
    def other():
        global f
        f()  # yes
def handler():
    try: pass
    except Exception as f: f()
def walrus(xs):
    [(f := x) for x in xs]
    f()
def matching(x):
    match x:
        case [*f]: f()
def local():
    from elsewhere import f
    f()
def typed(x: "list[f]"): pass  # yes
def literal(x: Literal["f"], y: Annotated[int, "f"]): pass
def generic[f](x: f): pass
call(f=1)
text = f"{f["key"]}"  # yes
"""


def test_a_name_means_what_python_takes_it_to():
    expected = [n for n, line in enumerate(SCOPING.split("\n")) if line.endswith("# yes")]
    facts = read(SCOPING)
    assert (lines_using(facts, "lib.f"), facts.has_errors) == (expected, False)


def test_alternatives_both_count_and_a_redefinition_hides():
    facts = read("""
        try:
            from fast import dumps
        except ImportError:
            from slow import dumps
        dumps()
        from base import Form
        class Form(Form): pass
        Form()
    """)
    assert lines_using(facts, "fast.dumps") == lines_using(facts, "slow.dumps") == [5]
    assert (lines_using(facts, "base.Form"), lines_using(facts, ".Form")) == ([7], [8])


def test_members_are_found_through_receivers_of_known_type():
    facts = read("""
        from db import Repo, Base
        class Order(Base):
            def __init__(self, repo: Repo | None):
                self.repo = repo
            def save(self, other):
                self.repo.put()
                self.check()
                super().save()
                other.put()
                made = Repo()
                made.put()
                made = other
                made.put()
    """)
    assert lines_using(facts, "db.Repo.put") == [11]
    assert lines_using(facts, ".Order.repo.put") == [6]
    assert facts.fields == {"Order.repo": (Name(0),)}
    assert lines_using(facts, "?.put") == [9, 13]
    assert (lines_using(facts, ".Order.check"), lines_using(facts, "db.Base.save")) == ([7], [8])


def test_a_star_import_gets_what_is_listed_or_public():
    assert read("__all__ = ['a']\n__all__ += ['b']\na = b = c = 1").star_names == ["a", "b"]
    assert read("a = _b = 1").star_names == ["a"]


def test_a_syntax_error_costs_only_the_broken_part():
    facts = read("""
        class A[T]:
            def broken(self, x:
                y = call(
            @decorated
            def sound(self,  # a comment
                x: str = ":",
            ) -> T:
                q = = 2
                helper()
        x = (1,
        def helper(): pass
    """)
    assert [(d.name, d.line) for d in facts.definitions] == [
        ("A", 1), ("A.broken", 2), ("A.sound", 5), ("helper", 11),
    ]  # fmt: skip
    assert facts.definitions[2].signature == 'def sound(self, x: str = ":") -> T'
    assert (lines_using(facts, ".helper"), facts.has_errors) == ([9], True)


@pytest.mark.parametrize("saved", [lambda s: "\ufeff" + s, lambda s: s.replace("\n", "\r\n")])
def test_how_a_file_was_saved_does_not_matter(saved):
    assert LANGUAGE.parse(saved(SCOPING), ".py") == LANGUAGE.parse(SCOPING, ".py")


def test_routes_have_their_prefixes():
    facts = read("""
        from django.urls import include, path
        router = APIRouter(prefix="/users")
        @router.get("/{id}")
        def one(): pass
        app.include_router(router, prefix="/v1")
        pages = Blueprint("pages", __name__, url_prefix="/pages")
        @pages.route("/", methods=["POST"])
        def post(): pass
        @mock.patch("a.b")
        def test(): pass
        urlpatterns = [path("a/", include([path("<int:n>/", views.Item.as_view())]))]
    """)
    assert [(r.method, r.path, r.handler) for r in facts.routes] == [
        ("GET", "/v1/users/{id}", "one"),
        ("POST", "/pages/", "post"),
        ("ANY", "/a/<int:n>/", "views.Item"),
    ]


def test_tables_are_named_as_their_libraries_name_them():
    facts = read("""
        from django.db import migrations, models
        import sqlalchemy as sa
        class Stamped(models.Model):
            at = models.DateTimeField()
            class Meta: abstract = True
        class Order(Stamped):
            buyer = models.ForeignKey("User")
        class Migration(migrations.Migration):
            operations = [migrations.AddField("order", "note", models.TextField())]
        class User(Base):
            __tablename__ = "users"
            id: Mapped[int]
            mail = Column("email", String)
        class Hero(SQLModel, table=True):
            name: str
        def upgrade(): op.create_table("tags", sa.Column("label"))
        def downgrade(): op.drop_table("tags")
    """)
    assert [(t.name, t.columns, t.action) for t in LANGUAGE.placed("shop/models.py", facts)[1]] == [
        ("shop_order", ("at", "buyer_id"), "create"),
        ("shop_order", ("note",), "alter"),
        ("users", ("id", "email"), "create"),
        ("hero", ("name",), "create"),
        ("tags", ("label",), "create"),
    ]
