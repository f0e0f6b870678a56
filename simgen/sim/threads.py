"""Threads that share a batch's slots. Kernels release the GIL, so they use every core.

Numba's own threading layers are left alone: with them, a process that has rendered cannot safely fork.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache


@cache
def _helpers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count() or 1, "simgen")


if hasattr(os, "register_at_fork"):
    # A forked child has the pool, but none of its threads.
    os.register_at_fork(after_in_child=_helpers.cache_clear)


def run_parallel(help_out: Callable[[], None], threads: int, own: Callable[[], None]) -> None:
    """Call `own`, while up to `threads` - 1 others call `help_out`. All take work from a store, which `own` empties.

    So a thread that starts late does less, and one that has not started by the end is not waited for.
    """
    others = [_helpers().submit(help_out) for _ in range(1, threads)]
    try:
        own()
    finally:
        for other in others:
            if not other.cancel():
                other.result()
