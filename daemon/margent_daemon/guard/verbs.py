"""`guard check`, `guard rules` and the switch."""

from margent_daemon.guard import policy
from margent_daemon.guard.judge import Judge
from margent_daemon.guard.known_site import KnownSite
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.text.clock import DAY
from margent_daemon.text.layout import columns, counted
from margent_protocol import unguarded
from margent_protocol.errors import InputError
from margent_protocol.operations import guard as ops

_RECENT_DAYS = 7
_SILENT = "silent: nothing to object to."
_OFF = "The guard is off until `margent guard on`."


def check(op: ops.GuardCheck, call: Call) -> Reply[ops.Verdict]:
    if bool(op.command) == bool(op.path):
        raise InputError("give either a command in quotes or --path FILE")
    judge = Judge(KnownSite(call))
    found = judge.of_command(op.command) if op.command else judge.of_write(op.path or "")
    lines = [line for each in found for line in _explained(each)] or [_SILENT]
    outcome = found[0].outcome if found else "silent"
    verdict = ops.Verdict(outcome, found, call.settings.guard, judge.policy.problems)
    lines += [*verdict.problems, *([] if verdict.on else [_OFF])]
    return Reply(verdict, "\n".join(lines), status=int(bool(found)))


def rules(_: ops.GuardRules, call: Call) -> Reply[ops.Rules]:
    chosen = Judge(KnownSite(call)).policy
    found = [ops.Rule(n, chosen.for_rule(n).outcome, r.outcome) for n, r in policy.RULES.items()]
    rows = [(rule.name, rule.outcome, policy.RULES[rule.name].reason) for rule in found]
    return Reply(ops.Rules(found), "\n".join([columns(rows), *chosen.problems]))


def switch(op: ops.GuardOn | ops.GuardOff, call: Call) -> Reply[ops.Switch]:
    call.core.settings.put("guard", isinstance(op, ops.GuardOn))
    return _state(call, policy.in_force(call.core.settings, []))


def status(_: ops.GuardStatus, call: Call) -> Reply[ops.Switch]:
    return _state(call, Judge(KnownSite(call)).policy)


def _state(call: Call, chosen: policy.Policy) -> Reply[ops.Switch]:
    missed = len(unguarded.times(str(call.core.data), call.core.clock() - _RECENT_DAYS * DAY))
    state = ops.Switch(call.core.settings.load().settings.guard, missed, chosen.problems)
    lines = ["The guard is on." if state.on else _OFF, *state.problems]
    if missed:
        lines.append(
            f"In the last {_RECENT_DAYS} days, {counted(missed, 'call')} went ahead unchecked "
            "because neither the daemon nor the hook's fallback answered in time."
        )
    return Reply(state, "\n".join(lines))


def _explained(found: ops.Objection) -> list[str]:
    origin = [f"  Set in {found.set_by}."] if found.set_by else []
    return [f"{found.outcome} ({found.rule}): {found.reason}", f"  {found.safer}", *origin]
