"""Finds the file that a specifier means, as TypeScript and Node do."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from pathspec import PathSpec

from margent_daemon.indexing.ignore_lists import is_pattern
from margent_daemon.sources.code.facts import Import
from margent_daemon.sources.code.language import Target, Tree, stem_of
from margent_daemon.sources.code.languages.javascript import manifests, nuxt
from margent_daemon.sources.code.languages.javascript.manifests import joined, mapping, strings
from margent_daemon.sources.code.languages.javascript.tsconfig import Configs

# Code comes before its declarations, since that is what a change would break.
_IMPLIED = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".json", ".vue")
_SOURCES = {
    ".js": (".ts", ".tsx", ".js", ".jsx", ".d.ts"),
    ".jsx": (".tsx", ".ts", ".jsx", ".d.ts"),
    ".mjs": (".mts", ".mjs", ".d.mts"),
    ".cjs": (".cts", ".cjs", ".d.cts"),
}
_BUILT_SUFFIXES = (".d.ts", ".d.mts", ".d.cts", ".js", ".mjs", ".cjs")
_BUILD_FOLDERS = {"dist", "build", "lib", "out", "esm", "esm5", "es", "cjs", "dts", "types"}
_ENTRY_FIELDS = ("source", "svelte", "module", "main", "types", "typings")
_SOURCE_ALIASES = ("@", "~", "@@", "~~")  # which bundlers set, outside any tsconfig
_WILDCARD_IN_A_NAME = re.compile(r"[\w-]\*|\*[\w-]")


class ScriptResolver:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._manifests = {
            posixpath.dirname(file): manifests.read(tree, file)
            for file in tree.named("package.json")
        }
        self._members = self._workspace_members()
        self._configs = Configs(tree, self._members.get)
        self._governing = cache(self._configs.governing)
        self._components = cache(lambda package: nuxt.components(tree, package))
        self._located = cache(self._locate)

    def locate(self, importer: str | None, imported: Import) -> Sequence[Target]:
        file = self._located(importer, imported.module.partition("?")[0])
        return [Target(file, imported.name)] if file else []

    def submodule(self, file: str, name: str) -> Sequence[str]:
        return ()

    def siblings(self, file: str) -> Sequence[str]:
        return ()

    def packages(self) -> Iterable[str]:
        return self._members.keys()

    def package_of(self, imported: Import) -> Iterable[str]:
        if imported.module.startswith((".", "/", "#", "$", "node:")):
            return ()
        return [manifests.split_package(imported.module)[0]]

    def _workspace_members(self) -> dict[str, str]:
        """Maps the workspace's packages to folders. Other nested ones are fixtures."""
        workspaces = {}
        for folder in {"", *self._manifests}:
            listed = self._manifests.get(folder, {}).get("workspaces")
            pnpm = manifests.read(self._tree, joined(folder, "pnpm-workspace.yaml"))
            globs = strings(mapping(listed).get("packages", listed)) + strings(pnpm.get("packages"))
            patterns = filter(is_pattern, map(_manifest_glob, globs))
            workspaces[folder] = PathSpec.from_lines("gitignore", patterns)
        members: dict[str, str] = {}
        for folder in sorted(self._manifests, key=len):
            outer = [above for above in manifests.folders_above(folder) if above in workspaces]
            file = joined(folder, "package.json")
            if not any(above in self._manifests for above in outer) or any(
                workspaces[above].match_file(file[len(above) :].lstrip("/")) for above in outer
            ):
                for name in strings(self._manifests[folder].get("name")):
                    members.setdefault(name, folder)
        return members

    def _locate(self, importer: str | None, specifier: str) -> str | None:
        name, subpath = manifests.split_package(specifier)
        if importer is None:
            return self._exported(self._members.get(name), subpath)
        if name in (".", ".."):
            path = joined(posixpath.dirname(importer), specifier)
            is_folder = specifier.rpartition("/")[2] in ("", ".", "..")
            return self._folder(path) if is_folder else self._module(path)
        config = self._governing(importer)
        if config and (file := _first(map(self._module, config.candidates(specifier)))):
            return file
        own = next((up for up in manifests.folders_above(importer) if up in self._manifests), "")
        manifest = self._manifests.get(own, {})
        if name == "$lib":
            return self._module(joined(own, f"src/lib/{subpath}"))
        alias, _, rest = specifier.partition("/")
        if alias in _SOURCE_ALIASES:
            roots = nuxt.source_folders(self._tree, own, alias) or [joined(own, "src")]
            return _first(self._module(joined(root, rest)) for root in roots)
        if alias == nuxt.COMPONENTS and rest:
            is_recursive = nuxt.pascal_case(stem_of(importer)) == rest
            return self._components(own).get(rest) or (importer if is_recursive else None)
        if specifier.startswith("#"):
            return self._target(own, manifests.targets(mapping(manifest.get("imports")), specifier))
        if name == manifest.get("name"):
            return self._exported(own, subpath)
        for group in ("dependencies", "devDependencies"):
            for version in strings(mapping(manifest.get(group)).get(name)):
                if version.startswith(("file:", "link:")):
                    return self._exported(joined(own, version[len("file:") :]), subpath)
        return self._exported(self._members.get(name), subpath)

    def _exported(self, folder: str | None, subpath: str) -> str | None:
        if folder is None:
            return None
        exports = self._manifests.get(folder, {}).get("exports")
        if exports is None:
            return self._module(joined(folder, subpath)) or self._target(folder, [subpath])
        if not any(key.startswith(".") for key in mapping(exports)):
            exports = {".": exports}
        return self._target(folder, manifests.targets(exports, subpath))

    def _target(self, folder: str, paths: Sequence[str]) -> str | None:
        """Returns the first target that exists, or else the source that would build it."""
        files = [joined(folder, path) for path in paths]
        sources = (source for file in files for source in self._sources_of(folder, file))
        return _first(map(self._file_or_index, files)) or _first(map(self._file_or_index, sources))

    def _sources_of(self, package: str, built: str) -> Iterator[str]:
        stem = built.removesuffix(next(filter(built.endswith, _BUILT_SUFFIXES), ""))
        for config in self._configs.in_folder(package):
            for output in config.places("outDir") + config.places("declarationDir"):
                if stem.startswith(f"{output}/"):
                    for root in config.places("rootDir") + config.places("include"):
                        yield joined(root.partition("*")[0], stem[len(output) + 1 :])
        steps = stem[len(package) :].lstrip("/").split("/")
        yield joined(package, "/".join(["src", *steps]))
        while steps and steps[0] in _BUILD_FOLDERS:
            steps = steps[1:]
            for root in ("src", "src/lib", "source", "."):
                yield joined(package, "/".join([root, *steps]))

    def _module(self, path: str) -> str | None:
        return self._file(path) or self._folder(path)

    def _folder(self, path: str) -> str | None:
        manifest = self._manifests.get(path, {})
        entries = [entry for field in _ENTRY_FIELDS for entry in strings(manifest.get(field))]
        return self._target(path, entries) or self._file(joined(path, "index"))

    def _file_or_index(self, path: str) -> str | None:
        return self._file(path) or self._file(joined(path, "index"))

    def _file(self, path: str) -> str | None:
        stem, suffix = posixpath.splitext(path)
        written = [stem + source for source in _SOURCES.get(suffix, (suffix,))]
        return next(filter(self._tree.has, written + [path + each for each in _IMPLIED]), None)


def clues(file: str, tree: Tree, manifest_names: Iterable[str]) -> Sequence[str] | None:
    """Returns what a specifier of a file spells, unless a folder or manifest stands in."""
    stem = stem_of(file)
    if stem in ("index", "nuxt") or tree.files_in(joined(posixpath.dirname(file), stem)):
        return None
    for name in (name for pattern in manifest_names for name in tree.named(pattern)):
        manifest = manifests.read(tree, name)
        routing = [manifest.get(field) for field in ("exports", "imports", *_ENTRY_FIELDS)]
        routing.append(mapping(manifest.get("compilerOptions")).get("paths"))
        if any(stem in to or _WILDCARD_IN_A_NAME.search(to) for to in manifests.leaves(routing)):
            return None
    return [stem, nuxt.COMPONENTS] if file.endswith(".vue") else [stem]


def _manifest_glob(glob: str) -> str:
    negation = "!" if glob.startswith("!") else ""
    return f"{negation}/{joined(glob.removeprefix('!'), 'package.json')}"


def _first(files: Iterable[str | None]) -> str | None:
    return next(filter(None, files), None)
