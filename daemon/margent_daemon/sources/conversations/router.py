"""Which project a conversation belongs to, and each file that it touched."""

import functools
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from margent_daemon.indexing import file_filters
from margent_daemon.indexing.skip_list import Skipped
from margent_daemon.projects import git
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import documents
from margent_daemon.sources.conversations.readers.model import Message
from margent_daemon.sources.conversations.writer import File
from margent_protocol.errors import InputError

_PROJECTS_OWN = "document"


class Shelf(NamedTuple):
    instance: str
    checkout: Checkout
    held_in: Checkout  # in which the conversation took place


class Router:
    """Decides where each conversation is kept. With `is_here`, all go to the caller's project."""

    def __init__(self, call: Call, *, is_here: bool = False, only: str | None = None) -> None:
        self._call = call
        self.is_here = is_here
        self._only = only  # a project
        self._skipped = Skipped(call)
        self.shelf_for = functools.cache(self._shelf_for)
        self.within_checkout = functools.cache(self._within_checkout)
        self._place = functools.lru_cache(maxsize=20_000)(self._locate)
        self._screen = documents.Screen(call)
        self._sort_of = functools.cache(self._judge)

    def wants(self, folder: str) -> bool:
        if self._only is None:
            return True
        shelf = self.shelf_for(folder)
        return shelf is not None and shelf.held_in.project.id == self._only

    def admitted(self, messages: Iterable[Message], shelf: Shelf) -> Iterator[Message]:
        """The messages that may be kept, of a conversation that goes on this shelf."""
        for message in messages:
            if not self.shelf_for(message.folder):
                continue
            if message.kind != "tool_result_doc":
                yield message
                continue
            path = os.path.join(message.folder, message.files[0][0])
            if (sort := self._sort_of(path, shelf)) == documents.HOSTS_PLAN:
                yield replace(message, tool=sort)
            elif sort:
                yield message

    def files_of(self, message: Message) -> list[File]:
        files = []
        for path, is_change in message.files:
            if place := self._place(message.folder, path):
                files.append(File(*place, is_change))
        return files

    def _within_checkout(self, folder: str) -> str | None:
        """Names a folder from its checkout's root. None if nothing of it may be kept."""
        if not (shelf := self.shelf_for(folder)):
            return None
        is_known = os.path.isabs(folder)
        return (is_known and shelf.held_in.relative(self._call.path(folder))) or ""

    def _shelf_for(self, folder: str) -> Shelf | None:
        """Finds where a folder's conversations go, or None if it is ignored or skipped."""
        call = self._call
        try:
            real = call.path(folder) if os.path.isabs(folder) else call.home
            if self._skipped.covers(real):
                return None
            own = call.core.projects.of_folder(real, call.home)
        except InputError:
            return None
        if self._skipped.covers_project(own):
            return None
        if self.is_here:
            is_neighbour = own.project.claimed and own.project.instance == call.instance
            return Shelf(call.instance, own if is_neighbour else call.checkout, own)
        is_chosen = call.chosen_instance and own.project.id == call.checkout.project.id
        return Shelf(call.instance if is_chosen else own.project.instance, own, own)

    def _locate(self, folder: str, path: str) -> tuple[str, str] | None:
        call, shelf = self._call, self.shelf_for(folder)
        try:
            real = call.path(os.path.join(folder, path))
            checkout = call.core.projects.of_file(real, call.home)
        except InputError:
            return None
        if shelf and self.is_here and not (checkout and os.path.isdir(checkout.root)):
            # Brought from another machine, where the project lay in `folder`.
            checkout = shelf.checkout._replace(root=os.path.realpath(folder))
        elif shelf and not checkout:
            checkout = shelf.checkout
        relative = checkout and checkout.relative(real)
        return (checkout.project.id, relative) if checkout and relative else None

    def _judge(self, typed: str, shelf: Shelf) -> str | None:
        """Why a document is kept: as a host's plan, or as the project's own. None if it is not."""
        call, screen, own = self._call, self._screen, shelf.held_in
        try:
            path = call.path(typed)
            checkout = call.core.projects.of_file(path, call.home) or own
        except InputError:
            return None
        if checkout.project.id != own.project.id or not (file := checkout.relative(path)):
            return documents.HOSTS_PLAN if screen.is_hosts_plan(path) else None
        # A link's own name counts too.
        if file_filters.against_name(os.path.basename(typed)) or screen.against(checkout, file):
            return None
        # From another machine, it is judged by the lists of the project that takes it in.
        if not os.path.isdir(checkout.root) and screen.against(shelf.checkout, file):
            return None
        return _PROJECTS_OWN if self._is_untracked(path) else None

    def _is_untracked(self, path: str) -> bool:
        folder, name = os.path.split(path)
        if not (repository := git.find(folder, self._call.home)):
            return True
        return not git.run(repository.root, "ls-files", "--", f":(literal){folder}/{name}")
