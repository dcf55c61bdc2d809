import fnmatch
import posixpath

import pytest

from margent_daemon.sources.code.facts import Import
from margent_daemon.sources.code.languages.javascript import LANGUAGE

MANIFESTS = {
    "package.json": '{"name": "root", "workspaces": ["packages/*"]}',
    "pnpm-workspace.yaml": "packages:\n  - apps/*\n",
    "tsconfig.base.json": '{/* shared */ "compilerOptions": {"paths": {"~/*": ["shared/*"],},}}',
    "apps/web/package.json": '{"name": "web", "imports": {"#db/*": "./src/db/*.js"}}',
    "apps/web/tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}',
    "apps/web/tsconfig.app.json": '{"extends": "../../tsconfig.base", "include": ["src"]}',
    "packages/ui/package.json": """{"name": "@shop/ui", "exports": {
        ".": {"import": "./gone.js", "@shop/source": "./code/main.ts"},
        "./*": {"types": "./dist/dts/*.d.ts"}, "./private": null}}""",
    "packages/old/package.json": '{"name": "old", "main": "lib/entry"}',
    "packages/old/tsconfig.json": '{"compilerOptions": {"baseUrl": "lib"}}',
    "packages/old/fixture/package.json": '{"name": "react"}',
    "packages/broken/package.json": '{"name": ',
}
SOURCES = [
    "shared/money.ts",
    "apps/web/src/db/users.ts",
    "apps/web/src/db/users.test.ts",
    "apps/web/src/lib/index.ts",
    "apps/web/src/lib/Row.svelte",
    "packages/ui/code/main.ts",
    "packages/ui/src/Button.tsx",
    "packages/ui/src/private.ts",
    "packages/ui/test/users.test.ts",
    "packages/old/lib/entry.js",
    "packages/old/fixture/index.js",
]
PAGE = "apps/web/src/page.ts"


class Listed:
    has = staticmethod(SOURCES.__contains__)
    manifest = staticmethod(MANIFESTS.get)

    def named(self, name: str) -> list[str]:
        return [f for f in [*MANIFESTS, *SOURCES] if fnmatch.fnmatch(posixpath.basename(f), name)]


@pytest.mark.parametrize(
    ("importer", "specifier", "file"),
    [
        (PAGE, "./db/users.js", "apps/web/src/db/users.ts"),
        (PAGE, "./lib", "apps/web/src/lib/index.ts"),
        (PAGE, "$lib/Row.svelte", "apps/web/src/lib/Row.svelte"),
        (PAGE, "~/money", "shared/money.ts"),
        (PAGE, "#db/users", "apps/web/src/db/users.ts"),
        (PAGE, "@shop/ui", "packages/ui/code/main.ts"),
        (PAGE, "@shop/ui/Button", "packages/ui/src/Button.tsx"),
        (PAGE, "@shop/ui/private", None),
        (PAGE, "old", "packages/old/lib/entry.js"),
        (PAGE, "react", None),
        ("packages/old/a.js", "entry", "packages/old/lib/entry.js"),
        ("packages/ui/src/a.ts", "@shop/ui", "packages/ui/code/main.ts"),
        (None, "@shop/ui/Button", "packages/ui/src/Button.tsx"),
    ],
)
def test_specifiers(importer: str | None, specifier: str, file: str | None) -> None:
    targets = LANGUAGE.resolver(Listed()).locate(importer, Import(specifier, None, 1))
    assert [target.file for target in targets] == ([file] if file else [])


def test_a_source_is_paired_with_its_nearest_test() -> None:
    paired = LANGUAGE.tests_for("apps/web/src/db/users.ts", Listed())
    assert paired == ["apps/web/src/db/users.test.ts"]
