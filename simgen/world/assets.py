"""Assets: rigid assemblies of convex parts, addressed by their content.

An asset that came from a file also has a triangle mesh. The mesh is only drawn: collisions always use the parts.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from simgen.core.errors import InputError
from simgen.world.hashing import content_digest
from simgen.world.materials import Material

Vec2 = tuple[float, float]
Vec3 = tuple[float, float, float]
Shape = Literal["box", "cylinder", "cone", "sphere", "wedge", "hull"]

UPRIGHT: Vec3 = (0.0, 0.0, 0.0)
UNSCALED: Vec3 = (1.0, 1.0, 1.0)

_WEDGE_CORNERS = tuple((x, y, z) for y in (-0.5, 0.5) for x, z in ((-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5)))


@lru_cache(maxsize=4096)
def rotation_matrix(turn: Vec3) -> tuple[Vec3, Vec3, Vec3]:
    """The rows of the matrix that rotates by `turn`, in degrees about x, then y, then z."""
    cos_x, cos_y, cos_z = (math.cos(math.radians(angle)) for angle in turn)
    sin_x, sin_y, sin_z = (math.sin(math.radians(angle)) for angle in turn)
    return (
        (cos_y * cos_z, sin_x * sin_y * cos_z - cos_x * sin_z, cos_x * sin_y * cos_z + sin_x * sin_z),
        (cos_y * sin_z, sin_x * sin_y * sin_z + cos_x * cos_z, cos_x * sin_y * sin_z - sin_x * cos_z),
        (-sin_y, sin_x * cos_y, cos_x * cos_y),
    )


@dataclass(frozen=True)
class Part:
    """One convex solid that fills the box `size` around `centre`, in its asset's frame, and is then rotated about it.

    Cylinders, cones and spheres are symmetric about z, and a sphere may be squashed along it.
    A wedge is at full height at its -x end and slopes to nothing at +x.
    A hull wraps its `points`, which are given from -0.5 to 0.5 across the box.
    `turn` is in degrees about x, then y, then z. Objects may be placed on top of a part that is a `surface`.
    """

    shape: Shape
    size: Vec3
    centre: Vec3
    colour: str
    turn: Vec3 = UPRIGHT
    points: tuple[Vec3, ...] = ()
    material: Material = "plain"
    surface: bool = False

    def __post_init__(self) -> None:
        if (self.shape == "hull") != bool(self.points) or 0 < len(self.points) < 4:
            raise ValueError("a hull needs four points or more, and no other shape takes any")

    @cached_property
    def extent(self) -> tuple[Vec3, Vec3]:
        """The lower and upper corners of its axis-aligned bounding box."""
        if self.turn == UPRIGHT and self.shape != "hull":
            x, y, z = self.centre
            depth, width, height = self.size
            return (x - depth / 2, y - width / 2, z - height / 2), (x + depth / 2, y + width / 2, z + height / 2)
        rows = list(zip(self.centre, rotation_matrix(self.turn), strict=True))
        x0, y0, z0 = (middle - self._support(-x, -y, -z) for middle, (x, y, z) in rows)
        x1, y1, z1 = (middle + self._support(x, y, z) for middle, (x, y, z) in rows)
        return (x0, y0, z0), (x1, y1, z1)

    @property
    def bottom(self) -> float:
        return self.extent[0][2]

    @property
    def top(self) -> float:
        return self.extent[1][2]

    def _support(self, x: float, y: float, z: float) -> float:
        """The support function: how far it reaches from its centre along a unit vector of its own frame."""
        x *= self.size[0]
        y *= self.size[1]
        z *= self.size[2]
        match self.shape:
            case "box":
                return (abs(x) + abs(y) + abs(z)) / 2
            case "cylinder":
                return (math.hypot(x, y) + abs(z)) / 2
            case "sphere":
                return math.hypot(x, y, z) / 2
            case "cone":
                return max(z, math.hypot(x, y) - z) / 2
        return max(x * px + y * py + z * pz for px, py, pz in self.points or _WEDGE_CORNERS)

    def content(self) -> list[object]:
        """The values that its asset's id covers. Defaults are left out, so that a new field changes no id."""
        required: list[object] = [self.shape, self.size, self.centre, self.colour]
        optional: list[object] = [self.turn, self.points, self.material, self.surface]
        if optional == [UPRIGHT, (), "plain", False]:
            return required
        return required + optional


class MeshLod(NamedTuple):
    """A level of detail: `vertices` (N, 3) in metres, counter-clockwise `faces` (M, 3) and their sRGB `colours`."""

    vertices: NDArray[np.float32]
    faces: NDArray[np.int32]
    colours: NDArray[np.uint8]


@dataclass(frozen=True)
class AssetMesh:
    """A triangle mesh in its asset's frame, as `MeshLod`s from the finest to the coarsest. `id` is its content hash."""

    id: str
    levels: tuple[Any, ...] = field(compare=False, repr=False)


@dataclass(frozen=True)
class Asset:
    """A shape at its real size. Its origin is under its middle, and its front faces +x. Mass is in kg.

    With a `mesh`, pictures show the mesh, scaled by `mesh_scale`, and the parts are its convex decomposition.
    """

    parts: tuple[Part, ...]
    mass: float
    mesh: AssetMesh | None = None
    mesh_scale: Vec3 = UNSCALED

    @cached_property
    def id(self) -> str:
        """The hash of its content: equal assets have equal ids."""
        content: list[object] = [self.mass, [part.content() for part in self.parts]]
        if self.mesh is not None:
            content += [self.mesh.id, self.mesh_scale]
        return content_digest(content)[:16]

    @cached_property
    def size(self) -> Vec3:
        """The extent along x, y and z of the box, centred over the origin, that holds every part."""
        extents = [part.extent for part in self.parts]
        depth, width = (2 * max(max(-low[axis], high[axis]) for low, high in extents) for axis in (0, 1))
        return depth, width, max(high[2] for _, high in extents)

    def __hash__(self) -> int:
        return hash(self.id)


def make_mesh(levels: Sequence[MeshLod]) -> AssetMesh:
    """Convert the levels' arrays to their stored types, and hash them."""
    dtypes = (np.float32, np.int32, np.uint8)
    converted = tuple(MeshLod._make(map(np.ascontiguousarray, level, dtypes)) for level in levels)
    content = b"".join(len(array).to_bytes(8, "big") + array.tobytes() for level in converted for array in level)
    return AssetMesh(hashlib.sha256(content).hexdigest()[:16], converted)


def mesh_bytes(mesh: AssetMesh) -> bytes:
    """A safetensors file with `N/vertices`, `N/faces` and `N/colours` for each level N."""
    arrays = {f"{n}/{name}": array for n, level in enumerate(mesh.levels) for name, array in level._asdict().items()}
    return safetensors.numpy.save(arrays)


def read_mesh(path: Path) -> AssetMesh:
    """Read and validate a file that `mesh_bytes` made."""
    try:
        arrays = safetensors.numpy.load(path.read_bytes())
        levels = [MeshLod._make(arrays[f"{n}/{name}"] for name in MeshLod._fields) for n in range(len(arrays) // 3)]
    except OSError as error:
        raise InputError(f"Cannot read the mesh {path}: {error.strerror}. Restore it from a copy.") from None
    except (safetensors.SafetensorError, KeyError):
        levels = []
    if not levels or not all(_is_valid(level) for level in levels):
        raise InputError(f"The mesh {path} is damaged. Restore it from a copy.")
    return make_mesh(levels)


def _is_valid(level: MeshLod) -> bool:
    if any(array.ndim != 2 or array.shape[1] != 3 or not len(array) for array in level):
        return False
    in_range = level.faces.min() >= 0 and level.faces.max() < len(level.vertices)
    return bool(in_range and len(level.colours) == len(level.faces) and np.isfinite(level.vertices).all())
