"""What cannot wait for the next save, such as readings, in files beside the project that only grow.

A log is named after the record that it will become, and goes once that record has been saved. It
shares no lock with the project file, so a long save does not hold it up.
"""

import os
import shutil
import struct
import threading
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from olfgui.model.files import replacing

_FRAME = struct.Struct("<II")  # The length and CRC-32 of the entry that follows.


class Logbook:
    """Any thread may call it. It follows its project through Save as."""

    def __init__(self, project_path: Path) -> None:
        self._project_path = project_path
        self._lock = threading.Lock()
        self._names: set[str] = set()

    def append(self, name: str, entry: bytes) -> None:
        """The entry is on the disk when this returns. Raises OSError."""
        with self._lock:
            new = name not in self._names
            self._names.add(name)
            # Opened each time, and never made anew, so that a log that has vanished is noticed.
            with self._path(name).open("ab" if new else "r+b") as file:
                file.seek(0, os.SEEK_END)
                file.write(_FRAME.pack(len(entry), zlib.crc32(entry)) + entry)
                file.flush()
                os.fsync(file.fileno())
            if new:
                _sync_folder(self._project_path.parent)

    def left_behind(self) -> Iterator[tuple[str, list[bytes]]]:
        """Each log's name and entries, up to one that a crash left half-written."""
        start = self._path("").name
        for path in sorted(self._project_path.parent.iterdir()):
            if path.name.startswith(start) and path.is_file():
                name = path.name.removeprefix(start)
                with suppress(FileNotFoundError):  # Saved meanwhile by the instance that wrote it.
                    entries = list(_entries(path.read_bytes()))
                    self._names.add(name)
                    yield name, entries

    def drop(self, saved: Collection[str]) -> None:
        for name in [name for name in self._names.copy() if name in saved]:
            with suppress(OSError):
                self._path(name).unlink(missing_ok=True)
                self._names.discard(name)

    def drop_all(self) -> None:
        self.drop([name for name, _ in self.left_behind()])

    def move_to(self, project_path: Path) -> None:
        """A log that cannot be moved stays with the old project, and its next entry fails."""
        with self._lock:
            old = {name: self._path(name) for name in self._names.copy()}
            self._project_path = project_path
            for name, path in old.items():
                with suppress(OSError, ValueError):
                    with replacing(self._path(name)) as draft:
                        shutil.copyfile(path, draft)
                    _sync_folder(project_path.parent)
                    path.unlink()

    def _path(self, name: str) -> Path:
        return self._project_path.with_name(f"{self._project_path.name}-run-{name}")


def _entries(content: bytes) -> Iterator[bytes]:
    at = 0
    while at + _FRAME.size <= len(content):
        length, checksum = _FRAME.unpack_from(content, at)
        at += _FRAME.size + length
        entry = content[at - length : at]
        if not length or at > len(content) or zlib.crc32(entry) != checksum:
            return
        yield entry


def _sync_folder(folder: Path) -> None:
    """Makes a new file's name last through a power cut. Windows neither needs nor allows it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
