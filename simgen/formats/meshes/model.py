"""What every mesh reader gives: painted triangles, in the file's own axes and units."""

from dataclasses import dataclass, field

import numpy as np

from simgen.core.errors import InputError
from simgen.core.kernel import Bools, Floats
from simgen.formats.textures import Texture, to_linear

MAX_TRIANGLES = 5_000_000
UNPAINTED = to_linear(np.array([176, 168, 156]) / 255)
NO_LINES = "Its points and lines are left out, since they have no surface."
NO_UVS = "Its texture coordinates are missing, so the colours of its textures are left out."


class MeshError(InputError):
    """Why a mesh file is refused, worded to follow the file's name."""


def damaged(cause: str) -> MeshError:
    return MeshError(f"is damaged: {cause}. Export or download it again.")


def require_manageable(triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        raise MeshError(f"has over {MAX_TRIANGLES:,} triangles. Decimate it in a modelling program first.")


@dataclass(frozen=True)
class MeshPiece:
    """Triangles of one material. `corners` is (N, 3, xyz), and `tints` is (N, 3, linear RGB).

    A `texture` multiplies the tints. Its `uvs` are (N, 3, uv), from the picture's top left corner.
    """

    corners: Floats
    tints: Floats
    texture: Texture | None = None
    uvs: Floats | None = None

    def only(self, chosen: Bools) -> "MeshPiece":
        if chosen.all():
            return self
        return MeshPiece(
            self.corners[chosen], self.tints[chosen], self.texture, None if self.uvs is None else self.uvs[chosen]
        )


def make_piece(corners: Floats, tints: Floats, texture: Texture | None = None, uvs: Floats | None = None) -> MeshPiece:
    """A piece whose `tints` may be one colour for all of it."""
    if not np.isfinite(corners).all():
        raise damaged("some coordinates are NaN or infinite")
    if not np.isfinite(tints).all() or (uvs is not None and not np.isfinite(uvs).all()):
        raise damaged("some colours or texture coordinates are NaN or infinite")
    spread = np.broadcast_to(np.clip(tints, 0, 1), corners.shape)
    return MeshPiece(corners, spread) if texture is None or uvs is None else MeshPiece(corners, spread, texture, uvs)


@dataclass
class MeshModel:
    """A file's contents, and its format's habits: which way is `up` and `front`, and whether it is `in_metres`.

    `warnings` say what the file holds that the pieces do not.
    """

    up: str
    front: str
    in_metres: bool = False
    pieces: list[MeshPiece] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
