from margent_daemon.area import Area, Index, Tables
from margent_daemon.briefing import (
    erasing,
    gates,
    ledger,
    margins,
    patterns,
    promoting,
    prompts,
    recent,
    redaction_pass,
    reorient,
    review,
    studying,
    tallies,
    why,
)
from margent_daemon.briefing.impact.answer import impact, only_dependents
from margent_daemon.chat import portable
from margent_daemon.store.database import Db
from margent_daemon.store.migrations import Migration
from margent_protocol.operations import chat_upkeep, continuity
from margent_protocol.operations import hooks as ops
from margent_protocol.operations.browsing import ChatTurns
from margent_protocol.operations.chat import Promote
from margent_protocol.operations.impact import CodeDependents, Impact
from margent_protocol.operations.reviewing import Review


def _move_instance(db: Db, old: str, new: str | None) -> None:
    for module in (ledger, gates, tallies):
        module.move_instance(db, old, new)


AREA = Area(
    handlers={
        ops.Hint: prompts.hint,
        ops.Why: why.explain,
        ChatTurns: margins.turns,
        Impact: impact,
        CodeDependents: only_dependents,
        Review: review.review,
        Promote: promoting.promote,
        continuity.Recent: recent.recent,
        continuity.Reorient: reorient.reorient,
        continuity.Patterns: patterns.patterns,
        ops.GatesOff: gates.off,
        ops.GatesOn: gates.on,
        ops.GatesStatus: gates.status,
        chat_upkeep.ChatForget: erasing.forget,
        chat_upkeep.ChatPrune: erasing.prune,
    },
    tables=Tables(kept=["sessions", "injections", "pauses", "hook_tallies"]),
    registry_migrations=[Migration(2, ledger.SCHEMA + gates.SCHEMA + tallies.SCHEMA)],
    portables=[portable.erasures(studying.erase)],
    move_instance=_move_instance,
    sections=[tallies.section],
    checks=[redaction_pass.check],
    # A restored backup may be from before the upgrade. Its wait for the pass is no fault.
    indexes=[Index("conversations' redaction", lambda _: True, redaction_pass.run)],
)
