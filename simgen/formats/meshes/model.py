"""The result of every mesh reader, and the errors and warnings that the readers share."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from simgen.core.errors import InputError
from simgen.core.kernel import Bools, Bytes, Floats
from simgen.formats.companions import find_companion, is_network_address, quote
from simgen.formats.textures import ImageTexture, decode_image, to_linear

MAX_TRIANGLES = 5_000_000
DEFAULT_COLOUR = to_linear(np.array([176, 168, 156]) / 255)
LINES_WARNING = "Its points and lines are left out, since they have no surface."
UVS_WARNING = "Its texture coordinates are missing, so the colours of its textures are left out."
NUMBER_PATTERN = r"[-+]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?|(?i:nan|inf(?:inity)?))"


class MeshError(InputError):
    """The reason that a mesh file is refused, worded to follow the file's name."""


def damage_error(cause: str) -> MeshError:
    """Return the error for a damaged file."""
    return MeshError(f"is damaged: {cause}. Export or download it again.")


def line_error(number: int, line: str, expected: str) -> MeshError:
    """Return the error for a bad line of a text file."""
    remedy = "Export it with decimal points." if "," in line else "Export or download it again."
    return MeshError(f"is damaged: line {number}, {quote(line.strip())}, should be {expected}. {remedy}")


def check_triangle_count(count: int) -> None:
    """Raise `MeshError` if there are more than `MAX_TRIANGLES`."""
    if count > MAX_TRIANGLES:
        raise MeshError(f"has over {MAX_TRIANGLES:,} triangles. Decimate it in a modelling program first.")


def check_finite(points: Floats) -> None:
    """Raise `MeshError` if a coordinate is NaN or infinite."""
    if not np.isfinite(points).all():
        raise damage_error("some coordinates are NaN or infinite")


@dataclass(frozen=True)
class MeshPiece:
    """The triangles of one material.

    Attributes:
        corners: (N, 3, xyz).
        colours: (N, 3, linear RGB).
        texture: An image that multiplies the colours.
        uvs: (N, 3, uv), from the image's top left corner.
    """

    corners: Floats
    colours: Floats
    texture: ImageTexture | None = None
    uvs: Floats | None = None

    def select(self, mask: Bools) -> "MeshPiece":
        """Return the triangles for which `mask` is true."""
        if mask.all():
            return self
        uvs = None if self.uvs is None else self.uvs[mask]
        return MeshPiece(self.corners[mask], self.colours[mask], self.texture, uvs)


def make_piece(
    corners: Floats, colours: Floats, texture: ImageTexture | None = None, uvs: Floats | None = None
) -> MeshPiece:
    """Return a piece whose numbers are all finite. `colours` are broadcast to the corners."""
    check_finite(corners)
    if not np.isfinite(colours).all() or (uvs is not None and not np.isfinite(uvs).all()):
        raise damage_error("some colours or texture coordinates are NaN or infinite")
    colours = np.broadcast_to(np.clip(colours, 0, 1), corners.shape)
    if texture is None or uvs is None:
        return MeshPiece(corners, colours)
    return MeshPiece(corners, colours, texture, uvs)


def flip_v(uvs: Floats) -> Floats:
    """Move the origin of texture coordinates from the image's bottom left corner to its top left."""
    return np.asarray(uvs * (1, -1) + (0, 1))


@dataclass
class MeshModel:
    """The contents of a mesh file, in the file's own axes and units.

    Attributes:
        up: The axis that points up by the format's convention, such as "y".
        front: The axis that a model faces by that convention.
        in_metres: Whether the format fixes the unit.
        pieces: The triangles, by material.
        warnings: Messages about anything in the file that was left out.
    """

    up: str
    front: str
    in_metres: bool = False
    pieces: list[MeshPiece] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def warn(self, message: str) -> None:
        """Add a warning, unless it is there already."""
        if message not in self.warnings:
            self.warnings.append(message)


def read_texture_file(folder: Path, name: str, model: MeshModel) -> Bytes | None:
    """Return the pixels of a texture file. Without them the shape is still right, so a failure is only a warning."""
    path = find_companion(folder, name)
    if path is None:
        cause = "is a network address, which is never fetched" if is_network_address(name) else "is missing"
        model.warn(f"The texture {quote(name)} {cause}, so its colours are left out. Put it beside the mesh.")
        return None
    pixels = decode_image(path.read_bytes())
    if pixels is None:
        model.warn(f"The texture {quote(name)} cannot be read, so its colours are left out. Save it as PNG or JPEG.")
    return pixels
