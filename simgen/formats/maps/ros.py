"""ROS maps, as `map_server` reads them: a YAML file and its picture."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from simgen.core.errors import InputError
from simgen.core.files.readers import read_text, read_yaml
from simgen.core.kernel import Bools
from simgen.formats.companions import find_companion, shown
from simgen.formats.maps import images
from simgen.formats.maps.grids import Frame, walled
from simgen.formats.maps.map_data import Found, MapError, Settings

UNKNOWN_GREY = 205
_GREY_NOISE = 3
"""JPEG and resampling move a grey by about this much."""

_Share = Annotated[float, Field(ge=0, le=1)]


def _yaw(given: object) -> object:
    """Some versions of map_saver write nan for a map that is not turned."""
    return 0 if str(given).lower().lstrip("-.") == "nan" else given


class _Header(BaseModel):
    """Other keys are ignored, as `map_server` ignores them."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    image: str = Field(min_length=1)
    resolution: float = Field(ge=0.001, le=100)
    origin: tuple[float, float, Annotated[float, BeforeValidator(_yaw)]]
    negate: bool = False
    occupied_thresh: _Share = 0.65
    free_thresh: _Share = 0.196
    mode: Annotated[Literal["trinary", "scale", "raw"], BeforeValidator(lambda mode: str(mode).lower())] = "trinary"

    @property
    def missing(self) -> list[str]:
        """The keys that `map_server` insists on, and that have their usual values here."""
        return [key for key in ("negate", "occupied_thresh", "free_thresh") if key not in self.model_fields_set]

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.free_thresh > self.occupied_thresh:
            raise ValueError("free_thresh must not be above occupied_thresh")
        return self


@dataclass(frozen=True)
class _Map:
    """`occupancy` is from 0 to 1 for each cell (x, y), or NaN where it is unknown whatever the thresholds."""

    header: _Header
    greys: np.ndarray
    occupancy: np.ndarray

    @classmethod
    def read(cls, path: Path) -> Self:
        header = read_yaml(path, _Header)
        if header.missing and not read_text(path).endswith("\n"):
            raise InputError(
                f"{path} is cut short: it stops within a line, and has no {' or '.join(header.missing)}. "
                "Copy it again, or add what it lacks."
            )
        greys, opacity = images.read_greys(_picture(path, header.image))
        if header.mode == "raw":
            occupancy = np.where(greys > 100, np.nan, greys.astype(np.float64) / 100)
        else:
            occupancy = (greys if header.negate else 255 - greys).astype(np.float64) / 255
        # To nav2, a pixel that is transparent at all is unknown.
        return cls(header, greys, np.where(opacity < 255, np.nan, occupancy))

    @property
    def frame(self) -> Frame:
        x, y, yaw = self.header.origin
        return Frame(self.header.resolution, (x, y), math.remainder(yaw, math.tau))

    @property
    def occupied(self) -> Bools:
        return np.asarray((self.occupancy > self.header.occupied_thresh) | (self.occupancy == 1))


def read_ros(path: Path, settings: Settings) -> Found:
    grid = _Map.read(path)
    header = grid.header
    if header.mode == "scale" and (header.free_thresh == 0 or header.occupied_thresh == 1):
        raise MapError(
            f"is a mask, such as a speed mask, and not a map of obstacles: it has mode: scale, with thresholds of "
            f"{header.free_thresh:g} and {header.occupied_thresh:g}. Import the map that it belongs to."
        )
    warnings: list[str] = []
    free = _free_cells(grid, settings.free_unknown, warnings)
    known = free | grid.occupied
    if header.missing:
        usual = ", ".join(f"{key}: {getattr(header, key):g}" for key in header.missing)
        warnings.append(f"It lacks keys that map_server needs, so it may be cut short. It is read with {usual}.")
    if settings.keep_out is not None:
        if not (kept := _kept_out(settings.keep_out, grid) & free).any():
            warnings.append(f"The keep-out mask {settings.keep_out.name} covers no free cell. Check its origin.")
        if not (free := free & ~kept).any():
            raise MapError(f"has no free cell outside the mask {settings.keep_out}. There, dark means keep out.")
    found = walled(free, grid.frame, known)
    found.warnings += warnings
    return found


def _picture(path: Path, name: str) -> Path:
    """A path from another machine means the picture of that name beside the YAML file."""
    name = name.strip().removeprefix("file://")
    if name.startswith("/") and not name.startswith("//") and "\0" not in name and Path(name[:4000]).is_file():
        return Path(name)
    if (found := find_companion(path.parent, name)) is None:
        raise InputError(f"{path} names the image {shown(name)}, which is missing. Put it beside {path.name}.")
    return found


def _free_cells(grid: _Map, free_unknown: bool, warnings: list[str]) -> Bools:
    """ROS 2 Humble saves unknown cells in the usual grey, but with a threshold of 0.25, by which that grey is free."""
    header = grid.header
    free = grid.occupancy < header.free_thresh
    if not free.any():
        raise MapError(f"has no free cell with a free_thresh of {header.free_thresh:g}. Check that, and negate.")
    if header.negate or header.mode == "raw":
        return free
    is_grey = (np.abs(grid.greys - UNKNOWN_GREY) <= _GREY_NOISE) & np.isfinite(grid.occupancy)
    if free_unknown:
        return np.asarray(free | is_grey)
    if header.free_thresh <= (255 - UNKNOWN_GREY) / 255:
        return free
    if not (free & ~is_grey).any():
        raise MapError(f"has no free cell but the grey {UNKNOWN_GREY}, which means unknown. Pass --free-unknown.")
    if (count := int(is_grey.sum())) >= 0.001 * free.size:
        warnings.append(
            f"Its {count * header.resolution**2:,.1f} m² of the grey {UNKNOWN_GREY}, which means unknown, are blocked, "
            f"although a free_thresh of {header.free_thresh:g} would make them free. To free them, pass --free-unknown."
        )
    return np.asarray(free & ~is_grey)


def _kept_out(path: Path, grid: _Map) -> Bools:
    """A mask with a YAML file has its own frame. A bare picture lies over the map, and is dark where to keep out."""
    if path.suffix.lower() in images.SUFFIXES:
        greys, opacity = images.read_greys(path)
        if greys.shape != grid.greys.shape:
            ours, theirs = (" x ".join(map(str, each.shape)) for each in (greys, grid.greys))
            raise InputError(f"{path} is {ours} pixels, and the map {theirs}. Give the mask's YAML file.")
        return np.asarray((greys < 128) & (opacity > 0))
    mask, kept = _Map.read(path), np.zeros(grid.greys.shape, bool)
    occupied, rows = mask.occupied, np.arange(len(kept.T)) + 0.5
    for x in range(len(kept)):
        centres = grid.frame.to_world(np.column_stack([np.full(len(rows), x + 0.5), rows]))
        cells = np.floor(mask.frame.to_cells(centres).clip(-1, occupied.shape)).astype(np.int64)
        within = ((cells >= 0) & (cells < occupied.shape)).all(axis=1)
        kept[x, within] = occupied[tuple(cells[within].T)]
    return kept
