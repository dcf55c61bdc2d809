"""The verbs and records of what is learnt from conversations."""

from margent_daemon.runtime.area import Area, Handlers
from margent_daemon.sources.experience import instruction_index, pitfalls, suggestions
from margent_daemon.store.schema import BY_PROJECT, Table, kept, rebuilt


def _handlers() -> Handlers:
    from margent_daemon.sources.experience import pitfall_verbs
    from margent_protocol.operations.chat_ingest import IndexChat
    from margent_protocol.operations.pitfalls import Pitfalls, PitfallsDismiss
    from margent_protocol.operations.suggestions import (
        Suggestions,
        SuggestionsAccept,
        SuggestionsDismiss,
    )

    return {
        IndexChat: suggestions.index_chat,
        Suggestions: suggestions.list_,
        SuggestionsAccept: suggestions.accept,
        SuggestionsDismiss: suggestions.dismiss,
        Pitfalls: pitfall_verbs.list_,
        PitfallsDismiss: pitfall_verbs.dismiss,
    }


AREA = Area(
    handlers=_handlers,
    tables=[
        Table("suggestions_ended", project=BY_PROJECT),
        *kept("suggestion_notices"),
        *rebuilt(*instruction_index.TABLES),
    ],
    portables=[suggestions.ENDED],
    records=[
        pitfalls.DISMISSALS,
    ],
)
