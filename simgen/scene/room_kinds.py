"""What is usual for each kind of room, read from `assets/rooms.yaml`."""

from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt

from simgen.files import library
from simgen.files.reading import read_yaml
from simgen.scene.designs import Against


class Furnishing(BaseModel):
    """One `place` call. A relation names an asset that comes earlier in the same room."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    asset: str
    count: PositiveInt = 1
    against: Against | None = None
    on_top_of: str | None = None
    around: str | None = None
    beside: str | None = None
    facing: str | None = None

    @property
    def relation(self) -> tuple[str, str] | None:
        """The `place` argument and the asset that it refers to."""
        given = {"on": self.on_top_of, "around": self.around, "beside": self.beside, "facing": self.facing}
        return next(((word, asset) for word, asset in given.items() if asset), None)


class RoomKind(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    synonyms: tuple[str, ...] = ()
    area: tuple[PositiveFloat, PositiveFloat] = (12, 18)
    private: bool = False
    furniture: tuple[Furnishing, ...] = ()
    hosts: tuple[str, ...] = ()


def load_room_kinds() -> dict[str, RoomKind]:
    """The built-in kinds, with the user's laid over them."""
    paths = [path for root in reversed(library.roots()) if (path := root / "assets" / "rooms.yaml").is_file()]
    return _read(tuple((path, path.stat().st_mtime_ns) for path in paths))


@lru_cache(maxsize=4)
def _read(files: tuple[tuple[Path, int], ...]) -> dict[str, RoomKind]:
    return {name: kind for path, _ in files for name, kind in read_yaml(path, dict[str, RoomKind]).items()}
