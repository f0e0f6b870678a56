"""Parametric designs: how an entry of the catalogue becomes an asset of any size."""

import itertools
import random
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, model_validator

from simgen.core.seeds import random_stream
from simgen.scene.formula import evaluate
from simgen.world.assets import UPRIGHT, Asset, Part, Shape, Vec3
from simgen.world.hashing import round_canonical
from simgen.world.materials import Material

Against = Literal["wall", "corner"]
Role = Literal["wood", "fabric", "paint", "leaves"]
COLOUR = r"#[0-9a-fA-F]{6}"
MAX_PARTS = 400

_Colour = Annotated[str, Field(pattern=f"^{COLOUR}$")]
_Span = PositiveFloat | tuple[PositiveFloat, PositiveFloat]
_Formula = float | str
_Formulas = tuple[_Formula, _Formula, _Formula]


def stand(part: Part) -> Part:
    """A part whose `centre` gives the height of its underside, moved up so that it does."""
    x, y, z = part.centre
    return replace(part, centre=(x, y, round(2 * z - part.bottom, 5)))


@lru_cache(maxsize=1024)
def shade(colour: str, amount: float) -> str:
    """A colour mixed with white, or with black for a negative amount."""
    towards = 255 if amount > 0 else 0
    return "#" + bytes(round(level + (towards - level) * abs(amount)) for level in bytes.fromhex(colour[1:])).hex()


def _mirrored(part: Part, axis: int) -> Part:
    x, y, z = (-value + 0.0 if index == axis else value for index, value in enumerate(part.centre))
    a, b, c = (angle if index == axis else -angle + 0.0 for index, angle in enumerate(part.turn))
    points = tuple((-px, py, pz) if axis == 0 else (px, -py, pz) for px, py, pz in part.points)
    if part.shape == "wedge" and axis == 0:
        # A wedge's mirror image is the same wedge after half a turn about its own z.
        a, b, c = -a + 0.0, -b + 0.0, (c + 180) % 360
    return replace(part, centre=(x, y, z), turn=(a, b, c), points=points)


class PartDesign(BaseModel):
    """A part, or a grid of them. Formulas may use d, w and h, the indices i, j and k, and r and s (random, 0 to 1)."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    shape: Shape = "box"
    size: _Formulas
    at: _Formulas
    turn: _Formulas = UPRIGHT
    points: tuple[Vec3, ...] = ()
    colour: str = Field("main", pattern=f"^(main|light|dark|accent|any|{COLOUR})$")
    material: Material | None = None
    surface: bool = False
    mirror: Literal["", "x", "y", "xy"] = ""
    repeat: tuple[_Formula, ...] = Field((), max_length=3)

    def parts(self, names: dict[str, float], design: "AssetDesign", main: str, rng: random.Random) -> list[Part]:
        counts = [max(0, int(evaluate(formula, names) + 1e-9)) for formula in self.repeat]
        found: list[Part] = []
        for indices in itertools.islice(itertools.product(*(range(min(n, MAX_PARTS + 1)) for n in counts)), 999):
            known = {**names, **dict(zip("ijk", indices, strict=False)), "r": rng.random(), "s": rng.random()}
            known.update(zip(("ni", "nj", "nk"), counts, strict=False))
            colour = rng.choice(design.accents) if self.colour == "any" else self.colour
            copies = [self._part(known, colour, design, main)]
            for axis in ("xy".index(letter) for letter in self.mirror):
                copies += [_mirrored(part, axis) for part in copies]
            found += copies
        return found

    def _part(self, names: dict[str, float], colour: str, design: "AssetDesign", main: str) -> Part:
        depth, width, height = (round_canonical(evaluate(formula, names)) for formula in self.size)
        x, y, bottom = (round_canonical(evaluate(formula, names)) for formula in self.at)
        a, b, c = (round_canonical(evaluate(formula, names)) for formula in self.turn)
        if min(depth, width, height) <= 0:
            raise ValueError(f"the part of size {list(self.size)} would have no volume")
        if self.shape in ("cylinder", "cone", "sphere") and depth != width:
            raise ValueError(f"a {self.shape} is round, so its first two sizes must be equal")
        shades = {"main": 0.0, "light": 0.22, "dark": -0.25}
        material = self.material or (design.material if colour in shades else "plain")
        if colour in shades:
            colour = shade(main, shades[colour])
        elif colour == "accent":
            colour = design.accents[int(names["a"] * len(design.accents))]
        is_plain = (a, b, c) == UPRIGHT and self.shape != "hull"
        size, centre = (depth, width, height), (x, y, round(bottom + height / 2, 5) if is_plain else bottom)
        part = Part(self.shape, size, centre, colour, (a, b, c), self.points, material, self.surface)
        return part if is_plain else stand(part)


class AssetDesign(BaseModel):
    """One category of asset, at any size. With no `width` it is as wide as it is deep.

    Each asset has the `parts` and one of the `variants`. docs/assets.md describes the other fields.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    synonyms: tuple[str, ...] = ()
    depth: _Span
    width: _Span | None = None
    height: _Span
    mass: PositiveFloat
    against: Against | None = None
    clearance: float = Field(0.0, ge=0)
    fixed: bool = False
    mount: PositiveFloat | None = None
    vehicle: bool = False
    assorted: bool = False
    palette: Role | None = None
    material: Material = "plain"
    colours: tuple[_Colour, ...] = Field(("#b0a89c",), min_length=1)
    accents: tuple[_Colour, ...] = Field(("#9c4a3e", "#46688a", "#d1a646", "#5c8458", "#e8e2d4"), min_length=1)
    parts: tuple[PartDesign, ...] = ()
    variants: tuple[tuple[PartDesign, ...], ...] = ()

    @model_validator(mode="after")
    def _can_be_made(self) -> Self:
        for variation in range(max(1, len(self.variants))):
            self.make(self.size(), self.colours[0], variation)
        return self

    def __hash__(self) -> int:
        return id(self)

    def __eq__(self, other: object) -> bool:
        return self is other

    def size(self, rng: random.Random | None = None) -> Vec3:
        """Depth, width and height: drawn from their ranges, or the middle of each with no `rng`."""

        def pick(span: float | tuple[float, float]) -> float:
            if not isinstance(span, tuple):
                return span
            return round(sum(span) / 2 if rng is None else rng.uniform(*span), 2)

        depth = pick(self.depth)
        return depth, depth if self.width is None else pick(self.width), pick(self.height)

    def resized(self, asked: tuple[float | None, float | None, float | None], drawn: Vec3) -> Vec3:
        """The size to make it, given the sides that a program asked for and a size of its own."""
        depth, width, height = (usual if size is None else size for size, usual in zip(asked, drawn, strict=True))
        return depth, width, height

    def make(self, size: Vec3, colour: str, variation: int = 0) -> Asset:
        """The asset at one size. `variation` picks its variant and its random values. Mass scales with volume."""
        return _make(self, size, colour, variation)


@lru_cache(maxsize=2048)
def _make(design: AssetDesign, size: Vec3, colour: str, variation: int) -> Asset:
    rng = random_stream(variation, "design")
    names = {**dict(zip("dwh", size, strict=True)), "a": rng.random()}
    variant = design.variants[variation % len(design.variants)] if design.variants else ()
    parts = tuple(part for each in (*design.parts, *variant) for part in each.parts(names, design, colour, rng))
    if not 0 < len(parts) <= MAX_PARTS:
        raise ValueError(f"an asset needs 1 to {MAX_PARTS} parts, and this would have {len(parts)}")
    usual = design.size()
    scale = (size[0] * size[1] * size[2]) / (usual[0] * usual[1] * usual[2])
    return Asset(parts, max(0.01, round(design.mass * scale, 2)))
