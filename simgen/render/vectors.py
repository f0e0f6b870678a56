"""Three-vectors as tuples, which kernels keep in registers."""

import math
from typing import Any

from simgen.core.kernel import kernel
from simgen.world.assets import Vec3


@kernel
def dot(a: Vec3, b: Vec3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vec3, b: Vec3) -> Vec3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def scaled(a: Vec3, factor: float) -> Vec3:
    return a[0] * factor, a[1] * factor, a[2] * factor


@kernel
def moved(a: Vec3, along: Vec3, amount: float) -> Vec3:
    return a[0] + along[0] * amount, a[1] + along[1] * amount, a[2] + along[2] * amount


@kernel
def minus(a: Vec3, b: Vec3) -> Vec3:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def times(a: Vec3, b: Vec3) -> Vec3:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@kernel
def mixed(a: Vec3, b: Vec3, share: float) -> Vec3:
    return moved(a, minus(b, a), share)


@kernel
def unit(a: Vec3) -> Vec3:
    return scaled(a, 1.0 / math.sqrt(dot(a, a) + 1e-60))


@kernel
def clamped(value: float) -> float:
    return min(1.0, max(0.0, value))


@kernel
def row(table: Any, n: int) -> Vec3:
    return 1.0 * table[n, 0], 1.0 * table[n, 1], 1.0 * table[n, 2]


@kernel
def vector(table: Any, n: int, k: int) -> Vec3:
    return 1.0 * table[n, k, 0], 1.0 * table[n, k, 1], 1.0 * table[n, k, 2]


@kernel
def put(table: Any, n: int, value: Vec3) -> None:
    table[n, 0], table[n, 1], table[n, 2] = value
