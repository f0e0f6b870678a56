"""What the loop asks of a coder, and what it tells the coder in return."""

from dataclasses import dataclass
from typing import Protocol

from simgen.generation.family import Family, Trial


@dataclass(frozen=True)
class Attempt:
    """A program, and the first few candidates that were built from it."""

    family: Family
    trials: tuple[Trial, ...]

    @property
    def best(self) -> Trial:
        return min(self.trials, key=lambda trial: trial.badness)


class Coder(Protocol):
    def write(self, request: str, best: Attempt | None, round_number: int) -> Family:
        """A program for a request. From round 1 on, `best` is the attempt to repair."""
        ...
