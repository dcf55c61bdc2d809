"""Every command rule: its name, its default outcome, why, and the safer way."""
# ruff: noqa: E501

from typing import NamedTuple

from margent_daemon.guard.shell.analysis import Outcome


class Rule(NamedTuple):
    outcome: Outcome
    reason: str
    safer: str


_LOOK = "list what would go first, and delete only that"
_BACK_UP = "take a backup first, or let the user run it"
_BY_USER = "let the user run it"
_ROWS: dict[str, tuple[Outcome, str, str]] = {
    "delete-vital": ("block", "deletes the system, the home folder or the project", "name the one folder that should go"),
    "delete-recursive": ("ask", "deletes files in bulk that are neither build output nor temporary", "use `git rm -r` for tracked files, or move them to a temporary folder"),
    "delete-unknown": ("ask", "deletes in bulk what is only known when it runs", _LOOK),
    "move-vital": ("ask", "moves the system, the home folder or the project away", "copy it instead"),
    "wipe-file": ("ask", "destroys a file's content beyond recovery", "move it to a temporary folder"),
    "sync-delete": ("ask", "deletes whatever the source lacks from the destination", "try it with --dry-run first"),
    "system-file": ("ask", "changes or deletes a file of the operating system", _BY_USER),
    "git-discard": ("ask", "discards uncommitted changes", "keep them with `git stash`"),
    "git-clean": ("ask", "deletes untracked files, which git cannot bring back", "look with `git clean -n`, or use `git stash -u`"),
    "git-force-push": ("ask", "rewrites history that others may have", "push a new commit or a new branch"),
    "git-delete-remote": ("ask", "deletes branches or tags on the remote", _BY_USER),
    "git-delete-branch": ("ask", "drops a branch even if it is not merged", "use `git branch -d`"),
    "git-drop-stash": ("ask", "drops stashed work", "use `git stash pop` or `git stash branch`"),
    "git-rewrite": ("ask", "rewrites history or removes the means to recover it", "do it in a fresh clone"),
    "disk-overwrite": ("block", "formats or overwrites a disk", _BY_USER),
    "disk-change": ("ask", "changes partitions, volumes or snapshots", _BY_USER),
    "permissions-vital": ("block", "changes owners or modes throughout the system or the home folder", "name the files that need it"),
    "permissions": ("ask", "changes owners or modes in a way that is unsafe or hard to undo", "give the narrowest mode to the files that need it"),
    "fork-bomb": ("block", "starts processes until the machine stops", "do not run it"),
    "system-change": ("ask", "stops the machine or removes accounts, schedules, keys or firewall rules", _BY_USER),
    "broad-kill": ("ask", "ends every process of that name, also the user's own and other agents'", "end the one process by its id"),
    "sql-destroy": ("ask", "drops or empties a table or a database, or changes every row", "add a WHERE clause, or take a dump first"),
    "database-reset": ("ask", "wipes a database's data", _BACK_UP),
    "container-teardown": ("ask", "removes volumes, or containers and images in bulk", "remove by name, and leave the volumes"),
    "cluster-teardown": ("ask", "removes resources from a cluster", "try it with --dry-run first"),
    "infrastructure-teardown": ("ask", "destroys infrastructure or changes it unreviewed", "show the plan to the user first"),
    "cloud-delete": ("ask", "deletes hosted resources or data", _BY_USER),
    "download-to-shell": ("ask", "runs downloaded or decoded code unread", "save it to a file, read it, then run it"),
    "guard-off": ("ask", "could switch off or weaken Margent's guard", _BY_USER),
    "trust-repository": ("ask", "lets a repository's files instruct every agent that works in it", _BY_USER),
    "margent-delete": ("ask", "deletes or replaces what Margent has stored", "show the user what would go, and let them run it"),
    "margent-limits": ("ask", "could lift a rule or a limit that the user set in Margent", _BY_USER),
    "margent-expose": ("ask", "changes where Margent's data goes, or who can read it", _BY_USER),
    "unparsed": ("ask", "could not be read as a shell command, so it needs a review", "split it into simpler commands"),
}  # fmt: skip
RULES = {name: Rule(*row) for name, row in _ROWS.items()}
