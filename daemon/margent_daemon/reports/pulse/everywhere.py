"""`find`: a person's search of every instance, in which each finding says where it is kept."""

import dataclasses
import os
from collections.abc import Iterator

from margent_daemon.projects import registry
from margent_daemon.projects.registry import Project
from margent_daemon.reports.pulse import gateway_source, sources
from margent_daemon.reports.pulse.gather import gather
from margent_daemon.reports.pulse.source import Item, Topic
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.search import questions
from margent_daemon.search.embeddings import models
from margent_daemon.sources.conversations import ids, outline, recall, selection
from margent_daemon.store.stores import GLOBAL
from margent_daemon.text.layout import gist, one_line
from margent_protocol.operations import browse as ops
from margent_protocol.operations.pulse import LeftOut

_CHATS = "chats"  # searched once, over all the stores
_MOST_FROM_A_SOURCE = 200
_LINE_CHARS = 160

_Ranked = tuple[int, ops.Finding, Item]  # with its place in its own instance's list


def find(op: ops.Find, call: Call) -> Reply[ops.Findings]:
    text, limit = questions.question(op.topic), min(op.limit, _MOST_FROM_A_SOURCE)
    project = None if op.project is None else call.project_named(op.project)
    models.static(call)  # loading them is no source's slowness
    models.encoder(call)
    topic = Topic(text, questions.words(call, text), project.id if project else None)
    result, ranked = ops.Findings([], []), [*_said(call, topic, limit)]
    instances = [project.instance] if project else [call.instance, *call.core.stores.names()]
    for instance in dict.fromkeys(instances):
        with _call_in(call, instance, project).transaction() as there:
            ranked += _kept(there, topic, limit, result.left_out, instance == call.instance)
    by_source: dict[str, dict[tuple[str, str | None, str], _Ranked]] = {
        source.name: {} for source in sources.BUILT_IN
    }
    for each in sorted(ranked, key=lambda each: each[0]):
        _, finding, item = each  # `global` is read with every instance, and so comes many times
        key = finding.instance, finding.project_id, item.note + item.says
        by_source.setdefault(finding.source, {}).setdefault(key, each)
    shown = [each for own in by_source.values() for each in [*own.values()][:limit]]
    result.findings = [finding for _, finding, _ in shown]
    lines = [_line(finding, item) for _, finding, item in shown if item.says] or ["Nothing found."]
    lines += [f"Left out {each.source}: {each.reason}." for each in result.left_out]
    return Reply(result, "\n".join(lines), status=0 if shown else 1)


def _call_in(call: Call, instance: str, project: Project | None) -> Call:
    """Returns a call from one of an instance's folders, whose shared memories it then reads."""
    folder = call.caller.folder
    known = registry.checkouts(call.registry(), "claimed AND instance = ?", instance)
    own = [each for each in known if project is None or each.project.id == project.id]
    if all(each.project.id != call.checkout.project.id for each in own):
        folder = next((each.root for each in own if os.path.isdir(each.root)), folder)
    there = Call(call.core, dataclasses.replace(call.caller, folder=folder, instance=instance))
    there.can_write, there.patience = call.can_write, call.patience
    return there


def _kept(
    call: Call, topic: Topic, limit: int, left_out: list[LeftOut], is_callers: bool
) -> list[_Ranked]:
    """Asks one instance's sources. Other servers are asked once, and know nothing of projects."""
    asked = [source for source in sources.BUILT_IN if source.name != _CHATS]
    if is_callers and topic.project is None:
        asked += gateway_source.available(call, sources.TAKEN)
    topic = dataclasses.replace(topic, words=questions.words(call, topic.text))  # its own aliases
    gathered = gather(call, asked, topic, limit)
    left_out += [LeftOut(x.source, f"{x.reason}, in {call.instance}") for x in gathered.left_out]
    if not any(item.is_sure for items in gathered.items.values() for item in items):
        return []
    return [
        (place, _finding(call, source, _instance_of(call, item), item), item)
        for source, items in gathered.items.items()
        for place, item in enumerate(items)
        if item.note  # a concept without one is only a start for bridges
    ]


def _instance_of(call: Call, item: Item) -> str:
    return GLOBAL if getattr(item.data, "instance", None) == GLOBAL else call.instance


def _said(call: Call, topic: Topic, limit: int) -> Iterator[_Ranked]:
    """Finds the messages that have most of the topic. Unlike a pulse, it takes questions too."""
    chosen = selection.EVERYTHING
    if topic.project:
        own = "m.session IN (SELECT n FROM chat_sessions WHERE project = ?)"
        chosen = chosen.where(own, topic.project)
    stores = selection.sources(call, None, everywhere=True)
    for place, hit in enumerate(recall.thorough(call, stores, topic.text, 2 * limit, chosen).hits):
        if topic.is_mostly_in(f"{hit.passage} {hit.text}"):
            db = dict(stores)[hit.instance]
            query = "SELECT n, project FROM chat_sessions WHERE id = ?"
            session, project = db.execute(query, (hit.session,)).get
            note = f"margent focus {ids.short(db, hit.uuid)}"
            item = Item(hit, hit.passage, note, project=project)
            finding = _finding(call, _CHATS, hit.instance, item)
            finding.title = outline.title(db, session) or None
            yield place, finding, item


def _finding(call: Call, source: str, instance: str, item: Item) -> ops.Finding:
    return ops.Finding(source, instance, call.project_name(item.project), item.project, item.data)


def _line(finding: ops.Finding, item: Item) -> str:
    place = finding.project or finding.instance
    return one_line(f"[{place}, {finding.source}] {gist(item.says, _LINE_CHARS)} ({item.note})")
