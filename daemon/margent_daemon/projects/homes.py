"""The folder to ask from, in order to act in a project.

A project with no folder on this machine has a stand-in: a path that is never made.
"""

import os
from pathlib import Path

from margent_daemon.projects import registry
from margent_daemon.projects.recognition import has_left
from margent_daemon.projects.registry import Checkout, Use
from margent_daemon.store.database import Db

STAND_INS = "no-folder"


def present(db: Db, project_id: str) -> str | None:
    main = registry.main_checkout(db, project_id)
    return main.root if main and not has_left(main) else None


def stand_in(data: Path, project_id: str) -> str:
    return os.path.join(os.path.realpath(data), STAND_INS, project_id)


def stood_for(db: Db, data: Path, folder: str) -> Checkout | None:
    """The project that a folder stands in for, if it does."""
    project_id = os.path.basename(folder)
    if folder != stand_in(data, project_id):
        return None
    found = (project for project in registry.projects(db) if project.id == project_id)
    return next((Checkout(project, folder, use=Use.FILLED) for project in found), None)
