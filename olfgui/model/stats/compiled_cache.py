"""The cache of compiled loops. It stands on numba's internals, so `compiled` can do without it."""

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

_CHECKSUM_BYTES = sha256().digest_size


class CheckedCache(FunctionCache):
    """One file for each signature, used only if its checksum proves it whole and up to date.

    numba's own cache runs whatever bytes it finds, and after a failed or concurrent write its
    index can point at the code of another signature or of an earlier version.
    """

    def __init__(self, function: Callable[..., Any], options: object) -> None:
        super().__init__(function)
        source = Path(inspect.getfile(function)).read_bytes()
        self._origin = sha256(source + repr((numba.__version__, options)).encode()).digest()

    # A cache only saves time. Whether the disk or a change in numba makes it fail, go on without.

    def _load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):
            path = self._path(signature, context.codegen())
            content = path.read_bytes()
            checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == self._checksum(path, code):
                return self._impl.rebuild(context, pickle.loads(code))
        return None

    def _save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            if self._impl.check_cachable(result):
                path, code = self._path(signature, result.codegen), dumps(self._impl.reduce(result))
                path.write_bytes(self._checksum(path, code) + code)

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = sha256(repr(self._index_key(signature, codegen)).encode()).hexdigest()
        return Path(self.cache_path, f"{self._impl.filename_base}.{key[:16]}.nbc")

    def _checksum(self, path: Path, code: bytes) -> bytes:
        return sha256(self._origin + path.name.encode() + code).digest()
