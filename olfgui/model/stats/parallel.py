"""Spreading independent pieces of work over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    """OLFGUI_THREADS, or else the cores that this process may use, up to eight."""
    stated = os.environ.get("OLFGUI_THREADS", "")
    if stated.isdecimal():
        return max(1, int(stated))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)


def limit_library_threads() -> None:
    """Our matrices are small and our own threads fill the cores, so BLAS threads only collide."""
    threadpool_limits(1)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, in the same order, for work that releases the GIL.

    Only a few items are under way at once, so a caller that stops reading stops the work.
    """
    threads = thread_count()
    waiting = iter(items)
    pool = ThreadPoolExecutor(threads, thread_name_prefix="olfgui-compute")
    try:
        running: deque[Future[Result]] = deque(
            pool.submit(work, item) for item in islice(waiting, 2 * threads)
        )
        while running:
            result = running.popleft().result()
            running.extend(pool.submit(work, item) for item in islice(waiting, 1))
            yield result
    finally:
        pool.shutdown(cancel_futures=True)
