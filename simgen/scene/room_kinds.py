"""What is usual for each kind of room, read from `assets/rooms.yaml`."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from simgen.scene.tables import load_table
from simgen.world.materials import Material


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
