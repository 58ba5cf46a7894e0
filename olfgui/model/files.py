"""Writing files so that a failure leaves the earlier ones whole."""

import codecs
import os
import shutil
import sqlite3
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from olfgui.model.errors import InputError

type FileContent = bytes | Iterable[bytes]
"""A large file comes in chunks, so that it is never in memory as a whole."""

PROJECT_APPLICATION_ID = b"olfg"
"""Stands at byte 68 of a project file's SQLite header."""
DRAFT_SUFFIX = ".olfgui-draft"
_LOCK = ".lock"


def write_file(path: Path, content: FileContent) -> None:
    """Write the whole file, or raise InputError and leave the earlier one as it was."""
    write_files({path: content})


def write_text(path: Path, pieces: Iterable[str], encoding: str = "utf-8") -> None:
    """As `write_file`, for text. Line ends are written as they are given."""
    write_file(path, codecs.iterencode(pieces, encoding))


def write_files(contents: Mapping[Path, FileContent]) -> None:
    """Write files that belong together. None is replaced until all are on the disk."""
    for path in contents:
        check_output(path)
    with ExitStack() as stack:
        for path, content in contents.items():
            with stack.enter_context(replacing(path)).open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
                file.flush()
                os.fsync(file.fileno())


def check_output(path: Path) -> None:
    """Raise InputError if an export cannot be written to `path`, or must not replace it."""
    with _explaining(path):
        _check_replaceable(path)
        if not path.exists():
            return
        with path.open("rb+") as file:  # Windows refuses this while Excel has the file open.
            header = file.read(72)
    if header.startswith(b"SQLite format 3\0") and header[68:] == PROJECT_APPLICATION_ID:
        raise InputError(f"{path}: is an olfgui project. Choose another name.")


def is_write_protected(path: Path) -> bool:
    """Also for an administrator, whom the system lets write to any file."""
    writable = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
    return path.exists() and not (path.stat().st_mode & writable and os.access(path, os.W_OK))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty draft, which takes the place of `path` if the block ends without an error.

    For writers that need a path, such as SQLite. Close the draft before the block ends.
    """
    with draft_folder(path) as folder:
        target = path.resolve()
        draft = folder / f".draft{target.suffix}"
        draft.touch()
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)


@contextmanager
def draft_folder(path: Path) -> Iterator[Path]:
    """Yield a hidden folder beside `path` for the work on that file, and remove it afterwards.

    An OSError in the block becomes an InputError that names `path`.
    """
    with _explaining(path), ExitStack() as stack:
        _check_replaceable(path)
        target = path.resolve()
        remove_abandoned_drafts(target.parent)
        folder = target.with_name(f".{target.name[:50]}.{token_hex(4)}{DRAFT_SUFFIX}")
        folder.mkdir()
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        with suppress(sqlite3.Error):  # Where nobody can lock, nobody clears drafts away.
            stack.enter_context(_locked(folder))
        yield folder


def remove_abandoned_drafts(folder: Path) -> None:
    """Remove what killed writers left in `folder`. Every write does this for its own folder."""
    for drafts in folder.glob(f".*{DRAFT_SUFFIX}"):
        with suppress(OSError, sqlite3.Error):
            # A writer locks before it adds a file, so a folder without one may be a new writer's.
            if not drafts.is_symlink() and any(each.name != _LOCK for each in drafts.iterdir()):
                with _locked(drafts):
                    pass
                shutil.rmtree(drafts)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every system, also between threads, and ends with its process."""
    with closing(sqlite3.connect(folder / _LOCK, timeout=0)) as holder:
        holder.executescript("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE")
        yield


def _check_replaceable(path: Path) -> None:
    if not path.resolve().parent.is_dir():
        raise OSError("its folder does not exist")
    if path.exists() and not path.is_file():
        raise OSError("it is a folder or a device")
    if is_write_protected(path):
        raise OSError("it is write-protected")


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}.") from error
