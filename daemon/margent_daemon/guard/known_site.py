"""Where a tool call happens, with what the registry and the stores know of the place."""

import functools

from margent_daemon.guard.site import Site, Tree
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_daemon.runtime.lookup import by_id
from margent_daemon.sources.code import checkouts
from margent_daemon.sources.memory.index import MEMORIES
from margent_protocol.errors import InputError

_SHORTEST_ID = 6  # a shorter start may mean another memory where the command runs


class KnownSite(Site):
    """A call's site. Use it before the ledger, since it may register a project."""

    def __init__(self, call: Call) -> None:
        super().__init__(call.caller.folder, call.caller.variables, call.core.settings)
        self._call = call

    @functools.cached_property
    def tree(self) -> Tree:
        return _tree(self._call.checkout)

    def path(self, typed: str) -> str:
        return self._call.path(typed)

    def tree_of(self, path: str) -> Tree | None:
        """Finds the checkout that holds a file, given its real path. Raises Ignored."""
        checkout = self._call.checkout_of_file(path)
        return _tree(checkout) if checkout else None

    def dependents(self, path: str) -> int:
        checkout = self._call.checkout_of_file(path)
        if not (checkout and (name := checkout.relative(path))):
            return 0
        view = checkouts.as_stored(self._call, checkout)  # which waits for no scan
        return len(set(view.importers(name)) - {name}) if view else 0

    def is_plain_memory(self, typed_id: str) -> bool:
        try:
            body = by_id(self._call, MEMORIES, typed_id).record.body
        except InputError:
            return False
        is_limit = body.kind == "rule" or body.hold or body.forbid
        return len(typed_id) >= _SHORTEST_ID and not is_limit


def _tree(checkout: Checkout) -> Tree:
    return Tree(checkout.root, checkout.project.id, bool(checkout.common))
