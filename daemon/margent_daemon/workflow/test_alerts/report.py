"""The Markdown report. Names and commit subjects are set as code, so that they stay text."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from margent_daemon.projects import permissions
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_daemon.text.layout import code_span
from margent_daemon.workflow.test_alerts import view
from margent_protocol.errors import InputError
from margent_protocol.files import replace_file
from margent_protocol.operations.alerts import Alert, ProjectAlerts

_TESTS_NAMED = 5
_NAME_CHARS = 50


def write(call: Call, checkout: Checkout, shown: ProjectAlerts, alerts: Sequence[Alert]) -> str:
    """Writes the report and returns its path. It changes only when the findings do."""
    typed = call.settings.test_report_folder.strip() or str(call.core.data / "reports")
    folder = call.path(typed if typed.startswith("~") else os.path.join(checkout.root, typed))
    name = re.sub(r"[^\w-]+", "-", checkout.project.name)[:_NAME_CHARS]
    path = Path(folder, f"test-map-{name}-{checkout.project.id[:6]}.md")
    content = _markdown(shown, alerts).encode()
    try:
        if not path.is_file():
            permissions.make_folders(path.parent)
            replace_file(path, content)
            permissions.open_like(path.parent, path)
        elif path.read_bytes() != content:
            replace_file(path, content)
    except OSError as error:
        raise InputError(
            f"the report cannot be written in {folder} ({error.strerror}); the findings are kept. "
            "The setting test_report_folder chooses the folder."
        ) from None
    return str(path)


def _markdown(shown: ProjectAlerts, alerts: Sequence[Alert]) -> str:
    open_ = [alert for alert in alerts if not alert.dismissed]
    missing = [alert for alert in open_ if alert.kind == "missing_test"]
    sections = {
        "Changed without their tests": [_stale(one) for one in open_ if one.kind == "stale_pair"],
        "Without a test": [_item(one) for one in missing if not one.reached_indirectly],
        "Tested only through other files": [
            _item(one) for one in missing if one.reached_indirectly
        ],
        "Dismissed": [_dismissed(one) for one in alerts if one.dismissed],
    }
    blocks = [
        f"# Test alerts for {code_span(shown.project)}",
        f"{view.summary(alerts).capitalize()}.",
    ]
    blocks += view.caveats(shown)
    for title, items in sections.items():
        blocks += [f"## {title}", "\n".join(items)] if items else []
    return "\n\n".join(blocks) + "\n"


def _item(alert: Alert) -> str:
    return f"- {code_span(alert.file)} ({alert.kind}, {alert.id})"


def _stale(alert: Alert) -> str:
    tests = ", ".join(map(code_span, alert.tests[:_TESTS_NAMED]))
    more = (
        f" and {len(alert.tests) - _TESTS_NAMED:,} more" if len(alert.tests) > _TESTS_NAMED else ""
    )
    commits = [f"  - {one.date} {one.id[:8]} {code_span(one.subject)}" for one in alert.commits]
    return "\n".join(
        [f"{_item(alert)}: {view.commits_of(alert)} without a change to {tests}{more}", *commits]
    )


def _dismissed(alert: Alert) -> str:
    return _item(alert) + (f": {code_span(alert.reason)}" if alert.reason else "")
