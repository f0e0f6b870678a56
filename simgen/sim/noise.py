"""Seeded noise. Each slot has a stream for each kind, so no other slot and no other kind changes it."""

import math
from typing import Any

import numpy as np

from simgen.core.kernel import kernel
from simgen.sim.state import NOISE_KINDS

LIDAR, DEPTH, RGB, ODOMETRY, ACTUATION = range(NOISE_KINDS)


def new_streams(rng: np.random.Generator) -> Any:
    """The starts of an episode's streams. Nothing is drawn from `rng`, so noise does not change which episodes come."""
    return rng.spawn(1)[0].integers(2**64, size=NOISE_KINDS, dtype=np.uint64)


@kernel
def random_bits(slot: Any, kind: int) -> Any:
    """The next 64 bits of a slot's stream, by SplitMix64."""
    bits = slot.streams[kind] = slot.streams[kind] + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def normal(slot: Any, kind: int) -> float:
    """A standard normal number, by the Box-Muller transform."""
    bits = random_bits(slot, kind)
    size, turn = (float(bits >> np.uint64(32)) + 0.5) / 2**32, float(bits & np.uint64(0xFFFFFFFF)) / 2**32
    return math.sqrt(-2 * math.log(size)) * math.cos(2 * math.pi * turn)


@kernel
def disturbed(slot: Any, kind: int, length: float, turn: float, share: float) -> tuple[float, float]:
    """A motion in metres and degrees, each off by a random `share` of itself.

    Driving also veers, by that share of a radian for each metre.
    """
    veer = math.degrees(length) * normal(slot, kind)
    return length * (1 + share * normal(slot, kind)), turn + share * (turn * normal(slot, kind) + veer)
