"""How hot loops are compiled and cached. Importing this loads numba, so do it on first use."""

import inspect
import pickle
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

# Never `parallel=True`: numba aborts when two threads enter a parallel kernel.
_OPTIONS = {"nogil": True, "fastmath": True, "error_model": "numpy"}
_CHECKSUM_BYTES = sha256().digest_size


def compiled(function: Callable[..., Any]) -> Any:
    """Compile `function` at its first call, and cache the machine code where that is possible.

    The cache follows the function's own file, so keep the kernels and constants it uses there.
    """
    kernel = numba.njit(**_OPTIONS)(function)
    with suppress(OSError, RuntimeError, ValueError):  # numba finds no folder to write to.
        kernel._cache = _CheckedCache(function)
    return kernel


class _CheckedCache(FunctionCache):
    """One file for each signature, used only if its checksum proves it whole and up to date.

    numba's own cache runs whatever bytes it finds, and after a failed or concurrent write its
    index can point at the code of another signature or of an earlier version.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        source = Path(inspect.getfile(function)).read_bytes()
        self._origin = sha256(source + repr((numba.__version__, _OPTIONS)).encode()).digest()

    def _load_overload(self, signature: Any, context: Any) -> Any:
        path = self._path(signature, context.codegen())
        try:
            content = path.read_bytes()
        except OSError:
            return None
        checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum != self._checksum(path, code):
            return None
        return self._impl.rebuild(context, pickle.loads(code))

    def _save_overload(self, signature: Any, result: Any) -> None:
        if self._impl.check_cachable(result):
            path, code = self._path(signature, result.codegen), dumps(self._impl.reduce(result))
            with suppress(OSError):
                path.write_bytes(self._checksum(path, code) + code)

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = sha256(repr(self._index_key(signature, codegen)).encode()).hexdigest()
        return Path(self.cache_path, f"{self._impl.filename_base}.{key[:16]}.nbc")

    def _checksum(self, path: Path, code: bytes) -> bytes:
        return sha256(self._origin + path.name.encode() + code).digest()
