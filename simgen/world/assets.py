"""Assets: rigid assemblies of convex parts, addressed by their content."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from simgen.world.canonical import digest

Vec2 = tuple[float, float]
Vec3 = tuple[float, float, float]
Shape = Literal["box", "cylinder", "cone", "sphere", "wedge"]


@dataclass(frozen=True)
class Part:
    """One convex solid that fills the box `size` around `centre`, in its asset's frame.

    Cylinders, cones and spheres are round about z, and a sphere may be squashed along it.
    A wedge is at full height at its -x end and slopes to nothing at +x.
    """

    shape: Shape
    size: Vec3
    centre: Vec3
    colour: str

    @property
    def bottom(self) -> float:
        return self.centre[2] - self.size[2] / 2

    @property
    def top(self) -> float:
        return self.centre[2] + self.size[2] / 2


@dataclass(frozen=True)
class Asset:
    """A shape at its real size. Its origin is under its middle, and its front faces +x. Mass is in kg."""

    parts: tuple[Part, ...]
    mass: float

    @cached_property
    def id(self) -> str:
        """The address of this content: equal assets have equal ids."""
        return digest([self.mass, [[p.shape, p.size, p.centre, p.colour] for p in self.parts]])[:16]

    @cached_property
    def size(self) -> Vec3:
        """The extent along x, y and z of the box, centred over the origin, that holds every part."""
        depth, width = (max(2 * abs(p.centre[axis]) + p.size[axis] for p in self.parts) for axis in (0, 1))
        return depth, width, max(part.top for part in self.parts)
