"""The shell's own commands that change its folder or its variables."""

from margent_daemon.guard.shell.expansion import Scope
from margent_daemon.guard.shell.invocation import SOMETHING, Invocation


def run_builtin(run: Invocation, scope: Scope) -> bool:
    """Applies a builtin that changes the folder or a variable. Returns whether it was one."""
    match run.words[0]:
        case "cd" | "pushd" | "popd":
            target = next(iter(run.arguments().operands), scope.value("HOME"))
            if target == "-" or run.words[0] == "popd":
                target = scope.value("OLDPWD")
            scope.variables["OLDPWD"], scope.cwd = scope.cwd, run.path(target)
        case "read":
            value = run.stdin if len(run.stdin.split()) == 1 else SOMETHING
            scope.variables |= dict.fromkeys(run.arguments("-d -p -t -n -u").operands, value)
        case _:
            return False
    return True
