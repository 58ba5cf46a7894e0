"""The SQLite side of the project file: its header, its tables, and parts going in and out."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.json_text import json_text
from olfgui.model.project.codec import Arrays
from olfgui.model.project.parts import assemble, encode, split
from olfgui.model.project.project import NUMERIC_KINDS, Project

APPLICATION_ID = int.from_bytes(b"olfg")
FORMAT_VERSION = 2
"""A reader of format 1 would pass over scales and outcomes, and so give other means."""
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
    version, application = int.from_bytes(header[60:64]), int.from_bytes(header[68:72])
    if not header.startswith(b"SQLite format 3\0") or application != APPLICATION_ID or not version:
        raise InputError(f"{path}: is not an olfgui project, or is damaged.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path}: was saved by a newer olfgui (format {version}; this one reads format "
            f"{FORMAT_VERSION}). Update olfgui to open it. The file has not been changed."
        )


@contextmanager
def _transaction(path: Path, begin: str) -> Iterator[sqlite3.Connection]:
    # A connection per transaction suits any thread, and outlasts a network share's dropouts.
    with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)) as database:
        database.executescript(
            "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; PRAGMA secure_delete = ON;"
            f"PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; {begin}"
        )
        with database:
            yield database


def write_new(path: Path, project: Project) -> str:
    """Write a whole file. Returns its revision, a token that changes with every save."""
    with _transaction(path, "PRAGMA auto_vacuum = FULL; BEGIN IMMEDIATE") as database:
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        for table in _TABLES:
            database.execute(table)
        return _write_parts(database, {}, split(project))


def write_changes(path: Path, revision: str, saved: Project, project: Project) -> str:
    """Turn a file that holds `saved` into one that holds `project`. Returns the new revision."""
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
    with _transaction(path, "BEGIN") as database:
        _check_tables(database)
        return assemble(partial(_read_part, database)), _revision(database)


def settle_journal(path: Path) -> None:
    """Leave no journal of a killed save, which SQLite would play into the next file at `path`."""
    journal = path.with_name(f"{path.name}-journal")
    if journal.exists() and path.exists():
        try:
            with _transaction(path, "BEGIN IMMEDIATE"):
                pass  # Beginning is what takes the killed save back.
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            pass  # Not a database, so the journal is of no use to it.
    journal.unlink(missing_ok=True)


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
    revision = uuid4().hex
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
