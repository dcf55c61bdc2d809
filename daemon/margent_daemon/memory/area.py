from margent_daemon.area import Area, Tables
from margent_daemon.call import Call
from margent_daemon.memory import (
    adding,
    answers,
    authoring,
    browsing,
    gaps,
    index,
    listing,
    matching,
    notes,
    overlaps,
    purge,
    rebuilding,
    revisions,
    usage,
    verifying,
)
from margent_daemon.store.migrations import Migration
from margent_protocol.operations import hooks as hook_ops
from margent_protocol.operations import memory as ops
from margent_protocol.operations import notes as note_ops
from margent_protocol.operations import reviewing
from margent_protocol.operations import search as search_ops


def _count(call: Call) -> dict[str, int]:
    kinds = browsing.count_by_kind(call)
    return {
        "memories": kinds.total(),
        **{f"{kind}s": count for kind, count in sorted(kinds.items())},
        "todos": len(notes.stored(call, notes.TODOS)),
        "findings": len(notes.stored(call, notes.FINDINGS)),
        "gaps": len(gaps.open_gaps(call)),
    }


AREA = Area(
    handlers={
        ops.Add: adding.add,
        ops.Lesson: adding.lesson,
        ops.Prefer: adding.prefer,
        reviewing.Verify: verifying.verify,
        reviewing.Confirm: verifying.confirm,
        ops.Edit: authoring.edit,
        ops.Forget: authoring.forget,
        ops.Unforget: authoring.unforget,
        ops.Purge: purge.purge,
        hook_ops.Mute: authoring.mute,
        hook_ops.Unmute: authoring.mute,
        search_ops.Query: answers.query,
        ops.List: listing.list_,
        ops.Glob: matching.glob,
        ops.Show: browsing.show,
        ops.History: revisions.history,
        ops.Undo: revisions.undo,
        search_ops.Gaps: gaps.list_,
        search_ops.GapsDismiss: gaps.dismiss,
        note_ops.Todo: notes.todo,
        note_ops.TodoDone: notes.done,
        note_ops.Todos: notes.todos,
        note_ops.Finding: notes.finding,
        note_ops.FindingDone: notes.done,
        note_ops.Findings: notes.findings,
    },
    tables=Tables(
        kept=["gaps", "usage"],
        rebuilt=[
            "memories",
            "memory_text",
            "memory_stems",
            "memory_paths",
            "memory_commands",
            "memory_secrets",
            "memories_distinct",
            "memory_vectors",
            "memory_vectors_model",
        ],
    ),
    migrations=[
        Migration(2, index.SCHEMA + gaps.SCHEMA + overlaps.SCHEMA),
        Migration(10, index.COMMANDS_SCHEMA),
        Migration(13, index.SECRETS_SCHEMA, index.mask_secrets),
    ],
    registry_migrations=[Migration(3, usage.SCHEMA)],
    records=[index.MEMORIES, notes.TODOS, notes.FINDINGS],
    count=_count,
    indexes=[rebuilding.INDEX],
    portables=[gaps.GAPS],
    copy_project=gaps.copy_project,
    erase_project=gaps.erase_project,
)
