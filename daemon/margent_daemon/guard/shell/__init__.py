"""The judgement of a shell command line. It is only ever text: nothing runs, no disk is read."""

from margent_daemon.guard.shell.analysis import Analysis, Finding, Folders, Outcome
from margent_daemon.guard.shell.rules import RULES, Rule
from margent_daemon.guard.shell.walker import analyse

__all__ = ["RULES", "Analysis", "Finding", "Folders", "Outcome", "Rule", "analyse"]
