"""How the agent is told to reach Margent while `mcp disable` has taken its tools away."""

from margent_daemon.hook_events.ledger import Entry, Ledger
from margent_daemon.hook_events.payload import Event, Response
from margent_daemon.runtime.call import Call
from margent_protocol import mcp_switch

_KEY = "instructions"
_USE_THE_COMMAND = (
    "Margent is this project's long-term memory. Use it through the shell. Before you guess or ask"
    ' about a convention, a past decision or a set-up detail: `margent query "QUESTION"`. Starting'
    ' on a topic: `margent pulse "TOPIC"`. For what a later session would need and cannot read from'
    ' the code, never secrets or progress: `margent add --kind KIND --term "..." --value "..."'
    ' --cue "WHEN IT MATTERS"`. `margent help` lists the rest.'
)


def give(call: Call, _: Event, ledger: Ledger, response: Response) -> None:
    if _tools_are_off(call) and not ledger.has_shown(_KEY):
        ledger.record([Entry(_KEY, _USE_THE_COMMAND, "the MCP tools are off", call.instance)])
        response.context.append(_USE_THE_COMMAND)


def way_to_add(call: Call) -> str:
    return "the command `margent add`" if _tools_are_off(call) else "Margent's `add` tool"


def _tools_are_off(call: Call) -> bool:
    return mcp_switch.is_off(str(call.core.data))
