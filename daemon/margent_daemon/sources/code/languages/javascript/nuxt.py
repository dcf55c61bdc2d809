"""What Nuxt, and the Vite plugin that imitates it, let a component use without an import."""

import re

from margent_daemon.sources.code.language import Tree, stem_of
from margent_daemon.sources.code.languages.javascript.manifests import has_framework, joined

COMPONENTS = "#components"  # `<Row>`, if nothing binds it, is an import of `#components/Row`

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+")


def pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split("[-_]", name))


def source_folders(tree: Tree, package: str, alias: str = "~") -> list[str]:
    """The folders that `~` or `~~` may stand for. None, unless the package is a Nuxt app."""
    if not has_framework(tree, package, "nuxt"):
        return []
    return [joined(package, folder) for folder in (("app", ".", "src") if len(alias) < 2 else ".")]


def components(tree: Tree, package: str) -> dict[str, str]:
    """The files of a package's `components` folder, by the tags that mean them."""
    nuxt = source_folders(tree, package)
    if not nuxt and not has_framework(tree, package, "unplugin-vue-components"):
        return {}
    found: dict[str, str] = {}
    for source in nuxt or [joined(package, "src")]:
        root = joined(source, "components") + "/"
        for file in (file for file in tree.named("*.vue") if file.startswith(root)):
            *folders, name = [*file[len(root) :].split("/")[:-1], stem_of(file)]
            if name == "index" and folders:
                name = folders.pop()
            tag = _prefixed(folders, name) if nuxt else pascal_case(name)
            found.setdefault(tag, file)
    return {f"Lazy{tag}": file for tag, file in found.items() if nuxt} | found


def _prefixed(folders: list[str], name: str) -> str:
    """`user/Card` and `user/UserCard` are both `UserCard`."""
    before, own = (_WORD.findall(pascal_case(text)) for text in ("-".join(folders), name))
    repeated = (at for at in range(len(before)) if before[at:] == own[: len(before) - at])
    return "".join(before[: next(repeated, len(before))] + own)
