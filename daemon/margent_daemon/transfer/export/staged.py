"""An export made ready to merge, so that a store's writer is not held for checking and redacting.

The lines wait in a file without a name, since an export may be larger than memory.
"""

import contextlib
from collections.abc import Container, Iterator, Mapping
from typing import IO

import apsw
import msgspec

from margent_daemon.runtime.call import Call
from margent_daemon.store import merge
from margent_daemon.store.merge import History
from margent_daemon.store.records import Stamp
from margent_daemon.transfer.export import file_format, records
from margent_daemon.transfer.export.file_format import Line, Reader
from margent_daemon.transfer.export.project_map import ProjectMap
from margent_protocol.errors import InputError

_LINES_PER_PROGRESS = 500
_decode = msgspec.json.Decoder(tuple[int, str, str, msgspec.Raw]).decode


@contextlib.contextmanager
def blaming(reader: Reader, line: Line) -> Iterator[None]:
    try:
        yield
    except (InputError, RecursionError, OverflowError) as error:
        raise reader.fault(line.number, error) from None
    except apsw.ConstraintError:
        cause = "its revisions are another record's; a copied line needs no `id` or `revisions`"
        raise reader.fault(line.number, cause) from None


class Staged:
    """An export ready to merge: each line names a local instance, and holds a History."""

    def __init__(self, call: Call, reader: Reader, file: IO[bytes], *, is_here: bool) -> None:
        self.reader = reader
        self._call = call
        self._file = file
        header, projects, self._total = self._skimmed()
        self.placing = ProjectMap(call, header, projects, is_here=is_here)
        self._fill()

    def lines(
        self, forms: Mapping[str, type[msgspec.Struct]], instances: Container[str]
    ) -> Iterator[Line]:
        self._file.seek(0)
        forms = {**forms, file_format.RECORD: History}
        for done, (number, item, instance, raw) in enumerate(map(_decode, self._file)):
            if done % _LINES_PER_PROGRESS == 0:
                self._call.progress("Importing", number, self._total)
            if instance in instances:
                yield Line(number, item, instance, msgspec.json.decode(raw, type=forms[item]))

    def _skimmed(self) -> tuple[Line, list[Line], int]:
        """The header, the projects, which may stand anywhere, and the number of lines."""
        every = self.reader.skimmed()
        line = header = next(every)
        projects = []
        for line in every:
            self._call.end_if_cancelled()
            if line.item == file_format.PROJECT:
                projects.append(line)
        return header, projects, line.number

    def _fill(self) -> None:
        stamp = self._call.stamp()
        for done, line in enumerate(self.reader):
            if done % _LINES_PER_PROGRESS == 0:
                self._call.progress("Checking", line.number, self._total)
            if line.item in (file_format.HEADER, file_format.PROJECT, file_format.END):
                continue
            instance = self.placing.instance(line.instance)
            with blaming(self.reader, line):
                content = (
                    self._history(line, stamp) if line.item == file_format.RECORD else line.content
                )
                encoded = msgspec.json.encode((line.number, line.item, instance, content))
            self._file.write(encoded + b"\n")

    def _history(self, line: Line, stamp: Stamp) -> History:
        kinds, placing = self._call.core.schema.kinds, self.placing
        project = placing.project_by_default(line.instance)
        given = records.history_of(line.content, kinds, stamp, project)
        clean = merge.admitted(given, kinds)
        self._call.has_redacted |= clean != given
        return merge.with_projects(clean, placing.ids) if placing.ids else clean
