"""The timing method that the benchmarks share."""

import os
import platform
import statistics
import time
from collections.abc import Callable


def use_one_core() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def median_rates(contenders: dict[str, Callable[[], int]], rounds: int) -> dict[str, float]:
    """Median steps a second. Each contender returns its step count. They alternate, so noise affects all alike."""
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    # The first round is an untimed warm-up.
    for timed in [False] + [True] * rounds:
        for name, run in contenders.items():
            began = time.perf_counter()
            steps = run()
            if timed:
                rates[name].append(steps / (time.perf_counter() - began))
    return {name: statistics.median(values) for name, values in rates.items()}


def machine() -> str:
    return f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
