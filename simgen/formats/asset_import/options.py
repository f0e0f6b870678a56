"""What a user may say about a mesh that its file does not."""

import math
from dataclasses import dataclass
from numbers import Real

from simgen.core.errors import InputError, unknown

AXES = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1), "-x": (-1, 0, 0), "-y": (0, -1, 0), "-z": (0, 0, -1)}
UNITS = {"m": 1.0, "mm": 0.001, "cm": 0.01, "in": 0.0254, "ft": 0.3048}


@dataclass(frozen=True)
class AssetOptions:
    """The arguments of `add_asset` that shape the asset."""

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
                raise InputError(f"--{name} must be a number above 0, not {value!r}.")
        if len(given := [name for name in ("height", "unit", "scale") if getattr(self, name) is not None]) > 1:
            raise InputError(f"--{given[0]} and --{given[1]} both set the size. Give one of them.")
        if self.unit is not None and self.unit not in UNITS:
            raise InputError(unknown("unit", self.unit, UNITS))
        for name in ("up", "front"):
            if (value := getattr(self, name)) is not None:
                if (axis := str(value).lower().removeprefix("+")) not in AXES:
                    raise InputError(f"--{name} must be one of {', '.join(AXES)}, not {value!r}.")
                object.__setattr__(self, name, axis)

    @property
    def sets_size(self) -> bool:
        return (self.height, self.unit, self.scale) != (None, None, None)
