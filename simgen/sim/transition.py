"""What `reward=` and `terminate=` functions are given."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from simgen.core.kernel import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Transition:
    """One step of a batch. Every array has a row for each slot, and a single environment is a batch of one.

    `stepped` is False for a slot that has been reset instead of moving. What a function gives for it is ignored.
    `progress` is how far the geodesic `distance` fell, `moved` the metres driven, and `reward` the built-in one.
    """

    observation: Mapping[str, NDArray[Any]]
    action: NDArray[Any]
    stepped: Bools
    world: Ints
    steps: Ints
    position: Floats
    yaw: Floats
    distance: Floats
    progress: Floats
    moved: Floats
    collided: Bools
    success: Bools
    reward: Floats
