"""C#'s rule for a property that is named as its type is."""

from itertools import pairwise

from margent_daemon.sources.code.graph.resolution import Meaning, Resolution
from margent_daemon.sources.code.graph.symbols import Symbol, last_part


def with_types_for_namesakes(steps: list[Meaning], resolution: Resolution) -> list[Meaning]:
    """Beside a property `Color Color`, `Color.Red` names the type, since `Red` is static."""

    def is_static(member: Symbol) -> bool:
        return all(
            one.kind == "constant" or not {"static", "const"}.isdisjoint(one.signature.split())
            for one in resolution.namesakes(member)
        )

    def meant(owners: Meaning, members: Meaning) -> Meaning:
        if len(owners) != 1 or len(members) != 1 or resolution.is_type(owners[0]):
            return owners
        word = last_part(owners[0].name or "")
        types = [
            one for one in resolution.ancestry(owners[0])[1:2] if last_part(one.name or "") == word
        ]
        is_through_type = types and not resolution.is_type(members[0]) and is_static(members[0])
        return types if is_through_type else owners

    return [*(meant(*pair) for pair in pairwise(steps)), steps[-1]]
