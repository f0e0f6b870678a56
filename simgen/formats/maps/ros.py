"""Reading ROS maps as `map_server` does: a YAML file and its image, of 8 or 16 bits.

The thresholds, `negate`, the origin with its yaw, and the modes trinary, scale and raw have their ROS meanings. Every
cell that is not free is a wall: occupied cells, unknown cells, cells with any transparency, and cells under a keep-out
mask. The ground is cropped to the cells that are known. The grey 205, in which `map_saver` writes unknown cells, is
blocked whatever `free_thresh` says, unless `free_unknown` is set. A speed mask is refused.
"""

import codecs
import io
import math
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from PIL import Image, UnidentifiedImageError
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from simgen.core.errors import InputError
from simgen.core.files.readers import read_bytes, read_text, read_yaml
from simgen.core.kernel import Bools, Bytes, Floats, Floats32
from simgen.formats.companions import find_companion, quote
from simgen.formats.maps.grids import GridFrame, map_from_grid
from simgen.formats.maps.map_data import MapData, MapError, MapOptions, check_grid_size

IMAGE_SUFFIXES = (".pgm", ".png", ".bmp", ".jpg", ".jpeg", ".tif", ".tiff", ".ppm", ".pbm", ".gif")
UNKNOWN_GREY = 205

_GREY_NOISE = 3
"""JPEG and resampling move a grey level by about this much."""
_IMAGE_FORMATS = ("PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF")
_PGM_NUMBER = rb"(?:\s|#[^\n]*\n){1,1000}(\d{1,9})"
_PGM_CRLF_HEADER = re.compile(rb"P([56])" + 3 * _PGM_NUMBER + rb"\r\n")

_Fraction = Annotated[float, Field(ge=0, le=1)]


def _nan_to_zero(yaw: object) -> object:
    """Some versions of map_saver write nan for the yaw of a map that is not rotated."""
    return 0 if str(yaw).lower().lstrip("-.") == "nan" else yaw


class _Metadata(BaseModel):
    """A map's YAML file. Other keys are ignored, as `map_server` ignores them."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    image: str = Field(min_length=1)
    resolution: float = Field(ge=0.001, le=100)
    origin: tuple[float, float, Annotated[float, BeforeValidator(_nan_to_zero)]]
    negate: bool = False
    occupied_thresh: _Fraction = 0.65
    free_thresh: _Fraction = 0.196
    mode: Annotated[Literal["trinary", "scale", "raw"], BeforeValidator(lambda mode: str(mode).lower())] = "trinary"

    @property
    def missing_keys(self) -> list[str]:
        """The keys that `map_server` requires and the file lacks. They take their defaults here."""
        return [key for key in ("negate", "occupied_thresh", "free_thresh") if key not in self.model_fields_set]

    @model_validator(mode="after")
    def _check_thresholds(self) -> Self:
        if self.free_thresh > self.occupied_thresh:
            raise ValueError("free_thresh must not be above occupied_thresh")
        return self


@dataclass(frozen=True)
class _OccupancyGrid:
    """A map's cells (x, y). `occupancy` is from 0 to 1, or NaN where it is unknown whatever the thresholds."""

    metadata: _Metadata
    greys: Floats32
    occupancy: Floats

    @property
    def frame(self) -> GridFrame:
        x, y, yaw = self.metadata.origin
        return GridFrame(self.metadata.resolution, (x, y), math.remainder(yaw, math.tau))

    @property
    def occupied(self) -> Bools:
        return np.asarray((self.occupancy > self.metadata.occupied_thresh) | (self.occupancy == 1))


def read_ros(path: Path, options: MapOptions) -> MapData:
    """Read the map of a YAML file."""
    grid = _read_grid(path)
    metadata = grid.metadata
    if metadata.mode == "scale" and (metadata.free_thresh == 0 or metadata.occupied_thresh == 1):
        raise MapError(
            f"is a mask, such as a speed mask, and not a map of obstacles: it has mode: scale, with thresholds of "
            f"{metadata.free_thresh:g} and {metadata.occupied_thresh:g}. Import the map that it belongs to."
        )
    notes: list[str] = []
    free = _free_cells(grid, options.free_unknown, notes)
    known = free | grid.occupied
    if metadata.missing_keys:
        defaults = ", ".join(f"{key}: {getattr(metadata, key):g}" for key in metadata.missing_keys)
        notes.append(f"It lacks keys that map_server needs, so it may be cut short. It is read with {defaults}.")
    if options.keep_out is not None:
        keep_out = _keep_out_cells(options.keep_out, grid)
        if not (free & keep_out).any():
            notes.append(f"The keep-out mask {options.keep_out.name} covers no free cell. Check its origin.")
        free = free & ~keep_out
        if not free.any():
            raise MapError(f"has no free cell outside the mask {options.keep_out}. There, dark means keep out.")
    data = map_from_grid(free, grid.frame, known)
    data.warnings += notes
    return data


def _read_grid(path: Path) -> _OccupancyGrid:
    metadata = read_yaml(path, _Metadata)
    if metadata.missing_keys and not read_text(path).endswith("\n"):
        raise InputError(
            f"{path} is cut short: it stops within a line, and has no {' or '.join(metadata.missing_keys)}. "
            "Copy it again, or add what it lacks."
        )
    greys, alpha = _read_image(_find_image(path, metadata.image))
    if metadata.mode == "raw":
        occupancy = np.where(greys > 100, np.nan, greys.astype(np.float64) / 100)
    else:
        occupancy = (greys if metadata.negate else 255 - greys).astype(np.float64) / 255
    # Nav2 treats a pixel with any transparency as unknown.
    return _OccupancyGrid(metadata, greys, np.where(alpha < 255, np.nan, occupancy))


def _free_cells(grid: _OccupancyGrid, free_unknown: bool, notes: list[str]) -> Bools:
    """Return the free cells. ROS 2 Humble saves maps with a threshold of 0.25, which would free the unknown grey."""
    metadata = grid.metadata
    free = grid.occupancy < metadata.free_thresh
    if not free.any():
        raise MapError(f"has no free cell with a free_thresh of {metadata.free_thresh:g}. Check that, and negate.")
    if metadata.negate or metadata.mode == "raw":
        return free
    is_unknown = (np.abs(grid.greys - UNKNOWN_GREY) <= _GREY_NOISE) & np.isfinite(grid.occupancy)
    if free_unknown:
        return np.asarray(free | is_unknown)
    if metadata.free_thresh <= (255 - UNKNOWN_GREY) / 255:
        return free
    if not (free & ~is_unknown).any():
        raise MapError(f"has no free cell but the grey {UNKNOWN_GREY}, which means unknown. Pass `free_unknown=True`.")
    count = int(is_unknown.sum())
    if count >= 0.001 * free.size:
        notes.append(
            f"Its {count * metadata.resolution**2:,.1f} m² of the grey {UNKNOWN_GREY}, which means unknown, are "
            f"blocked, although a free_thresh of {metadata.free_thresh:g} would make them free. "
            "To free them, pass `free_unknown=True`."
        )
    return np.asarray(free & ~is_unknown)


def _keep_out_cells(path: Path, grid: _OccupancyGrid) -> Bools:
    """Return the cells under a mask. A mask with a YAML file has its own frame, and a bare image uses the map's."""
    if path.suffix.lower() in IMAGE_SUFFIXES:
        greys, alpha = _read_image(path)
        if greys.shape != grid.greys.shape:
            mask_size, map_size = (" x ".join(map(str, each.shape)) for each in (greys, grid.greys))
            raise InputError(f"{path} is {mask_size} pixels, and the map {map_size}. Give the mask's YAML file.")
        return np.asarray((greys < 128) & (alpha > 0))
    mask = _read_grid(path)
    occupied = mask.occupied
    keep_out = np.zeros(grid.greys.shape, bool)
    ys = np.arange(grid.greys.shape[-1]) + 0.5
    for x in range(len(keep_out)):
        centres = grid.frame.to_world(np.column_stack([np.full(len(ys), x + 0.5), ys]))
        cells = np.floor(mask.frame.to_cells(centres).clip(-1, occupied.shape)).astype(np.int64)
        is_inside = ((cells >= 0) & (cells < occupied.shape)).all(axis=1)
        keep_out[x, is_inside] = occupied[tuple(cells[is_inside].T)]
    return keep_out


def _find_image(path: Path, name: str) -> Path:
    """Return the image that a YAML file names. If its path does not exist here, look beside the YAML file."""
    name = name.strip().removeprefix("file://")
    if name.startswith("/") and not name.startswith("//") and "\0" not in name and Path(name[:4000]).is_file():
        return Path(name)
    image = find_companion(path.parent, name)
    if image is None:
        raise InputError(f"{path} names the image {quote(name)}, which is missing. Put it beside {path.name}.")
    return image


def _read_image(path: Path) -> tuple[Floats32, Bytes]:
    """Return the mean of the colours and the alpha of each pixel (x, y from the bottom), both from 0 to 255."""
    content = _fix_crlf_header(read_bytes(path).removeprefix(codecs.BOM_UTF8))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            image: Image.Image = Image.open(io.BytesIO(content), formats=_IMAGE_FORMATS)
            check_grid_size(*image.size, "pixels")
            if image.mode[0] in "IF":
                image = _to_8_bits(image)
            pixels = np.asarray(image.convert("RGBA"))[::-1].transpose(1, 0, 2)
    except MapError as error:
        raise InputError(f"{path} {error}") from None
    except Image.DecompressionBombError as error:
        raise InputError(f"{path} has too many pixels. Crop it, or use larger cells. {error}") from None
    except UnidentifiedImageError:
        raise InputError(f"{path} is not a picture, or its header is damaged. Save it as PGM or PNG.") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{path} is damaged or cut short ({error}). Save or copy it again.") from None
    return pixels[..., :3].sum(axis=2, dtype=np.float32) / np.float32(3), pixels[..., 3]


def _to_8_bits(image: Image.Image) -> Image.Image:
    """Convert a 16-bit or floating-point image, whose levels may run to 65535, to 255 or to 1."""
    levels = np.nan_to_num(np.asarray(image, np.float32))
    scale = 1.0
    if levels.max() > 255:
        scale = 1 / 256
    elif image.mode == "F" and levels.max() <= 1:
        scale = 255.0
    return Image.fromarray((levels * scale + 1e-3).clip(0, 255).astype(np.uint8))


def _fix_crlf_header(content: bytes) -> bytes:
    """Drop the LF of a CRLF after a binary PGM header. One byte ends the header, so the LF would become a pixel."""
    header = _PGM_CRLF_HEADER.match(content)
    if not header:
        return content
    magic, width, height, max_level = map(int, header.groups())
    channels = 3 if magic == 6 else 1
    sample_size = 2 if max_level > 255 else 1
    if len(content) - header.end() < width * height * channels * sample_size:
        return content
    return content[: header.end() - 1] + content[header.end() :]
