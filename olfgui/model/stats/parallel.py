"""Spreading independent pieces of work over the cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from itertools import islice

from threadpoolctl import threadpool_limits

THREAD_NAME = "olfgui-compute"


def thread_count() -> int:
    """OLFGUI_THREADS, or else the cores that this process may use, up to eight."""
    stated = os.environ.get("OLFGUI_THREADS", "")
    if stated.isdecimal():
        return max(1, int(stated))
    return min(os.process_cpu_count() or 1, 8)


def limit_library_threads() -> None:
    """Our matrices are small and our own threads fill the cores, so BLAS threads only collide."""
    threadpool_limits(1)


def in_parallel[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Like `map`, in the same order, for work that releases the GIL.

    Only a few items are under way at once, so a caller that stops reading stops the work.
    """
    threads, waiting = thread_count(), iter(items)
    if threading.current_thread().name.startswith(THREAD_NAME):
        yield from map(work, waiting)  # Waiting for the pool from within it would never end.
        return
    running: deque[Future[Result]] = deque()
    try:
        while True:
            for item in islice(waiting, 2 * threads - len(running)):
                running.append(_pool(threads).submit(work, item))
            if not running:
                return
            yield running.popleft().result()
    finally:
        wait([future for future in running if not future.cancel()])


def in_background[Result](work: Callable[[], Result]) -> Callable[[], Result]:
    """Start `work` on another core. The function returned gives its result."""
    future = _pool(thread_count()).submit(work)
    return lambda: work() if future.cancel() else future.result()


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    """One for all callers: more threads than cores would crowd out the window's own."""
    return ThreadPoolExecutor(threads, thread_name_prefix=THREAD_NAME)


# A forked child has none of its parent's threads.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
