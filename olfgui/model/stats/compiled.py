"""How hot loops are compiled and cached. Importing this loads numba, so do it on first use."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

# Never `parallel=True`: numba aborts when two threads enter a parallel kernel.
_OPTIONS = {"nogil": True, "fastmath": True, "error_model": "numpy"}


def compiled(function: Callable[..., Any]) -> Any:
    """Compile `function` at its first call, and cache the machine code where that is possible.

    The cache follows the function's own file, so keep the kernels and constants it uses there.
    """
    kernel = numba.njit(**_OPTIONS)(function)
    # numba may find no folder to write to, or a new release may have moved what the cache uses.
    with suppress(Exception):
        from olfgui.model.stats.compiled_cache import CheckedCache

        kernel._cache = CheckedCache(function, _OPTIONS)
    return kernel
