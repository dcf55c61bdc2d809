"""The verbs that show or pause what hooks say."""

from margent_daemon.hook_events import gates
from margent_daemon.runtime.area import Area, Handlers, after
from margent_daemon.store.schema import Table


def _handlers() -> Handlers:
    from margent_daemon.hook_events import prompts, timeline, why
    from margent_daemon.sources.memory.rule_files.refresh import refresh
    from margent_protocol.operations import hooks as ops
    from margent_protocol.operations.browse import ChatTurns

    return {
        ops.Hint: after(refresh, prompts.hint),
        ops.Why: after(refresh, why.explain),
        ChatTurns: after(refresh, timeline.turns),
        ops.GatesOff: gates.off,
        ops.GatesOn: gates.on,
        ops.GatesStatus: gates.status,
    }


AREA = Area(
    handlers=_handlers,
    tables=[
        Table("sessions", instance="instance"),
        Table("injections", instance="instance"),
        Table("pauses", instance=gates.move_instance),
    ],
)
