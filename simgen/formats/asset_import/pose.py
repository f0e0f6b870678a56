"""Moving a mesh into an asset's frame: in metres, with z up, facing +x, and standing on the origin."""

import math
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from simgen.core.errors import InputError, unknown
from simgen.core.kernel import Floats
from simgen.formats.meshes.model import MeshError, MeshModel, MeshPiece
from simgen.formats.triangles import sample_surface
from simgen.scene.assets.designs import AssetDesign
from simgen.world.surfaces import asset_triangles

AXES = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1), "-x": (-1, 0, 0), "-y": (0, -1, 0), "-z": (0, 0, -1)}
UNITS = {"m": 1.0, "mm": 0.001, "cm": 0.01, "in": 0.0254, "ft": 0.3048}

# Limits on the longest side, in metres. The plausible ones apply when the user gives no size.
_MIN_LENGTH = 0.005
_MAX_LENGTH = 200.0
_MIN_PLAUSIBLE = 0.02
_MAX_PLAUSIBLE = 30.0
_MAX_PLAUSIBLE_UNITLESS = 20.0
_MAX_USUAL_UNITLESS = 4.0
_HEIGHT_TOLERANCE = 1.3
"""The factor by which a height may lie outside the range of the built-in asset of the same name."""
_BACK = (-1, 0)


@dataclass(frozen=True)
class AssetOptions:
    """The arguments of `add_asset` that say what a mesh file does not: its size, its axes and its mass."""

    height: float | None = None
    unit: str | None = None
    scale: float | None = None
    up: str | None = None
    front: str | None = None
    mass: float | None = None

    def __post_init__(self) -> None:
        for name in ("height", "scale", "mass"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and 0 < float(value) < math.inf):
                raise InputError(f"`{name}=` must be a number above 0, not {value!r}.")
        sizes = [name for name in ("height", "unit", "scale") if getattr(self, name) is not None]
        if len(sizes) > 1:
            raise InputError(f"`{sizes[0]}=` and `{sizes[1]}=` both set the size. Give one of them.")
        if self.unit is not None and self.unit not in UNITS:
            raise InputError(unknown("unit", self.unit, UNITS))
        for name in ("up", "front"):
            value = getattr(self, name)
            if value is None:
                continue
            axis = str(value).lower().removeprefix("+")
            if axis not in AXES:
                raise InputError(f"`{name}=` must be one of {', '.join(AXES)}, not {value!r}.")
            object.__setattr__(self, name, axis)

    @property
    def sets_size(self) -> bool:
        return any(value is not None for value in (self.height, self.unit, self.scale))


def choose_axes(model: MeshModel, options: AssetOptions) -> tuple[str, str]:
    """Return the file's axes that point up and to the front."""
    up = options.up or model.up
    front = options.front or next(axis for axis in (model.front, "-y", "z") if axis[-1] != up[-1])
    if front[-1] == up[-1]:
        raise MeshError(f"has {up} up, so its front cannot be {front}. Give another `front=`, or `up=` as well.")
    return up, front


def to_asset_frame(model: MeshModel, options: AssetOptions) -> tuple[list[MeshPiece], Floats]:
    """Return the pieces in an asset's frame, and their size in metres. Raises `MeshError` for an implausible size."""
    up, front = (np.array(AXES[axis], np.float64) for axis in choose_axes(model, options))
    rotation = np.column_stack([front, np.cross(up, front), up])
    boxes = np.array([(piece.corners.min(axis=(0, 1)), piece.corners.max(axis=(0, 1))) for piece in model.pieces])
    low = (boxes @ rotation).min(axis=(0, 1))
    high = (boxes @ rotation).max(axis=(0, 1))
    scale = _choose_scale(high - low, model, options)
    origin = np.array([*(low + high)[:2] / 2, low[2]])
    pieces = [replace(piece, corners=(piece.corners @ rotation - origin) * scale) for piece in model.pieces]
    return pieces, (high - low) * scale


def _choose_scale(size: Floats, model: MeshModel, options: AssetOptions) -> float:
    """Return the metres in one unit of the file."""
    if options.height is None:
        scale = options.scale or UNITS[options.unit or "m"]
    elif size[2] > 1e-6 * size.max():
        scale = options.height / size[2]
    else:
        raise MeshError("lies flat, so `height=` cannot set its size. Use `scale=`, or `up=` if it should stand.")
    length = size.max() * scale
    if options.sets_size and not _MIN_LENGTH <= length <= _MAX_LENGTH:
        raise MeshError(
            f"would be {_format_size(size * scale)} m, and an asset is {_MIN_LENGTH:g} to {_MAX_LENGTH:g} m long. "
            "Give its real height in metres with `height=`."
        )
    max_plausible = _MAX_PLAUSIBLE if model.in_metres else _MAX_PLAUSIBLE_UNITLESS
    if not options.sets_size and not _MIN_PLAUSIBLE <= length <= max_plausible:
        message = f"would be {_format_size(size)} m, which is implausible. "
        message += "Give its real height with `height=METRES`, or its unit with `unit=`."
        for unit in ("mm", "cm", "in"):
            if _MIN_PLAUSIBLE <= length * UNITS[unit] <= _MAX_PLAUSIBLE_UNITLESS:
                message += f' With `unit="{unit}"` it is {size[2] * UNITS[unit]:.3g} m high.'
        raise MeshError(message)
    return float(scale)


def size_warnings(
    size: Floats, model: MeshModel, options: AssetOptions, similar: tuple[str, AssetDesign] | None
) -> list[str]:
    """Warn of a size that is allowed but unlikely, in itself or compared with the `similar` built-in asset."""
    if options.sets_size:
        return []
    if similar is not None:
        name, design = similar
        low, high = design.height if isinstance(design.height, tuple) else (design.height, design.height)
        if not low / _HEIGHT_TOLERANCE <= size[2] <= high * _HEIGHT_TOLERANCE:
            return [
                f"A height of {size[2]:.3g} m is implausible if it is like the built-in {name}, which is about "
                f"{design.size()[2]:g} m high. Add it again with `height=METRES` `force=True`."
            ]
    elif not model.in_metres and size.max() > _MAX_USUAL_UNITLESS:
        return [
            f"The file names no unit, and {_format_size(size)} m is large. "
            "If that is implausible, add it again with `height=METRES` `force=True`."
        ]
    return []


def direction_warnings(
    corners: Floats, model: MeshModel, options: AssetOptions, similar: tuple[str, AssetDesign] | None
) -> list[str]:
    """Warn if the `similar` built-in asset is tall at its back, as seats are, and this mesh is tall on another side."""
    if similar is None or options.front is not None:
        return []
    name, design = similar
    if _tall_side(asset_triangles(design.make(design.size(), design.colours[0])).corners) != _BACK:
        return []
    side = _tall_side(corners)
    if side is None or side == _BACK:
        return []
    up, front = (np.array(AXES[axis]) for axis in choose_axes(model, options))
    likely_front = -side[0] * front - side[1] * np.cross(up, front)
    axis = next(axis for axis, direction in AXES.items() if (likely_front == direction).all())
    return [
        f'If it is like the built-in {name}, it faces the wrong way. Add it again with `front="{axis}"` `force=True`.'
    ]


def _tall_side(corners: Floats) -> tuple[int, int] | None:
    """Return the direction, along x or y, in which the top fifth of a mesh clearly lies off its centre.

    Returns None if there is no such direction, or if the top two fifths lean another way, as on a sofa with one tall
    arm.
    """
    points = sample_surface(corners, 2_000)[0]
    low, high = points.min(axis=0), points.max(axis=0)
    centred = (points - low) / np.maximum(high - low, 1e-9) - 0.5
    top = centred[centred[:, 2] > 0.3]
    if not len(top):
        return None
    x, y = (int(np.sign(offset)) if abs(offset) > 0.25 else 0 for offset in top[:, :2].mean(axis=0))
    if abs(x) + abs(y) != 1:
        return None
    upper_x, upper_y = centred[centred[:, 2] > 0.1, :2].mean(axis=0)
    along = x * upper_x + y * upper_y
    across = abs(y * upper_x + x * upper_y)
    return (x, y) if along > 2 * across else None


def _format_size(size: Floats) -> str:
    return " x ".join(f"{side:.3g}" if side < 1000 else f"{side:,.0f}" for side in size)
