"""A contender in a process of its own, which is pinned to its cores and has its libraries' threading disabled."""

import importlib
import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from unittest import mock

import numpy as np

# With no threads of its own, llvmpipe draws in the thread that calls it.
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")} | {
    "LP_NUM_THREADS": "0",
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "MESA_NO_ERROR": "1",
}
_TRIALS = 3
_WARM_UP = 4
_TRIAL_FRAMES = 48


@dataclass(frozen=True)
class Contender:
    """A simulator or renderer to time, which is implemented in benchmarks/peers/`module`.py.

    That module's `settings(walk, side, **options)` yields a name and a `Loop` factory for each configuration.
    `remedy` is the install command, and `variables` go into its environment. `clock` overrides the run's clock.
    """

    name: str
    module: str
    remedy: str = ""
    cores: int = 1
    options: dict = field(default_factory=dict)
    variables: dict = field(default_factory=dict)
    clock: Callable[[], float] | None = None


class UnavailableError(Exception):
    """The error for a contender that cannot run on this machine."""


class Worker:
    """A handle to the process in which one contender runs."""

    def __init__(self, contender, clock=time.perf_counter):
        self.contender = contender
        self._clock = contender.clock or clock
        self._process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        # Libraries read these as they load, so the process must start with them set.
        with mock.patch.dict(os.environ, _ONE_THREAD | contender.variables):
            self._call(_set_up_process, contender.cores)

    def prepare(self, walk, side):
        """Open the contender's fastest setting, and give its name. Raises `UnavailableError` if it cannot run."""
        try:
            return self._call(_prepare, self.contender, walk, side, self._clock)
        except Exception as error:
            if not self.contender.remedy:
                raise
            raise UnavailableError(f"{type(error).__name__}: {error}".splitlines()[0]) from error

    def rate(self):
        """Frames a second over one whole loop."""
        return self._call(_rate, self._clock)

    def pictures(self):
        """The colours, or None, and the depths of each frame of the loop."""
        return self._call(_pictures)

    def close(self):
        with self._process, suppress(BrokenExecutor):
            self._call(_close)

    def _call(self, function, *arguments):
        return self._process.submit(function, *arguments).result()


# The rest runs in the contender's process.
_open = ExitStack()
_loop = None


def _set_up_process(cores):
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    # What a library prints must not end up in the table.
    os.dup2(2, 1)


def _prepare(contender, walk, side, clock):
    module = importlib.import_module(f"benchmarks.peers.{contender.module}")
    factories = dict(module.settings(walk, side, **contender.options))

    def trial(name):
        _switch_to(factories[name])
        _rate(clock, _WARM_UP)
        return _rate(clock, _TRIAL_FRAMES), name

    # The settings take turns, so that a slow spell of the machine does not choose among them.
    best = max(map(trial, list(factories) * _TRIALS))[1] if len(factories) > 1 else next(iter(factories))
    _switch_to(factories[best])
    _rate(clock, max(1, _loop.length // 4))
    return best


def _switch_to(factory):
    global _loop
    _close()
    _loop = _open.enter_context(factory())


def _close():
    _open.close()


def _rate(clock, max_steps=None):
    _loop.restart()
    steps = range(_loop.length)[:max_steps]
    step = _loop.step
    began = clock()
    for number in steps:
        step(number)
    return len(steps) * _loop.batch / (clock() - began)


def _pictures():
    _loop.restart()
    pictures = map(_loop.step, range(_loop.length))
    return [(None if colours is None else np.array(colours), np.array(depths)) for colours, depths in pictures]
