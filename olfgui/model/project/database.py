"""The SQLite side of the project file: its header, its tables, and parts going in and out.

A killed save leaves a journal, which SQLite plays into whatever file has the project's name, be it
a backup that was copied there since. So a file with a journal is first read without it. If it is
one whole save, it needs no journal, whichever file that came from. If not, SQLite repairs it.
"""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.files import PROJECT_APPLICATION_ID
from olfgui.model.json_text import json_text
from olfgui.model.project.codec import Arrays
from olfgui.model.project.parts import ProjectOutline, assemble, encode, outline, split
from olfgui.model.project.project import NUMERIC_KINDS, Project

FORMAT_VERSION = 2
"""A reader of format 1 would pass over scales and outcomes, and so give other means."""
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
"""What reading a damaged file raises, besides SQLite's own errors."""
_TABLES = (
    "CREATE TABLE revision (token TEXT NOT NULL)",
    "CREATE TABLE parts (address TEXT PRIMARY KEY, json TEXT NOT NULL, crc32 INTEGER NOT NULL)",
    "CREATE TABLE chunks (address TEXT, array INTEGER, start INTEGER, bytes BLOB NOT NULL, "
    "PRIMARY KEY (address, array, start))",
)
_CHUNK_BYTES = 1 << 24  # SQLite refuses a value of a gigabyte.
_WAIT_SECONDS = 30  # For another instance to finish reading or saving.


def check_header(path: Path) -> None:
    """Refuse what is not ours to open. SQLite does not see the file, as it might repair it."""
    with path.open("rb") as file:
        header = file.read(100)
    version = int.from_bytes(header[60:64])
    is_project = header.startswith(b"SQLite format 3\0") and header[68:72] == PROJECT_APPLICATION_ID
    if not is_project or not version:
        raise InputError(f"{path}: is not an olfgui project, or is damaged.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path}: was saved by a newer olfgui (format {version}; this one reads format "
            f"{FORMAT_VERSION}). Update olfgui to open it. The file has not been changed."
        )


@contextmanager
def _transaction(
    path: Path, begin: str, *, ignore_journal: bool = False
) -> Iterator[sqlite3.Connection]:
    uri = f"file:{quote(os.fsencode(path), safe='')}?immutable={ignore_journal:d}"
    # A connection per transaction suits any thread, and outlasts a network share's dropouts.
    database = sqlite3.connect(uri, timeout=_WAIT_SECONDS, isolation_level=None, uri=True)
    with closing(database):
        database.executescript(
            "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; PRAGMA secure_delete = ON;"
            f"PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; {begin}"
        )
        with database:
            yield database


def write_new(path: Path, project: Project) -> str:
    """Write a whole file. Returns its revision, a token that changes with every save."""
    with _transaction(path, "PRAGMA auto_vacuum = FULL; BEGIN IMMEDIATE") as database:
        database.execute(f"PRAGMA application_id = {int.from_bytes(PROJECT_APPLICATION_ID)}")
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        for table in _TABLES:
            database.execute(table)
        return _write_parts(database, {}, split(project))


def write_changes(path: Path, revision: str, saved: Project, project: Project) -> str:
    """Turn a file that holds `saved` into one that holds `project`. Returns the new revision."""
    remove_needless_journal(path)
    with _transaction(path, "BEGIN IMMEDIATE") as database:
        _check_tables(database)
        # The lock cannot see a file that was synchronized, copied over or opened by another name.
        if _revision(database) != revision:
            raise InputError(
                f"{path}: was changed elsewhere after it was opened here, and has been left as it "
                "is. Use Save as to keep your work."
            )
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        return _write_parts(database, split(saved), split(project))


def read(path: Path) -> tuple[Project, str]:
    """The project and its revision."""
    if journal_path(path).exists() and (whole := _read_without_journal(path)):
        return whole
    with _transaction(path, "BEGIN") as database:
        _check_tables(database)
        return assemble(partial(_read_part, database)), _revision(database)


def read_outline(path: Path) -> ProjectOutline:
    """Quick, as it reads no table or readings. For a file that nobody saves to."""
    with _transaction(path, "BEGIN", ignore_journal=True) as database:
        _check_tables(database)
        return outline(partial(_read_part, database))


def journal_path(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


def remove_needless_journal(path: Path) -> None:
    """Only for the holder of the project's lock, as the journal could be a running save's."""
    if journal_path(path).exists() and _read_without_journal(path):
        with path.open("rb+") as file:  # The killed save may not have got this far.
            os.fsync(file.fileno())
        journal_path(path).unlink(missing_ok=True)


def _read_without_journal(path: Path) -> tuple[Project, str] | None:
    """None unless the file, as it lies on the disk, is one whole save."""
    try:
        with _transaction(path, "BEGIN", ignore_journal=True) as database:
            _check_tables(database)
            if database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                return None
            revision = _revision(database)
            _, _, digest = revision.partition("-")  # The first release wrote none.
            if not revision or digest not in ("", _parts_digest(database)):
                return None
            return assemble(partial(_read_part, database)), revision
    except (sqlite3.DatabaseError, *MALFORMED):
        return None


def _parts_digest(database: sqlite3.Connection) -> str:
    """Tells one save from a mixture of two, in which each part has a right checksum."""
    checksums = database.execute("SELECT address, crc32 FROM parts ORDER BY address")
    return sha256(json.dumps(checksums.fetchall()).encode()).hexdigest()


def _check_tables(database: sqlite3.Connection) -> None:
    """A view or a trigger would be code from the file."""
    found = database.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")
    if {sql for (sql,) in found} != set(_TABLES):
        raise sqlite3.DatabaseError("its tables are not those of a project")


def _revision(database: sqlite3.Connection) -> str:
    return "".join(str(token) for (token,) in database.execute("SELECT token FROM revision"))


def _write_parts(
    database: sqlite3.Connection, old: Mapping[str, object], new: Mapping[str, object]
) -> str:
    for address in old:
        if new.get(address) is not old[address]:
            database.execute("DELETE FROM parts WHERE address = ?", (address,))
            database.execute("DELETE FROM chunks WHERE address = ?", (address,))
    for address, part in new.items():
        if old.get(address) is not part:
            _write_part(database, address, *encode(address, part))
    revision = f"{uuid4().hex}-{_parts_digest(database)}"
    database.execute("DELETE FROM revision")
    database.execute("INSERT INTO revision VALUES (?)", (revision,))
    return revision


def _write_part(database: sqlite3.Connection, address: str, value: Any, arrays: Arrays) -> None:
    layouts = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    text = json_text({"value": value, "arrays": layouts})
    checksum = zlib.crc32(text.encode())
    for index, array in enumerate(arrays.values()):
        content = array.ravel().view(np.uint8).data
        checksum = zlib.crc32(content, checksum)
        for start in range(0, len(content), _CHUNK_BYTES):
            row = (address, index, start, content[start : start + _CHUNK_BYTES])
            database.execute("INSERT INTO chunks VALUES (?, ?, ?, ?)", row)
    database.execute("INSERT INTO parts VALUES (?, ?, ?)", (address, text, checksum))


def _read_part(database: sqlite3.Connection, address: str) -> tuple[Any, Arrays]:
    found = database.execute("SELECT json, crc32 FROM parts WHERE address = ?", (address,))
    if (row := found.fetchone()) is None:
        raise KeyError(address)
    text, expected = row
    stored = json.loads(text)
    checksum = zlib.crc32(text.encode())
    arrays = {}
    for index, (name, dtype, shape) in enumerate(stored["arrays"]):
        if np.dtype(dtype).kind not in NUMERIC_KINDS:
            raise TypeError("an array does not hold numbers")
        content = bytearray()
        query = "SELECT bytes FROM chunks WHERE address = ? AND array = ? ORDER BY start"
        for (chunk,) in database.execute(query, (address, index)):
            content += chunk
        checksum = zlib.crc32(content, checksum)
        arrays[name] = np.frombuffer(content, dtype).reshape(shape)
    # SQLite notices damage to its own structure, but not to the values in it.
    if checksum != expected:
        raise ValueError("a checksum does not match")
    return stored["value"], arrays
