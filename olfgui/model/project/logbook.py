"""What cannot wait for the next save, such as readings, in files beside the project that only grow.

A log is named after the record that it will become, and goes once that record has been saved. It
shares no lock with the project file, so a long save does not hold it up. An index in the user's
folder, named after the project's revision, leads a renamed, moved or copied project to its logs.
"""

import json
import os
import shutil
import struct
import threading
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from olfgui.model.files import replacing
from olfgui.model.folders import user_folder

_FRAME = struct.Struct("<II")  # The length and CRC-32 of the entry that follows.
_INFIX = "-run-"


class Logbook:
    """Any thread may call it. It follows its project through Save as."""

    def __init__(self, project_path: Path) -> None:
        self.revision = ""
        """The project file's."""
        self._project_path = project_path
        self._lock = threading.Lock()
        self._logs: dict[str, Path] = {}
        """Those that are this project's to delete."""

    def append(self, name: str, entry: bytes) -> None:
        """The entry is on the disk when this returns. Raises OSError."""
        with self._lock:
            new = name not in self._logs
            # Opened each time, and never made anew, so that a log that has vanished is noticed.
            with self._logs.setdefault(name, self._path(name)).open("ab" if new else "r+b") as file:
                file.seek(0, os.SEEK_END)
                file.write(_FRAME.pack(len(entry), zlib.crc32(entry)) + entry)
                file.flush()
                os.fsync(file.fileno())
            if new:
                _sync_folder(self._project_path.parent)
                self._write_index()

    def unsaved_logs(self) -> Iterator[tuple[str, list[bytes]]]:
        """Each log's name and entries, up to one that a crash left half-written."""
        for name, path in (self._indexed_logs() | self._adjacent_logs()).items():
            with suppress(FileNotFoundError):  # Saved meanwhile by the instance that wrote it.
                entries = list(_entries(path.read_bytes()))
                owner = path.with_name(path.name.removesuffix(_INFIX + name))
                if owner == self._project_path or not owner.exists():
                    self._logs[name] = path
                yield name, entries

    def note_saved(self, revision: str, names: Collection[str]) -> None:
        """The project file now has this revision, and records of these names."""
        with self._lock:
            had_logs, earlier = bool(self._logs), self.revision
            self.drop(names)
            self.revision = revision
            if had_logs:
                with suppress(OSError):
                    _index_path(earlier).unlink()
                self._write_index()

    def drop(self, names: Collection[str]) -> None:
        for name, path in self._logs.copy().items():
            if name in names:
                with suppress(OSError):
                    path.unlink(missing_ok=True)
                    del self._logs[name]

    def drop_all(self) -> None:
        self.note_saved("", [name for name, _ in self.unsaved_logs()])

    def rename_earlier_logs(self) -> None:
        """For a new project: logs under its name are an earlier one's, which may want them."""
        for path in self._adjacent_logs().values():
            path.replace(path.with_name(f"earlier-{path.name}"))

    def move_to(self, project_path: Path) -> None:
        """A log that cannot be moved stays where it is."""
        with self._lock:
            self._project_path = project_path
            for name, path in self._logs.copy().items():
                with suppress(OSError, ValueError):
                    with replacing(self._path(name)) as draft:
                        shutil.copyfile(path, draft)
                    _sync_folder(project_path.parent)
                    self._logs[name] = self._path(name)
                    path.unlink()

    def _path(self, name: str) -> Path:
        return self._project_path.with_name(f"{self._project_path.name}{_INFIX}{name}")

    def _adjacent_logs(self) -> dict[str, Path]:
        start, paths = self._path("").name, sorted(self._project_path.parent.iterdir())
        logs = (path for path in paths if path.name.startswith(start) and path.is_file())
        return {path.name.removeprefix(start): path for path in logs}

    def _indexed_logs(self) -> dict[str, Path]:
        with suppress(OSError, ValueError):
            return {
                name: path
                for name, folder in json.loads(_index_path(self.revision).read_bytes()).items()
                for place in (Path(folder), self._project_path.parent)
                for path in place.glob(f"*{_INFIX}{name}")
            }
        return {}

    def _write_index(self) -> None:
        if folders := {name: str(path.parent) for name, path in self._logs.copy().items()}:
            with suppress(OSError):  # The project under its own name needs none.
                _index_path(self.revision).write_text(json.dumps(folders))


def _index_path(revision: str) -> Path:
    return user_folder("data") / f"unsaved-runs-{sha256(revision.encode()).hexdigest()[:32]}.json"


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
