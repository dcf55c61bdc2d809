"""`pitfalls`, `pitfalls dismiss`, and how often each pitfall was told and came back."""

from collections import defaultdict
from typing import NamedTuple

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.conversations.use_counts import JOB
from margent_daemon.sources.experience import pitfall_text, pitfalls
from margent_daemon.sources.experience.pitfalls import Case, Pitfall
from margent_daemon.text.clock import day_of
from margent_daemon.text.id_prefix import the_one
from margent_daemon.text.layout import columns, counted, gist, listing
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


def list_(op: ops.Pitfalls, call: Call) -> Reply[ops.PitfallList]:
    found = [each for each in described(call) if op.all or not each.retired]
    shown = found[: op.limit]
    empty = "No pitfalls yet. One is learnt when a command fails and another way to run it works."
    text = listing([_entry(each) for each in shown], len(found), empty)
    return Reply(ops.PitfallList(len(found), shown), text)


def dismiss(op: ops.PitfallsDismiss, call: Call) -> Reply[ops.Pitfall]:
    missing = f"no pitfall of {call.checkout.project.name} has an id that starts {op.id!r}"
    pitfall = the_one(op.id, ((each.id, each) for each in pitfalls.of_project(call)), missing)
    result = _described(call, pitfall, _tellings(call)[pitfall.id])
    pitfalls.dismiss(call, pitfall)
    return Reply(result, f"Dismissed {pitfall.id}: {result.text}")


def described(call: Call) -> list[ops.Pitfall]:
    call.core.jobs.wait_for(JOB, _WAIT_SECONDS)  # for the commands that hooks have just reported
    told = _tellings(call)
    return [_described(call, pitfall, told[pitfall.id]) for pitfall in pitfalls.of_project(call)]


def tallies(told: list[ops.Pitfall]) -> str:
    rows = [(f"  {each.command}", _tally(each)) for each in told]
    return f"pitfalls in this project\n{columns(rows)}" if rows else ""


def title_of(call: Call, id_: str) -> str | None:
    """Returns a pitfall's failing form, unless it was dismissed or erased."""
    if __name__ not in call.memo:
        call.memo[__name__] = {p.id: pitfall_text.form_of(p) for p in pitfalls.of_project(call)}
    titles: dict[str, str] = call.memo[__name__]
    return titles.get(id_)


def _tellings(call: Call) -> defaultdict[str, list[_Telling]]:
    rows = call.registry().execute(
        "SELECT key, session, at FROM injections WHERE key GLOB ? AND session IN"
        " (SELECT id FROM sessions WHERE project = ?) ORDER BY n",
        (f"{LEDGER_PREFIX}*", call.checkout.project.id),
    )
    told = defaultdict[str, list[_Telling]](list)
    for key, session, at in rows:
        id_, _, failed_call = key.removeprefix(LEDGER_PREFIX).partition(":")
        told[id_].append(_Telling(session, at, failed_call))
    return told


def _described(call: Call, pitfall: Pitfall, told: list[_Telling]) -> ops.Pitfall:
    first = {telling.session: telling for telling in reversed(told)}
    runs = [case.run for case in pitfall.cases if case.run.session in first]
    again = [r for r in runs if r.at >= first[r.session].at and r.call != first[r.session].call]
    return ops.Pitfall(
        id=pitfall.id,
        text=pitfall_text.line_of(pitfall),
        command=pitfall_text.form_of(pitfall),
        error=pitfall_text.error_of(pitfall),
        cure=pitfall_text.cure_of(pitfall),
        sessions=pitfall.sessions,
        failures=len(pitfall.cases),
        told=len(told),
        recurred=len(again),
        retired=pitfalls.is_retired(call, pitfall),
        evidence=[_evidence(case) for case in pitfall.cases[:_MOST_EVIDENCE]],
    )


def _evidence(case: Case) -> ops.Evidence:
    run = case.run
    worked = gist(case.cure.run.command, _COMMAND_CHARS) if case.cure else None
    return ops.Evidence(run.session, run.at, gist(run.command, _COMMAND_CHARS), worked)


def _tally(pitfall: ops.Pitfall) -> str:
    return f"told {pitfall.told:,}, recurred {pitfall.recurred:,}"


def _entry(pitfall: ops.Pitfall) -> str:
    sessions = {gist(e.session, 40)[:_SHORT_ID_CHARS]: day_of(e.at) for e in pitfall.evidence}
    facts = [
        *(["retired"] if pitfall.retired else []),
        f"failed {counted(pitfall.failures, 'time')}",
        *([_tally(pitfall)] if pitfall.told else []),
        "in " + ", ".join(f"{id_} ({day})" for id_, day in list(sessions.items())[:3]),
    ]
    return f"{pitfall.id[:_SHORT_ID_CHARS]}  {pitfall.text}\n{' ' * 10}{'; '.join(facts)}"
