def test_a_router_takes_the_prefixes_that_other_files_give_it(lab):
    lab.write("app/users.py", "router = APIRouter(prefix='/users')\n@router.get('')\ndef f(): 0")
    lab.write(
        "app/api.py", "from . import users\nv1 = APIRouter()\nv1.include_router(users.router)"
    )
    lab.write("app/main.py", "from .api import v1\napp.include_router(v1, prefix='/v1')")
    lab.write("site/blog.py", "bp = Blueprint('b', 0, url_prefix='/x')\n@bp.post('/a')\ndef f(): 0")
    factory = "def make():\n from .blog import bp\n app.register_blueprint(bp, url_prefix='/blog')"
    lab.write("site/__init__.py", factory)
    lab.text("scan")
    assert [r["path"] for r in lab.json("code", "routes")["routes"]] == ["/blog/a", "/v1/users"]


def test_a_function_reexported_over_its_own_module_is_still_found(lab):
    lab.write("pkg/__init__.py", "from .render import render\n")
    lab.write("pkg/render.py", "def render(): pass\n")
    lab.write("main.py", "from pkg import render\nrender()\n")
    lab.text("scan")
    uses = lab.json("code", "uses", "render")["uses"]
    assert [use["line"] for use in uses if use["file"] == "main.py" and use["certain"]] == [1, 2]
