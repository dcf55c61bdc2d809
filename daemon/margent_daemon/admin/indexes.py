"""Every index that `doctor` checks, and that `repair` and `restore` rebuild."""

from margent_daemon.admin import redaction_pass
from margent_daemon.indexing.rebuild import FAILURES, Index, of_records
from margent_daemon.reports.bridges.records import BRIDGES
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code import rebuild as code
from margent_daemon.sources.concepts.bodies import CONCEPTS, LINKS
from margent_daemon.sources.conversations import rebuild as conversations
from margent_daemon.sources.docs import rebuild as docs
from margent_daemon.sources.experience import suggestions
from margent_daemon.sources.memory import rebuild as memory

INDEXES = (
    memory.INDEX,
    conversations.INDEX,
    code.INDEX,
    docs.INDEX,
    of_records("concepts", {"concepts": CONCEPTS, "concept_links": LINKS}, "concept_words"),
    # A restored backup may be from before the upgrade. Its wait for the pass is no fault.
    Index("conversations' redaction", lambda _: True, redaction_pass.run),
    suggestions.INDEX,
    of_records("bridges", {"bridges": BRIDGES}),
)


def rebuild_all(call: Call, instance: str) -> list[str]:
    """Rebuilds an instance's indexes, and returns the cause of each failure."""
    failures = []
    for index in INDEXES:
        try:
            with call.transaction():
                index.rebuild(call, instance)
        except FAILURES as error:
            failures.append(f"{index.name}: {error}")
            call.commit()
    return failures
