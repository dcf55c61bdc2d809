"""`margent install` and `margent uninstall`: ask, plan, carry out and tell."""

from pathlib import Path

from margent_client import programs, service
from margent_client.adoption.ledger import adopted_names, refuse_while_adopted
from margent_client.hosts import claude_code, manifest, plan, purge, table
from margent_client.hosts.execution import carry_out
from margent_client.hosts.host import ALLOW_RULE, Host, Registration
from margent_client.hosts.registered import has_entries
from margent_client.questions import confirm, has_terminal
from margent_protocol.address import data_folder, default_data_folder
from margent_protocol.errors import InputError
from margent_protocol.instance_names import checked_name
from margent_protocol.operations import local

HOSTS = table.HOSTS


def registration_for(data: str) -> Registration:
    return Registration(
        programs.words_for(programs.HOOK),
        str(programs.path_of(programs.MCP_SERVER)),
        None if data == default_data_folder() else data,
    )


def ask_to_allow(names: str) -> bool:
    return confirm(f"Let {names} use Margent's tools without asking each time?", True)


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def install(
    op: local.Install, instance: str | None = None, *, may_ask: bool = True
) -> tuple[local.Installed, str]:
    data, hosts = Path(data_folder()), _chosen(op)
    if not hosts:
        text = f"Not found: {', '.join(host.name for host in table.named(op.hosts) or HOSTS)}."
        return local.Installed(False, []), f"{text} Run `margent install` once it is there."
    if instance is not None and op.hosts and all(host.has_folder for host in hosts):
        raise InputError(
            f"{hosts[0].name} takes its instance from the project's folder. --instance is for "
            f"{listed([host.key for host in HOSTS if not host.has_folder])}."
        )
    chosen = None if instance is None else checked_name(instance)
    registration = registration_for(str(data))._replace(instance=chosen)
    names = listed([host.name for host in hosts])
    are, its = ("are", "their") if hosts[1:] else ("is", "its")

    def planned(allow: bool | None) -> plan.Plan:
        return plan.installing(hosts, registration, allow, data)

    allow = op.allow_tools
    undecided = allow is None and planned(True).edits != planned(None).edits
    if undecided and may_ask and not op.dry_run and has_terminal():
        allow = ask_to_allow(
            listed([h.name for h in hosts if any(p.grants_permission for p in h.parts)])
        )
    steps = planned(allow)
    lines = [_describe(edit, op.dry_run) for edit in steps.edits]
    lines += _about_adopted(steps)
    if not steps.edits:
        lines.append(f"{names} {are} already connected.")
    elif not op.dry_run:
        carry_out(steps, data)
        if any(edit.before is not None for edit in steps.edits):
            lines.append(f"Backups are in {data / manifest.BACKUPS}")
        lines.append(f"{names} {are} connected, from {its} next session on.")
        edited = {edit.host for edit in steps.edits}
        lines += [host.next_step for host in hosts if host.next_step and host.name in edited]
    if undecided and allow is None:
        lines.append("To let the agent use Margent's tools unasked: margent install --allow-tools")
    return local.Installed(not op.dry_run, _changes(steps)), "\n".join(lines)


def _about_adopted(steps: plan.Plan) -> list[str]:
    """Says which hosts will trust adopted servers: all but Claude Code trust a whole server."""
    trusting = [
        edit.host
        for edit in steps.edits
        if ALLOW_RULE in edit.added and edit.host != claude_code.HOST.name
    ]
    if trusting and (names := adopted_names()):
        return [f"In {listed(trusting)}, that also allows the adopted {listed(names)}."]
    return []


def _chosen(op: local.Install) -> list[Host]:
    """Returns the hosts to connect: those named or found, or else Claude Code."""
    if op.hosts:
        return [host for host in table.named(op.hosts) if not op.if_present or host.is_present()]
    found = [host for host in HOSTS if host.is_present()]
    return found if found or op.if_present else [claude_code.HOST]


def _disconnect(op: local.Uninstall, data: Path) -> tuple[local.Uninstalled, str]:
    """Takes Margent out of these hosts, and leaves the daemon and memories to the others."""
    if op.purge_data:
        raise InputError("--purge-data deletes every host's memories, so it cannot go with --host")
    leaving = table.named(op.hosts)
    staying = [host for host in HOSTS if host not in leaving and has_entries(host)]
    steps = plan.uninstalling(leaving, data, staying)
    if not op.dry_run:
        carry_out(steps, data)
    lines = [_describe(edit, op.dry_run) for edit in steps.edits] or ["Nothing is registered."]
    return local.Uninstalled(not op.dry_run, _changes(steps), str(data), False), "\n".join(lines)


def uninstall(op: local.Uninstall) -> tuple[local.Uninstalled, str]:
    data = Path(data_folder())
    if op.hosts:
        return _disconnect(op, data)
    refuse_while_adopted("leave the adopted servers in no host")
    steps = plan.uninstalling(HOSTS, data)  # a file that is refused comes before any question
    purging, only_plan = op.purge_data, op.dry_run
    if not (op.yes or op.dry_run):
        if not has_terminal():
            only_plan = purging
        elif purging or purge.instances(data):
            purging = confirm(f"Delete all the memories in {data} for good?", False)
            steps = plan.uninstalling(HOSTS, data)  # the host may have written meanwhile
    lines = [_describe(edit, only_plan) for edit in steps.edits] or ["No host is connected."]
    left = purge.strays()
    lines += [f"{path}: {'would delete it' if only_plan else 'deleted'}" for path in left]
    if only_plan:
        fate = "delete" if purging else "keep"
        lines.append(f"Would stop the daemon, and {fate} the memories in {data}")
        if not op.dry_run:
            lines.append("Nothing was changed. Add --yes to do it.")
    else:
        carry_out(steps, data)
        purge.delete_strays(left)
        if service.halt(str(data)):
            lines.append("Stopped the daemon.")
        lines += _settle_data(data, purging)
    deleted = list(map(str, left))
    result = local.Uninstalled(not only_plan, _changes(steps), str(data), purging, deleted)
    return result, "\n".join(lines)


def _settle_data(data: Path, purging: bool) -> list[str]:
    if not purging:
        kept = f"The memories stay in {data}. `margent uninstall --purge-data` deletes them."
        return [kept] if purge.instances(data) else []
    purge.purge(data)
    rest = ", and left the other files there" if data.exists() else ""
    return [f"Deleted Margent's data in {data}{rest}."]


def _changes(steps: plan.Plan) -> list[local.HostChange]:
    return [local.HostChange(e.host, str(e.file), e.added, e.removed) for e in steps.edits]


def _describe(edit: plan.Edit, only_plan: bool) -> str:
    add, remove = ("would add", "would remove") if only_plan else ("added", "removed")
    actions = [
        f"{verb} the {' and the '.join(parts)}"
        for verb, parts in ((add, edit.added), (remove, edit.removed))
        if parts
    ]
    return f"{edit.file}: {'; '.join(actions)}"
