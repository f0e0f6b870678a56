"""The asset catalogue: parametric designs, read from `assets/catalogue/*.yaml`."""

import random
import re
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, model_validator

from simgen.errors import InputError, nearest
from simgen.files import library
from simgen.files.reading import read_yaml
from simgen.scene.formula import evaluate
from simgen.world.assets import Asset, Part, Shape, Vec3
from simgen.world.canonical import rounded

Against = Literal["wall", "corner"]
COLOUR = r"#[0-9a-fA-F]{6}"

_Span = PositiveFloat | tuple[PositiveFloat, PositiveFloat]
_Formulas = tuple[float | str, float | str, float | str]


class _PartDesign(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    shape: Shape = "box"
    size: _Formulas
    at: _Formulas
    colour: str = Field("main", pattern=f"^(main|light|{COLOUR})$")
    mirror: Literal["", "x", "y", "xy"] = ""

    def parts(self, names: dict[str, float], main: str) -> list[Part]:
        depth, width, height = (rounded(evaluate(formula, names)) for formula in self.size)
        x, y, bottom = (rounded(evaluate(formula, names)) for formula in self.at)
        if min(depth, width, height) <= 0:
            raise ValueError(f"the part of size {list(self.size)} would have no volume")
        if self.shape not in ("box", "wedge") and depth != width:
            raise ValueError(f"a {self.shape} is round, so its first two sizes must be equal")
        colour = {"main": main, "light": _lighter(main)}.get(self.colour, self.colour)
        return [
            Part(self.shape, (depth, width, height), (px, py, round(bottom + height / 2, 5)), colour)
            for px in ((x, -x) if "x" in self.mirror else (x,))
            for py in ((y, -y) if "y" in self.mirror else (y,))
        ]


class Design(BaseModel):
    """One category of asset, at any size. With no `width` it is as wide as it is deep."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    synonyms: tuple[str, ...] = ()
    depth: _Span
    width: _Span | None = None
    height: _Span
    mass: PositiveFloat
    against: Against | None = None
    clearance: float = Field(0.0, ge=0)
    fixed: bool = False
    colours: tuple[Annotated[str, Field(pattern=f"^{COLOUR}$")], ...] = Field(("#b0a89c",), min_length=1)
    parts: tuple[_PartDesign, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _can_be_made(self) -> Self:
        self.make(self.size(), self.colours[0])
        return self

    def size(self, rng: random.Random | None = None) -> Vec3:
        """Depth, width and height: drawn from their ranges, or the middle of each with no `rng`."""

        def pick(span: float | tuple[float, float]) -> float:
            if not isinstance(span, tuple):
                return span
            return round(sum(span) / 2 if rng is None else rng.uniform(*span), 2)

        depth = pick(self.depth)
        return depth, depth if self.width is None else pick(self.width), pick(self.height)

    def make(self, size: Vec3, colour: str) -> Asset:
        """The asset at one size. Its mass scales with its volume."""
        names = dict(zip("dwh", size, strict=True))
        usual = self.size()
        scale = (size[0] * size[1] * size[2]) / (usual[0] * usual[1] * usual[2])
        parts = tuple(part for design in self.parts for part in design.parts(names, colour))
        return Asset(parts, max(0.01, round(self.mass * scale, 2)))


class Catalogue:
    """Designs by category, and the category that each name or synonym means."""

    def __init__(self, designs: dict[str, Design]) -> None:
        self.designs = designs
        self.names = {as_name(word): name for name, design in designs.items() for word in design.synonyms}
        self.names.update({name: name for name in designs})

    def category(self, name: str) -> str:
        if (found := self.names.get(as_name(name))) is not None:
            return found
        close = dict.fromkeys(self.names[match] for match in nearest(as_name(name), self.names, 8))
        raise InputError(
            f"Unknown asset {name!r}. The nearest are: {', '.join(list(close)[:3])}. "
            f"For something that the catalogue lacks, use box({name!r}, size=(x, y, z))."
        )


def as_name(words: str) -> str:
    """`Dining table` as `dining_table`."""
    return re.sub(r"[\s-]+", "_", words.strip().lower())


def load_catalogue() -> Catalogue:
    """The built-in designs, with the user's laid over them."""
    paths = [path for root in reversed(library.roots()) for path in sorted(root.glob("assets/catalogue/*.yaml"))]
    return _read(tuple((path, path.stat().st_mtime_ns) for path in paths))


@lru_cache(maxsize=4)
def _read(files: tuple[tuple[Path, int], ...]) -> Catalogue:
    found = [read_yaml(path, dict[str, Design]) for path, _ in files]
    return Catalogue({as_name(name): design for designs in found for name, design in designs.items()})


def _lighter(colour: str) -> str:
    return "#" + bytes(round(level + (255 - level) * 0.22) for level in bytes.fromhex(colour[1:])).hex()
