"""docutils builds all fifteen of its parser's states for every list, and uses two or three.

Building each on first use saves about a quarter of its time, and changes no result.
"""

from typing import Any

from docutils.parsers.rst import states


class _OnDemand(dict[str, Any]):
    def __init__(self, machine: Any, classes: Any) -> None:
        self._machine = machine
        self._classes = {one.__name__: one for one in classes}

    def __missing__(self, name: str) -> Any:
        state = self[name] = self._classes[name](self._machine)
        if hasattr(self._machine, "memo"):  # otherwise `run` is still to come, and does this
            state.runtime_init()
        return state


class _Machine(states.NestedStateMachine):
    def add_states(self, state_classes: Any) -> None:
        self.states = _OnDemand(self, state_classes)


def build_on_demand() -> None:
    states.RSTState.nested_sm = _Machine
