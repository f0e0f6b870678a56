"""Seeded noise. Each environment has a random stream for each kind, so no other environment or kind changes it."""

import math
from typing import Any

import numpy as np

from simgen.core.kernel import kernel
from simgen.sim.state import NOISE_KINDS

LIDAR, DEPTH, RGB, ODOMETRY, ACTUATION = range(NOISE_KINDS)


def new_streams(rng: np.random.Generator) -> Any:
    """Return the seeds of an episode's streams. `rng` is not advanced, so noise does not change the episodes."""
    return rng.spawn(1)[0].integers(2**64, size=NOISE_KINDS, dtype=np.uint64)


@kernel
def random_bits(state: Any, kind: int) -> Any:
    """Return the next 64 bits of an environment's stream, by SplitMix64."""
    bits = state.streams[kind] + np.uint64(0x9E3779B97F4A7C15)
    state.streams[kind] = bits
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def normal(state: Any, kind: int) -> float:
    """Return a standard normal sample, by the Box-Muller transform."""
    bits = random_bits(state, kind)
    u1 = (float(bits >> np.uint64(32)) + 0.5) / 2**32
    u2 = float(bits & np.uint64(0xFFFFFFFF)) / 2**32
    return math.sqrt(-2 * math.log(u1)) * math.cos(2 * math.pi * u2)


@kernel
def noisy_motion(state: Any, kind: int, length: float, turn: float, std: float) -> tuple[float, float]:
    """Return a motion in metres and degrees with Gaussian errors, whose standard deviation is `std` times each value.

    Driving also veers, with a standard deviation of `std` radians for each metre.
    """
    veer = math.degrees(length) * normal(state, kind)
    noisy_length = length * (1 + std * normal(state, kind))
    noisy_turn = turn + std * (turn * normal(state, kind) + veer)
    return noisy_length, noisy_turn
