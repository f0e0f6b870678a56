"""Tables of named entries in `assets/`, with the user's laid over the built-in ones.

What is usual for each kind of room, read from `assets/rooms.yaml`.

Palettes and the usual finish of each kind of ground, from `assets/palettes.yaml` and `assets/regions.yaml`.
"""

import random
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from simgen.core.files import library
from simgen.core.files.checksums import FileStamp, file_stamp
from simgen.core.files.readers import read_yaml
from simgen.scene.assets.designs import COLOUR
from simgen.world.materials import Ambience, Finish, Material

_Entry = TypeVar("_Entry")


def load_table(name: str, entry: type[_Entry]) -> dict[str, _Entry]:
    paths = [path for root in reversed(library.roots()) if (path := root / "assets" / name).is_file()]
    kind: Any = entry
    return _read(tuple((path, file_stamp(path)) for path in paths), kind)


@lru_cache(maxsize=12)
def _read(files: tuple[tuple[Path, FileStamp], ...], entry: Any) -> dict[str, Any]:
    return {name: value for path, _ in files for name, value in read_yaml(path, dict[str, entry]).items()}


class FurnitureRule(BaseModel):
    """One `place` call, for `asset` or one of the `others`. A relation names an asset that comes earlier in the room.

    There are `count` of it, and up to `most` if they fit.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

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
        """The `place` argument and the asset that it refers to."""
        words = ("around", "beside", "facing", "near", "above")
        given = {"on": self.on_top_of, **{word: getattr(self, word) for word in words}}
        return next(((word, asset) for word, asset in given.items() if asset), None)


class RoomKind(BaseModel):
    """`assets/rooms.yaml` says what the fields mean."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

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


def load_room_kinds() -> dict[str, RoomKind]:
    """The built-in kinds, with the user's laid over them."""
    return load_table("rooms.yaml", RoomKind)


_Colours = Annotated[tuple[Annotated[str, Field(pattern=f"^{COLOUR}$")], ...], Field(min_length=1)]

TIMES = {"dawn": 6.5, "morning": 9.0, "noon": 12.5, "afternoon": 15.5, "evening": 17.5, "dusk": 18.5, "night": 23.0}


class Palette(BaseModel):
    """Colours that go together: for the four roles that designs name, for walls, and for floors by material."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    wood: _Colours
    fabric: _Colours
    paint: _Colours
    leaves: _Colours
    walls: _Colours
    floors: dict[Material, _Colours] = {}


class RegionKind(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    material: Material
    colours: _Colours
    drivable: bool | None = None


@dataclass(frozen=True)
class Style:
    palette: Palette
    ambience: Ambience


def load_palettes() -> dict[str, Palette]:
    return load_table("palettes.yaml", Palette)


def load_region_kinds() -> dict[str, RegionKind]:
    return load_table("regions.yaml", RegionKind)


def finish_of(material: Material, style: Style | None, rng: random.Random) -> Finish:
    """A material in one of the palette's colours for it, or else in one of its usual ones."""
    usual = next((kind.colours for kind in load_region_kinds().values() if kind.material == material), ("#b9b4aa",))
    return Finish(material, rng.choice(style.palette.floors.get(material, usual) if style else usual))
