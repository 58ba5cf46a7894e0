"""Arrays that wait on disk until they are asked for, so that a day of readings takes no memory.

They go to scratch files of their own and are not read back from the project file, which can be
replaced, disconnected or saved without them while an undo step still needs them.
"""

import tempfile
import threading
import weakref
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olfgui.model.folders import user_folder

_SCRATCH_BYTES = 1 << 26


class _Scratch:
    """Has no name, and is gone with the last array in it or with the process."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile(dir=user_folder("cache"), buffering=0)  # noqa: SIM115
        self.size = 0
        weakref.finalize(self, self.file.close)


_lock = threading.Lock()
_latest: list[_Scratch] = []


class DiskBackedArrays(Mapping[str, NDArray[Any]]):
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._places: dict[str, tuple[int, int, np.dtype[Any], tuple[int, ...]]] = {}
        with _lock:
            if not _latest or _latest[0].size > _SCRATCH_BYTES:
                _latest[:] = [_Scratch()]
            self._scratch = scratch = _latest[0]
            for name, array in arrays.items():
                scratch.file.seek(scratch.size)
                if scratch.file.write(array.tobytes()) != array.nbytes:
                    raise OSError("the disk is full")
                self._places[name] = scratch.size, array.nbytes, array.dtype, array.shape
                scratch.size += array.nbytes

    def __getitem__(self, name: str) -> NDArray[Any]:
        start, length, dtype, shape = self._places[name]
        with _lock:
            self._scratch.file.seek(start)
            return np.frombuffer(self._scratch.file.read(length), dtype).reshape(shape)

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def disk_backed(arrays: Mapping[str, NDArray[Any]]) -> Mapping[str, NDArray[Any]]:
    """For a `Record` of a kind in `DISK_BACKED_KINDS`. On a full disk, they stay in memory."""
    try:
        return DiskBackedArrays(arrays)
    except OSError:
        return arrays
