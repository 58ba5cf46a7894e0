"""How hot loops are compiled. Importing this loads numba, so do it on first use."""

from numba import njit

# Never `parallel=True`: numba aborts when two threads enter a parallel kernel.
compiled = njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
