"""A pool of threads that share a batch's work. Kernels release the GIL, so they use every core.

Numba's own threading layers are left alone: with them, a process that has rendered cannot safely fork.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count() or 1, "simgen")


if hasattr(os, "register_at_fork"):
    # A forked child has the pool, but none of its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def run_parallel(worker: Callable[[], None], threads: int, own: Callable[[], None]) -> None:
    """Call `own` in this thread, while up to `threads` - 1 others call `worker`.

    All take work from one queue, which `own` must empty. So a thread that starts late does less, and one that has not
    started by the end is not waited for.
    """
    futures = [_pool().submit(worker) for _ in range(1, threads)]
    try:
        own()
    finally:
        for future in futures:
            if not future.cancel():
                future.result()
