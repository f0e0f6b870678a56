"""Standing a model up, at its real size, over the origin and facing +x."""

from dataclasses import replace

import numpy as np

from simgen.core.kernel import Floats
from simgen.formats.asset_import.options import AXES, UNITS, AssetOptions
from simgen.formats.meshes.model import MeshError, MeshModel, MeshPiece
from simgen.formats.triangles import sample_surface
from simgen.scene.assets.designs import AssetDesign
from simgen.world.surfaces import asset_triangles

# The longest side, in metres, that is believed without the user's word, and that is possible at all.
_LEAST, _MOST, _MOST_WITHOUT_UNITS, _USUAL_WITHOUT_UNITS = 0.02, 30.0, 20.0, 4.0
_SMALLEST, _LARGEST = 0.005, 200.0
# How far a height may lie outside the range of the built-in asset of the same name.
_LEEWAY = 1.3


def axes(model: MeshModel, options: AssetOptions) -> tuple[str, str]:
    """The file's axes that point up and to the front."""
    up = options.up or model.up
    front = options.front or next(axis for axis in (model.front, "-y", "z") if axis[-1] != up[-1])
    if front[-1] == up[-1]:
        raise MeshError(f"has {up} up, so its front cannot be {front}. Give another --front, or --up as well.")
    return up, front


def posed(model: MeshModel, options: AssetOptions) -> tuple[list[MeshPiece], Floats]:
    """The pieces in an asset's frame, and their size. A size that cannot be meant is refused."""
    up, front = (np.array(AXES[axis], np.float64) for axis in axes(model, options))
    turn = np.column_stack([front, np.cross(up, front), up])
    bounds = np.array([(each.corners.min(axis=(0, 1)), each.corners.max(axis=(0, 1))) for each in model.pieces]) @ turn
    low, high = bounds.min(axis=(0, 1)), bounds.max(axis=(0, 1))
    factor = _factor(high - low, model, options)
    origin = np.array([*(low + high)[:2] / 2, low[2]])
    pieces = [replace(piece, corners=(piece.corners @ turn - origin) * factor) for piece in model.pieces]
    return pieces, (high - low) * factor


def _factor(size: Floats, model: MeshModel, options: AssetOptions) -> float:
    if options.height is None:
        factor = options.scale or UNITS[options.unit or "m"]
    elif size[2] > 1e-6 * size.max():
        factor = options.height / size[2]
    else:
        raise MeshError("lies flat, so --height cannot set its size. Use --scale, or --up if it should stand.")
    longest = size.max() * factor
    if options.sets_size:
        if not _SMALLEST <= longest <= _LARGEST:
            raise MeshError(
                f"would be {dimensions(size * factor)} m, and an asset is {_SMALLEST:g} to {_LARGEST:g} m long. "
                "Give its real height in metres with --height."
            )
    elif not _LEAST <= longest <= (_MOST if model.in_metres else _MOST_WITHOUT_UNITS):
        likely = [unit for unit in ("mm", "cm", "in") if _LEAST <= longest * UNITS[unit] <= _MOST_WITHOUT_UNITS]
        guesses = "".join(f" With --unit {unit} it is {size[2] * UNITS[unit]:.3g} m high." for unit in likely)
        raise MeshError(
            f"would be {dimensions(size)} m, which is implausible. "
            f"Give its real height with --height METRES, or its unit with --unit.{guesses}"
        )
    return float(factor)


def doubts(
    size: Floats, model: MeshModel, options: AssetOptions, namesake: tuple[str, AssetDesign] | None
) -> list[str]:
    """Warnings about a size that is possible but unlikely, by itself or beside a built-in asset of that name."""
    if options.sets_size:
        return []
    if namesake is not None:
        name, design = namesake
        least, most = design.height if isinstance(design.height, tuple) else (design.height,) * 2
        if not least / _LEEWAY <= size[2] <= most * _LEEWAY:
            return [
                f"A height of {size[2]:.3g} m is implausible if it is like the built-in {name}, which is about "
                f"{design.size()[2]:g} m high. Add it again with --height METRES --force."
            ]
    elif not model.in_metres and size.max() > _USUAL_WITHOUT_UNITS:
        return [
            f"The file names no unit, and {dimensions(size)} m is large. "
            "If that is implausible, add it again with --height METRES --force."
        ]
    return []


def wrong_way_round(
    corners: Floats, model: MeshModel, options: AssetOptions, namesake: tuple[str, AssetDesign] | None
) -> list[str]:
    """A warning if the built-in asset of that name is tall at its back, as seats are, and this is tall elsewhere."""
    if namesake is None or options.front is not None:
        return []
    name, design = namesake
    if _tall_side(asset_triangles(design.make(design.size(), design.colours[0])).corners) != (-1, 0):
        return []
    if (side := _tall_side(corners)) is None or side == (-1, 0):
        return []
    up, front = (np.array(AXES[axis]) for axis in axes(model, options))
    likely = -side[0] * front - side[1] * np.cross(up, front)
    axis = next(axis for axis, direction in AXES.items() if (likely == direction).all())
    return [f"If it is like the built-in {name}, it faces the wrong way. Add it again with --front {axis} --force."]


def _tall_side(corners: Floats) -> tuple[int, int] | None:
    """The direction, along x or y, in which the top fifth clearly lies off the middle.

    None if what is just below that leans another way, as the back of a sofa with one tall arm does.
    """
    points = sample_surface(corners, 2_000)[0]
    low, high = points.min(axis=0), points.max(axis=0)
    shares = (points - low) / np.maximum(high - low, 1e-9) - 0.5
    if not len(top := shares[shares[:, 2] > 0.3]):
        return None
    x, y = (int(np.sign(offset)) if abs(offset) > 0.25 else 0 for offset in top[:, :2].mean(axis=0))
    if abs(x) + abs(y) != 1:
        return None
    upper_x, upper_y = shares[shares[:, 2] > 0.1, :2].mean(axis=0)
    along, across = x * upper_x + y * upper_y, abs(y * upper_x + x * upper_y)
    return (x, y) if along > 2 * across else None


def dimensions(size: Floats) -> str:
    return " x ".join(f"{side:.3g}" if side < 1000 else f"{side:,.0f}" for side in size)
