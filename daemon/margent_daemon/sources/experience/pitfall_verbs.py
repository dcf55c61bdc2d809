"""`pitfalls`, `pitfalls dismiss`, and how often each pitfall was told and came back."""

from typing import NamedTuple

from msgspec.structs import replace

from margent_daemon.projects import registry
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.conversations.use_counts import JOB
from margent_daemon.sources.experience import pitfall_text, pitfalls
from margent_daemon.sources.experience.pitfalls import Case, Pitfall
from margent_daemon.text.clock import day_of
from margent_daemon.text.id_prefix import the_one
from margent_daemon.text.layout import counted, gist, listing
from margent_protocol.errors import InputError
from margent_protocol.operations import pitfalls as ops

LEDGER_PREFIX = "pitfall:"  # then its id, a colon, and the failed call's id if there is one

_WAIT_SECONDS = 2
_MOST_EVIDENCE = 5
_COMMAND_CHARS = 200
_SHORT_ID_CHARS = 8


class _Telling(NamedTuple):
    session: str
    at: str
    call: str


_Tellings = dict[tuple[str, str], list[_Telling]]  # by project and pitfall, oldest first


def list_(op: ops.Pitfalls, call: Call) -> Reply[ops.PitfallList]:
    catch_up(call)
    every = described(call, call.narrowed_to(op.project))
    found = [each for each in every if op.all or not (each.retired or each.dismissed)]
    shown = found[: op.limit]
    empty = "No pitfalls yet. One is learnt when a command fails and another way to run it works."
    text = listing([_entry(call, each) for each in shown], len(found), empty)
    return Reply(ops.PitfallList(len(found), shown), text)


def dismiss(op: ops.PitfallsDismiss, call: Call) -> Reply[ops.Pitfall]:
    """Acts on the caller's own project first, since one mistake has one id in all of them."""
    catch_up(call)
    start = op.id.strip().casefold()
    named = [p for p in _learnt(call, call.narrowed_to(op.project)) if p.id.startswith(start)]
    named = [p for p in named if p.checkout.project.id == call.checkout.project.id] or named
    if len(named) > len({p.id for p in named}):
        raise InputError("several projects have that pitfall. Name one with --project.")
    missing = f"no pitfall has an id that starts {op.id!r}"
    pitfall = the_one(op.id, ((each.id, each) for each in named), missing)
    result = replace(_all_described(call, [pitfall], _tellings(call, ""))[0], dismissed=not op.undo)
    (pitfalls.bring_back if op.undo else pitfalls.dismiss)(call, pitfall)
    outcome = "Brought back" if op.undo else "Dismissed"
    return Reply(result, f"{outcome} {pitfall.id}: {result.text}")


def catch_up(call: Call) -> None:
    """Waits a little for the commands that hooks have just reported."""
    call.core.jobs.wait_for(JOB, _WAIT_SECONDS)


def described(call: Call, project: str | None) -> list[ops.Pitfall]:
    """Lists one project's pitfalls, or the instance's, those met in the most sessions first."""
    return _all_described(call, _learnt(call, project), _tellings(call, ""))


def told_since(call: Call, since: str) -> list[ops.Pitfall]:
    """Lists the pitfalls told since a time, the most told first, counting only those tellings."""
    told = _tellings(call, since)
    found = [
        pitfall
        for project in sorted({project for project, _ in told})
        for pitfall in _learnt(call, project)
        if (project, pitfall.id) in told
    ]
    return sorted(_all_described(call, found, told), key=lambda each: each.told, reverse=True)


def tally(pitfall: ops.Pitfall) -> str:
    return f"told {pitfall.told:,}, recurred {pitfall.recurred:,}"


def title_of(call: Call, id_: str) -> str | None:
    """Returns a pitfall's failing form, unless it was erased."""
    if __name__ not in call.memo:
        call.memo[__name__] = {p.id: pitfall_text.form_of(p) for p in _learnt(call, None)}
    titles: dict[str, str] = call.memo[__name__]
    return titles.get(id_)


def _learnt(call: Call, project: str | None) -> list[Pitfall]:
    own, db = call.checkout, call.registry()
    checkouts = {own.project.id: own} | {
        each.id: registry.main_checkout(db, each.id) or registry.Checkout(each, "")
        for each in registry.projects(db)
        if each.instance == call.instance and each.id != own.project.id
    }
    wanted = [checkout for id_, checkout in checkouts.items() if project in (None, id_)]
    found = [pitfall for checkout in wanted for pitfall in pitfalls.of_project(call, checkout)]
    return sorted(found, key=lambda pitfall: pitfall.sessions, reverse=True)


def _tellings(call: Call, since: str) -> _Tellings:
    rows = call.registry().execute(
        "SELECT project, key, session, at FROM injections i JOIN sessions s ON s.id = session"
        " WHERE key GLOB ? AND i.instance = ? AND at >= ? ORDER BY n",
        (f"{LEDGER_PREFIX}*", call.instance, since),
    )
    told: _Tellings = {}
    for project, key, session, at in rows:
        id_, _, failed_call = key.removeprefix(LEDGER_PREFIX).partition(":")
        told.setdefault((project, id_), []).append(_Telling(session, at, failed_call))
    return told


def _all_described(call: Call, found: list[Pitfall], tellings: _Tellings) -> list[ops.Pitfall]:
    retired = pitfalls.retired_among(call, found)
    return [_described(p, tellings, (p.checkout.project.id, p.id) in retired) for p in found]


def _described(pitfall: Pitfall, tellings: _Tellings, is_retired: bool) -> ops.Pitfall:
    project = pitfall.checkout.project.id
    told = tellings.get((project, pitfall.id), [])
    first = {telling.session: telling for telling in reversed(told)}
    runs = [case.run for case in pitfall.cases if case.run.session in first]
    again = [r for r in runs if r.at >= first[r.session].at and r.call != first[r.session].call]
    return ops.Pitfall(
        id=pitfall.id,
        project=project,
        text=pitfall_text.line_of(pitfall),
        command=pitfall_text.form_of(pitfall),
        error=pitfall_text.error_of(pitfall),
        cure=pitfall_text.cure_of(pitfall),
        sessions=pitfall.sessions,
        failures=len(pitfall.cases),
        told=len(told),
        recurred=len(again),
        retired=is_retired,
        dismissed=bool(pitfall.dismissals),
        evidence=[_evidence(case, case.run in again) for case in pitfall.cases[:_MOST_EVIDENCE]],
    )


def _evidence(case: Case, was_told: bool) -> ops.Evidence:
    run = case.run
    worked = gist(case.cure.run.command, _COMMAND_CHARS) if case.cure else None
    command = gist(run.command, _COMMAND_CHARS)
    return ops.Evidence(run.session, run.call, run.at, command, worked, was_told)


def _entry(call: Call, pitfall: ops.Pitfall) -> str:
    sessions = {gist(e.session, 40)[:_SHORT_ID_CHARS]: day_of(e.at) for e in pitfall.evidence}
    is_own = pitfall.project == call.checkout.project.id
    facts = [
        *([] if is_own else [f"project {call.project_name(pitfall.project)}"]),
        *(["dismissed"] if pitfall.dismissed else []),
        *(["retired"] if pitfall.retired else []),
        f"failed {counted(pitfall.failures, 'time')}",
        *([tally(pitfall)] if pitfall.told else []),
        "in " + ", ".join(f"{id_} ({day})" for id_, day in list(sessions.items())[:3]),
    ]
    return f"{pitfall.id[:_SHORT_ID_CHARS]}  {pitfall.text}\n{' ' * 10}{'; '.join(facts)}"
