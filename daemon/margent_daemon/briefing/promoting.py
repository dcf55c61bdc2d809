"""`decisions promote`: a sentence from a conversation becomes a memory, because someone asked."""

from margent_daemon.call import Call, Reply
from margent_daemon.chat import quotes
from margent_daemon.clock import day_of
from margent_daemon.memory import adding
from margent_protocol.operations.chat import Promote
from margent_protocol.operations.memory import Add, Added


def promote(op: Promote, call: Call) -> Reply[Added]:
    quote = quotes.decision(call, op.id)
    source = f"conversation {quote.session} on {day_of(quote.at)}"
    return adding.add(Add(op.term or quote.text, quote.text, "decision", source=source), call)
