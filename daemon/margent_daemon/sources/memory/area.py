from margent_daemon.runtime.area import Area, Handlers, after
from margent_daemon.sources.memory import gaps, index, notes
from margent_daemon.store.schema import BY_PROJECT, Table, kept, rebuilt


def _handlers() -> Handlers:
    from margent_daemon.sources.memory import add, browse, edit, glob_preview, revisions
    from margent_daemon.sources.memory.anchors import verify
    from margent_daemon.sources.memory.rule_files import importer
    from margent_daemon.sources.memory.rule_files.refresh import refresh
    from margent_daemon.sources.memory.team import notices, share, trust
    from margent_protocol.operations import hooks as hook_ops
    from margent_protocol.operations import memory as ops
    from margent_protocol.operations import notes as note_ops
    from margent_protocol.operations import review, team
    from margent_protocol.operations import search as search_ops
    from margent_protocol.operations.chat import Promote
    from margent_protocol.operations.rules import RulesImport

    return {
        ops.Add: add.add,
        ops.Lesson: add.lesson,
        ops.Prefer: add.prefer,
        review.Verify: after(refresh, verify.verify),
        review.Confirm: verify.confirm,
        ops.Edit: edit.edit,
        ops.Forget: edit.forget,
        ops.Unforget: edit.unforget,
        hook_ops.Mute: trust.mute,
        hook_ops.Unmute: trust.mute,
        ops.List: after(refresh, notices.with_remarks(browse.list_)),
        ops.Glob: after(refresh, glob_preview.glob),
        ops.Show: after(refresh, browse.show),
        ops.History: after(refresh, revisions.history),
        ops.Undo: revisions.undo,
        search_ops.Gaps: after(refresh, gaps.list_),
        search_ops.GapsDismiss: gaps.dismiss,
        note_ops.Todo: notes.todo,
        note_ops.TodoDone: notes.done,
        note_ops.Todos: after(refresh, notes.todos),
        note_ops.Finding: notes.finding,
        note_ops.FindingDone: notes.done,
        note_ops.Findings: after(refresh, notes.findings),
        Promote: add.promote,
        RulesImport: importer.import_folder,
        team.Share: share.share,
        team.Unshare: share.unshare,
        team.Shared: trust.shared,
        team.Trust: trust.trust,
    }


AREA = Area(
    handlers=_handlers,
    tables=[
        Table("gaps", project=BY_PROJECT),
        Table("gaps_answered", project=BY_PROJECT),
        Table("rules_followed", instance="instance"),
        *kept("usage", "rules_waiting", "sharing_marks"),
        *rebuilt("memories", "memory_text", "memory_stems", "memory_paths", "memory_commands"),
        *rebuilt("memory_secrets", "memories_distinct", "memory_vectors", "memory_vectors_model"),
    ],
    records=[index.MEMORIES, notes.TODOS, notes.FINDINGS],
    portables=[gaps.GAPS],
)
