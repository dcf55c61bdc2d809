"""Why a definition that nothing names may still be run."""

from margent_daemon.sources.code.facts import Facts, Name
from margent_daemon.sources.code.graph.resolution import Resolution, module_of
from margent_daemon.sources.code.graph.symbols import Symbol


def implicit_use(symbol: Symbol, resolution: Resolution) -> str | None:
    """A sentence on what may call a definition without naming it, if anything may."""
    definition = resolution.definition(symbol)
    if definition is None:
        return None
    if definition.caller:
        return f"{definition.caller} may call it without naming it."
    if overridden := resolution.overridden(symbol):
        return f"It overrides {overridden[0].name}, so it runs in place of that."
    owner = symbol._replace(name=definition.name.rpartition(".")[0])
    for ancestor in resolution.ancestry(owner) if owner.name else ():
        module, found = module_of(ancestor), resolution.definition(ancestor)
        for base in found.bases if found else ():
            if not resolution.meaning(module, base):
                name = _written(module.codebase.facts(module.file), base)
                return f"Its class extends {name}, which is not in the scanned code and may use it."
    return None


def _written(facts: Facts, name: Name) -> str:
    imported = facts.imports[name.root] if name.root >= 0 else None
    return ".".join([imported.name or imported.module, *name.path] if imported else name.path)
