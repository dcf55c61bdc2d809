"""A restore on a machine that syncs.

Going back alone would not last: the next sync would bring every later revision again. So those
are kept, and what the backup says is put on top of them as one more, which then spreads.
"""

from typing import NamedTuple

from margent_daemon.runtime.call import Call
from margent_daemon.store import merge
from margent_daemon.store.database import Db
from margent_daemon.store.lineage import Lineage, Version
from margent_daemon.store.merge import History
from margent_daemon.store.portable import Arrival
from margent_daemon.store.records import Stamp, State, new_id

WITH_ITS_PROJECT = "purged with its project"  # the one purge that a restore takes back

_RESTORED = "restored"
_UNINDEXED: merge.Kinds = {}  # a backup has no indexes, and they are rebuilt afterwards
_HEADS = "SELECT id, revision FROM records"


class Reasserted(NamedTuple):
    restored: int = 0
    erased: int = 0  # that the backup holds, and that stay erased


def reassert(call: Call, replaced: Db, draft: Db) -> Reasserted:
    """Revises `draft`, a copy of a backup, so that sync keeps it. Erasures stay in force."""
    stamp, heads = call.stamp(), dict(draft.execute(_HEADS))
    restored = erased = 0
    for id_, revision in list(replaced.execute(_HEADS)):
        if heads.get(id_) == revision:
            continue
        (later,) = merge.histories(replaced, "id = ?", (id_,))
        earlier = next(merge.histories(draft, "id = ?", (id_,)), None)
        if not earlier:
            # The remote may have heard of this record, and not yet of its end.
            if later.current().state != State.LIVE:
                merge.merge(draft, [later], _UNINDEXED)
            continue
        lineage, wanted = Lineage([*earlier.revisions, *later.revisions]), earlier.current()
        is_kept = earlier.revisions[-1].id not in lineage.erased
        if is_kept or lineage.current().change == WITH_ITS_PROJECT:
            ending = _back_to(wanted, lineage.current(), stamp)
            later = History(id_, later.type, later.project, [*later.revisions, *ending])
            restored += bool(ending)
        elif wanted.state != State.PURGED and (kind := call.core.schema.kinds.get(later.type)):
            erased += not kind.is_learnt
        merge.merge(draft, [later], _UNINDEXED)
    for portable in call.core.schema.portables:
        for item in portable.read(replaced, {}) if portable.is_erasure else ():
            portable.merge(draft, item, Arrival(stamp))
    return Reasserted(restored, erased)


def _back_to(wanted: Version, now: Version, stamp: Stamp) -> list[Version]:
    if (wanted.state, wanted.body) == (now.state, now.body):
        return []
    return [now, Version(new_id(), [now.id], *stamp, _RESTORED, wanted.state, wanted.body)]
