"""The tables `rooms.yaml`, `regions.yaml` and `palettes.yaml` in `assets/`. A user's entries override built-in ones."""

import random
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from simgen.core.files import library
from simgen.core.files.checksums import FileStamp, file_stamp
from simgen.core.files.readers import read_yaml
from simgen.scene.assets.designs import Colour
from simgen.world.materials import Ambience, Finish, Material

TIMES = {"dawn": 6.5, "morning": 9.0, "noon": 12.5, "afternoon": 15.5, "evening": 17.5, "dusk": 18.5, "night": 23.0}
"""The hour that each name for a time of day means."""

_Colours = Annotated[tuple[Colour, ...], Field(min_length=1)]


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class FurnitureRule(_Entry):
    """A `place()` call that `furnish()` makes, for `asset` or one of the `others`.

    It places `count` objects, and up to `most` if they fit. A relation names an asset of an earlier rule of the room.
    `rug` is the chance of a rug under it.
    """

    asset: str
    others: tuple[str, ...] = ()
    count: PositiveInt = 1
    most: PositiveInt | None = None
    chance: float = Field(default=1.0, ge=0, le=1)
    width: tuple[PositiveFloat, PositiveFloat] | None = None
    against: Literal["wall", "corner", "nothing"] | None = None
    middle: bool = False
    rows: Literal["single", "double"] | None = None
    aisle: PositiveFloat | None = None
    run: PositiveInt | None = None
    distance: tuple[NonNegativeFloat, NonNegativeFloat] | None = None
    on_top_of: str | None = None
    around: str | None = None
    beside: str | None = None
    facing: str | None = None
    near: str | None = None
    above: str | None = None
    rug: float = Field(default=0.0, ge=0, le=1)

    @property
    def assets(self) -> tuple[str, ...]:
        return self.asset, *self.others

    @property
    def relation(self) -> tuple[str, str] | None:
        """The keyword of `place()` for its relation, and the asset that it refers to."""
        anchors = {
            "on": self.on_top_of,
            "around": self.around,
            "beside": self.beside,
            "facing": self.facing,
            "near": self.near,
            "above": self.above,
        }
        return next(((keyword, asset) for keyword, asset in anchors.items() if asset), None)


class RoomKind(_Entry):
    """The defaults for a kind of room. The head of `assets/rooms.yaml` says what the fields mean."""

    synonyms: tuple[str, ...] = ()
    area: tuple[PositiveFloat, PositiveFloat] = (12, 18)
    private: bool = False
    hub: float = 0.0
    floors: tuple[Material, ...] = Field(default=("planks",), min_length=1)
    windows: Literal["large", "small", "none"] = "large"
    furniture: tuple[FurnitureRule, ...] = ()
    extras: tuple[FurnitureRule, ...] = ()
    hosts: tuple[str, ...] = ()


DEFAULT_ROOM_KIND = RoomKind()


class RegionKind(_Entry):
    """The default finish of a kind of region, and whether it is drivable if its material does not say."""

    material: Material
    colours: _Colours
    drivable: bool | None = None


class Palette(_Entry):
    """A set of colours that go together: for the four roles that designs name, for walls, and for floors."""

    wood: _Colours
    fabric: _Colours
    paint: _Colours
    leaves: _Colours
    walls: _Colours
    floors: dict[Material, _Colours] = Field(default_factory=dict)


@dataclass(frozen=True)
class Style:
    """The look that a `style()` call chose."""

    palette: Palette
    ambience: Ambience


def load_room_kinds() -> dict[str, RoomKind]:
    return _load_table("rooms.yaml", RoomKind)


def load_region_kinds() -> dict[str, RegionKind]:
    return _load_table("regions.yaml", RegionKind)


def load_palettes() -> dict[str, Palette]:
    return _load_table("palettes.yaml", Palette)


def _load_table(name: str, entry: Any) -> dict[str, Any]:
    paths = [root / "assets" / name for root in reversed(library.roots())]
    # With the stamps in the key of the cache, a file that has changed is read again.
    return _read_table(tuple((path, file_stamp(path)) for path in paths if path.is_file()), entry)


@lru_cache(maxsize=12)
def _read_table(files: tuple[tuple[Path, FileStamp], ...], entry: Any) -> dict[str, Any]:
    return {name: value for path, _ in files for name, value in read_yaml(path, dict[str, entry]).items()}


def choose_finish(material: Material, style: Style | None, rng: random.Random) -> Finish:
    """A material in one of the palette's colours for it, or else in one of its default colours."""
    colours = next((kind.colours for kind in load_region_kinds().values() if kind.material == material), ("#b9b4aa",))
    if style is not None:
        colours = style.palette.floors.get(material, colours)
    return Finish(material, rng.choice(colours))
