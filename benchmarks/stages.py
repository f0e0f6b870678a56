"""The time that each stage of making a world takes, from timers around the real pipeline's own calls."""

import importlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from unittest import mock

from simgen.checks.runner import WORLD_CHECKS

_CALLS = {
    "program": ("simgen.generation.family", "run_program"),
    "solver": ("simgen.generation.family", "assemble"),
    "episodes": ("simgen.checks.navigation.check", "sample_episodes"),
    "difficulty": ("simgen.checks.runner", "measure_difficulty"),
}

BUILDING = ("program", "solver", *WORLD_CHECKS, "episodes", "difficulty", "other")
"""The stages of a checked world. Work that checks share is charged to the first that needs it."""
STAGES = (*BUILDING, "preview", "writing")


class Stopwatch:
    """A profiler of the pipeline's stages. `seconds` has each stage's self time, which excludes nested stages."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.seconds: Counter[str] = Counter()
        self._clock = clock

    def timed(self, stage: str, function: Callable) -> Callable:
        def run(*arguments, **options):
            began = self._clock()
            counted = self.seconds.total()
            try:
                return function(*arguments, **options)
            finally:
                self.seconds[stage] += self._clock() - began - (self.seconds.total() - counted)

        return run

    @contextmanager
    def watching(self) -> Iterator[None]:
        with ExitStack() as stack:
            for stage, (name, call) in _CALLS.items():
                module = importlib.import_module(name)
                stack.enter_context(mock.patch.object(module, call, self.timed(stage, getattr(module, call))))
            checks = {name: self.timed(name, check) for name, check in WORLD_CHECKS.items()}
            stack.enter_context(mock.patch.dict(WORLD_CHECKS, checks))
            yield
