"""JavaScript, and what TypeScript and the component languages share with it."""

from collections.abc import Sequence

from margent_daemon.sources.code.facts import Facts
from margent_daemon.sources.code.language import Language, Resolver, Tree
from margent_daemon.sources.code.languages.javascript import conventions


def _parse(text: str, _suffix: str) -> Facts:
    from margent_daemon.sources.code.languages.javascript.reader import javascript

    return javascript(text)


def _resolver(tree: Tree) -> Resolver:
    from margent_daemon.sources.code.languages.javascript.resolver import ScriptResolver

    return ScriptResolver(tree)


def _clues(file: str, tree: Tree) -> Sequence[str] | None:
    from margent_daemon.sources.code.languages.javascript.resolver import clues

    return clues(file, tree, LANGUAGE.manifests)


LANGUAGE = Language(
    name="javascript",
    family="javascript",
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    manifests=(
        "package.json",
        "pnpm-workspace.yaml",
        "*tsconfig*.json",
        "jsconfig*.json",
        "base.json",  # what a workspace's shared configuration is usually called
    ),
    parse=_parse,
    resolver=_resolver,
    is_test=conventions.is_test,
    tests_for=conventions.tests_for,
    placed=conventions.placed,
    is_served=conventions.is_served,
    clues=_clues,
)
