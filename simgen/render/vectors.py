"""3-vectors as tuples, which kernels keep in registers. The arithmetic also works on tuples of SIMD lanes."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simgen.core.kernel import kernel
from simgen.world.assets import Vec3

Transform = tuple[Vec3, Vec3, Vec3, Vec3]
"""An affine transform, as the images of the x, y and z axes and of the origin."""


def as_vec3(values: ArrayLike) -> Vec3:
    """Three Python floats, so that a kernel is compiled for only one type."""
    x, y, z = np.asarray(values, dtype=np.float64).tolist()
    return x, y, z


@kernel
def dot(a: Vec3, b: Vec3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vec3, b: Vec3) -> Vec3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def negate(a: Vec3) -> Vec3:
    return -a[0], -a[1], -a[2]


@kernel
def scale(a: Vec3, factor: float) -> Vec3:
    return a[0] * factor, a[1] * factor, a[2] * factor


@kernel
def add_scaled(a: Vec3, b: Vec3, factor: float) -> Vec3:
    """a + b * factor."""
    return a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor


@kernel
def subtract(a: Vec3, b: Vec3) -> Vec3:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def multiply(a: Vec3, b: Vec3) -> Vec3:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@kernel
def lerp(a: Vec3, b: Vec3, fraction: float) -> Vec3:
    return add_scaled(a, subtract(b, a), fraction)


@kernel
def normalise(a: Vec3) -> Vec3:
    return scale(a, 1.0 / math.sqrt(dot(a, a) + 1e-60))


@kernel
def saturate(value: float) -> float:
    """Clamp to the range 0 to 1."""
    return min(1.0, max(0.0, value))


@kernel
def transform_direction(transform: Transform, a: Vec3) -> Vec3:
    return add_scaled(add_scaled(scale(transform[0], a[0]), transform[1], a[1]), transform[2], a[2])


@kernel
def transform_point(transform: Transform, a: Vec3) -> Vec3:
    return add_scaled(add_scaled(add_scaled(transform[3], transform[0], a[0]), transform[1], a[1]), transform[2], a[2])


@kernel
def get_row(array: Any, i: int) -> Vec3:
    """`array[i]` of an array (N, 3), in float64."""
    return 1.0 * array[i, 0], 1.0 * array[i, 1], 1.0 * array[i, 2]


@kernel
def set_row(array: Any, i: int, value: Vec3) -> None:
    array[i, 0], array[i, 1], array[i, 2] = value


@kernel
def get_vec3(array: Any, i: int, j: int) -> Vec3:
    """`array[i, j]` of an array (N, M, 3), in float64."""
    return 1.0 * array[i, j, 0], 1.0 * array[i, j, 1], 1.0 * array[i, j, 2]


@kernel
def set_vec3(array: Any, i: int, j: int, value: Vec3) -> None:
    array[i, j, 0], array[i, j, 1], array[i, j, 2] = value
