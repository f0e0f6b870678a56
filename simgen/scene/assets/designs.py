"""Parametric designs, each of which makes the assets of one category at any size.

A design gives the sizes and positions of its parts as formulas, such as `w/2 - 0.05`.
"""

import ast
import itertools
import math
import operator
import random
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, model_validator
from scipy.sparse.csgraph import connected_components

from simgen.core.errors import InputError
from simgen.core.seeds import random_stream
from simgen.scene.syntax import parse_expression
from simgen.world.assets import UPRIGHT, Asset, Part, Shape, Vec3
from simgen.world.hashing import round_canonical
from simgen.world.materials import Material

COLOUR_PATTERN = r"#[0-9a-fA-F]{6}"
MAX_PARTS = 400

Colour = Annotated[str, Field(pattern=f"^{COLOUR_PATTERN}$")]
PartialSize = tuple[float | None, float | None, float | None]
"""Depth, width and height, with None for each that a program left out."""

_Range = PositiveFloat | tuple[PositiveFloat, PositiveFloat]
_Formula = float | str
_Formulas = tuple[_Formula, _Formula, _Formula]

# The share of white, or of black if it is negative, that is mixed into the main colour.
_SHADES = {"main": 0.0, "light": 0.22, "dark": -0.25}
_LIGHT_WOOD_DENSITY = 400.0
_TOUCHING_GAP = 0.01

_Compiled = Callable[[Mapping[str, float]], float]

_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "min": min,
    "max": max,
    "floor": math.floor,
    "sin": lambda degrees: math.sin(math.radians(degrees)),
    "cos": lambda degrees: math.cos(math.radians(degrees)),
}


class PartDesign(BaseModel):
    """A part of a design, or a grid of such parts.

    Its formulas may use the asset's size d, w and h, the grid's indices i, j and k and its counts ni, nj and nk, and
    random numbers from 0 to 1: r and s for each part, and a for the whole asset.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    shape: Shape = "box"
    size: _Formulas
    at: _Formulas
    turn: _Formulas = UPRIGHT
    points: tuple[Vec3, ...] = ()
    colour: str = Field("main", pattern=f"^(main|light|dark|accent|any|{COLOUR_PATTERN})$")
    material: Material | None = None
    surface: bool = False
    mirror: Literal["", "x", "y", "xy"] = ""
    repeat: tuple[_Formula, ...] = Field((), max_length=3)

    def make(
        self, variables: dict[str, float], design: "AssetDesign", main_colour: str, rng: random.Random
    ) -> list[Part]:
        """The parts, with every repeat and mirror image."""
        counts = [max(0, int(_evaluate(formula, variables) + 1e-9)) for formula in self.repeat]
        grid = itertools.product(*(range(min(count, MAX_PARTS + 1)) for count in counts))
        parts: list[Part] = []
        for indices in itertools.islice(grid, 999):
            known = {**variables, **dict(zip("ijk", indices, strict=False)), "r": rng.random(), "s": rng.random()}
            known.update(zip(("ni", "nj", "nk"), counts, strict=False))
            colour = rng.choice(design.accents) if self.colour == "any" else self.colour
            copies = [self._make_one(known, colour, design, main_colour)]
            for letter in self.mirror:
                copies += [_mirror(part, axis="xy".index(letter)) for part in copies]
            parts += copies
        return parts

    def _make_one(self, variables: dict[str, float], colour: str, design: "AssetDesign", main_colour: str) -> Part:
        depth, width, height = size = _evaluate_vector(self.size, variables)
        x, y, bottom = _evaluate_vector(self.at, variables)
        turn = _evaluate_vector(self.turn, variables)
        if min(size) <= 0:
            raise ValueError(f"the part of size {list(self.size)} would have no volume")
        if self.shape in ("cylinder", "cone", "sphere") and depth != width:
            raise ValueError(f"a {self.shape} is round, so its first two sizes must be equal")
        material = self.material or (design.material if colour in _SHADES else "plain")
        if colour in _SHADES:
            colour = _shade(main_colour, _SHADES[colour])
        elif colour == "accent":
            colour = design.accents[int(variables["a"] * len(design.accents))]
        if turn == UPRIGHT and self.shape != "hull":
            centre = (x, y, round(bottom + height / 2, 5))
            return Part(self.shape, size, centre, colour, turn, self.points, material, self.surface)
        # The lowest point of a rotated part or a hull is known only once it is built, so build it and then raise it.
        part = Part(self.shape, size, (x, y, bottom), colour, turn, self.points, material, self.surface)
        return replace(part, centre=(x, y, round(2 * bottom - part.bottom, 5)))


def _evaluate_vector(formulas: _Formulas, variables: dict[str, float]) -> Vec3:
    x, y, z = (round_canonical(_evaluate(formula, variables)) for formula in formulas)
    return x, y, z


@lru_cache(maxsize=1024)
def _shade(colour: str, amount: float) -> str:
    """A colour mixed with white, or with black for a negative amount."""
    towards = 255 if amount > 0 else 0
    return (
        "#" + bytes(round(channel + (towards - channel) * abs(amount)) for channel in bytes.fromhex(colour[1:])).hex()
    )


def _mirror(part: Part, axis: int) -> Part:
    """A part's mirror image along x (0) or y (1). Adding 0.0 turns -0.0 into 0.0."""
    x, y, z = (-value + 0.0 if index == axis else value for index, value in enumerate(part.centre))
    roll, pitch, yaw = (angle if index == axis else -angle + 0.0 for index, angle in enumerate(part.turn))
    turn = (roll, pitch, yaw)
    if part.shape == "wedge" and axis == 0:
        # A wedge's mirror image is the same wedge after half a turn about its own z.
        turn = (-roll + 0.0, -pitch + 0.0, (yaw + 180) % 360)
    points = tuple((-px, py, pz) if axis == 0 else (px, -py, pz) for px, py, pz in part.points)
    return replace(part, centre=(x, y, z), turn=turn, points=points)


class AssetDesign(BaseModel):
    """A category of asset, as an entry of a YAML file in `assets/catalogue/` gives it. The manual lists the fields.

    Each asset has the `parts` and one of the `variants`. With no `width` it is as wide as it is deep.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    synonyms: tuple[str, ...] = ()
    depth: _Range
    width: _Range | None = None
    height: _Range
    mass: PositiveFloat
    against: Literal["wall", "corner"] | None = None
    clearance: float = Field(0.0, ge=0)
    fixed: bool = False
    mount: PositiveFloat | None = None
    vehicle: bool = False
    assorted: bool = False
    palette: Literal["wood", "fabric", "paint", "leaves"] | None = None
    material: Material = "plain"
    colours: tuple[Colour, ...] = Field(("#b0a89c",), min_length=1)
    accents: tuple[Colour, ...] = Field(("#9c4a3e", "#46688a", "#d1a646", "#5c8458", "#e8e2d4"), min_length=1)
    parts: tuple[PartDesign, ...] = ()
    variants: tuple[tuple[PartDesign, ...], ...] = ()

    @model_validator(mode="after")
    def _can_be_made(self) -> Self:
        for variation in range(max(1, len(self.variants))):
            self.make(self.size(), self.colours[0], variation)
        return self

    # A design is a cache key, and comparing its parts would take longer than the cache saves.
    def __hash__(self) -> int:
        return id(self)

    def __eq__(self, other: object) -> bool:
        return self is other

    def size(self, rng: random.Random | None = None) -> Vec3:
        """Depth, width and height: sampled from their ranges, or the middle of each with no `rng`."""

        def sample(side: float | tuple[float, float]) -> float:
            if not isinstance(side, tuple):
                return side
            return round(sum(side) / 2 if rng is None else rng.uniform(*side), 2)

        depth = sample(self.depth)
        width = depth if self.width is None else sample(self.width)
        return depth, width, sample(self.height)

    def complete_size(self, asked: PartialSize, default: Vec3) -> Vec3:
        """The size to build at: the sides that a program asked for, and the other sides from `default`."""
        depth, width, height = (usual if side is None else side for side, usual in zip(asked, default, strict=True))
        return depth, width, height

    def make(self, size: Vec3, colour: str, variation: int = 0) -> Asset:
        """The asset at one size. `variation` picks its variant and its random values. Mass scales with volume."""
        return _make_asset(self, size, colour, variation)


@lru_cache(maxsize=2048)
def _make_asset(design: AssetDesign, size: Vec3, colour: str, variation: int) -> Asset:
    rng = random_stream(variation, "design")
    variables = {**dict(zip("dwh", size, strict=True)), "a": rng.random()}
    variant = design.variants[variation % len(design.variants)] if design.variants else ()
    parts = tuple(part for each in (*design.parts, *variant) for part in each.make(variables, design, colour, rng))
    if not 0 < len(parts) <= MAX_PARTS:
        raise ValueError(f"an asset needs 1 to {MAX_PARTS} parts, and this would have {len(parts)}")
    volume_ratio = math.prod(size) / math.prod(design.size())
    return Asset(parts, max(0.01, round(design.mass * volume_ratio, 2)))


class RigidDesign(AssetDesign):
    """A design that a program builds with `asset()`, from parts of fixed sizes. It scales only as a whole."""

    @classmethod
    def from_parts(cls, parts: list[PartDesign], fields: Mapping[str, object]) -> Self:
        """With no mass among the `fields`, it weighs what its parts would in light wood."""
        unsized = AssetDesign.model_validate({"depth": 1, "height": 1, "mass": 1, "parts": parts})
        asset = unsized.make((1, 1, 1), "#000000")
        if (detached := _first_detached(asset.parts)) is not None:
            raise InputError(
                f"The {detached.shape} at {detached.centre[:2]} touches none of the rest. Move it, or add a part."
            )
        depth, width, height = _centre_and_scale(asset, 1.0).size
        mass = max(0.01, _LIGHT_WOOD_DENSITY * sum(math.prod(part.size) for part in asset.parts))
        return cls.model_validate(
            {"depth": depth, "width": width, "height": height, "mass": mass, "parts": parts, **fields}
        )

    def complete_size(self, asked: PartialSize, default: Vec3) -> Vec3:
        """The largest size that keeps the design's proportions and exceeds none of the requested sides."""
        scale = min((side / usual for side, usual in zip(asked, default, strict=True) if side), default=1.0)
        return default[0] * scale, default[1] * scale, default[2] * scale

    def make(self, size: Vec3, colour: str, variation: int = 0) -> Asset:
        return _centre_and_scale(super().make(size, colour), size[2] / self.size()[2])


def _first_detached(parts: tuple[Part, ...]) -> Part | None:
    """The first part that no chain of touching bounding boxes connects to `parts[0]`. None if all are connected."""
    low, high = np.array([part.extent for part in parts]).transpose(1, 0, 2)
    near = (low[:, None] <= high + _TOUCHING_GAP).all(axis=2)
    _, labels = connected_components(near & near.T)
    return next((part for part, label in zip(parts, labels, strict=True) if label != labels[0]), None)


def _centre_and_scale(asset: Asset, scale: float) -> Asset:
    """An asset with its origin moved to the bottom centre of its bounding box, and then scaled."""
    low = [min(part.extent[0][axis] for part in asset.parts) for axis in range(3)]
    high = [max(part.extent[1][axis] for part in asset.parts) for axis in range(3)]
    origin = (low[0] + high[0]) / 2, (low[1] + high[1]) / 2, low[2]
    parts = []
    for part in asset.parts:
        x, y, z = (round((value - start) * scale, 5) + 0.0 for value, start in zip(part.centre, origin, strict=True))
        depth, width, height = (max(1e-4, round_canonical(side * scale)) for side in part.size)
        parts.append(replace(part, size=(depth, width, height), centre=(x, y, z)))
    return Asset(tuple(parts), asset.mass)


def _evaluate(formula: str | float, variables: Mapping[str, float]) -> float:
    """The value of a number, or of a formula. Anything but finite arithmetic is a ValueError."""
    if not isinstance(formula, str):
        return formula
    try:
        value = _compile_formula(formula)(variables)
    except (SyntaxError, KeyError, ArithmeticError, RecursionError, TypeError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        known = ", ".join([*variables, *(f"{name}()" for name in _FUNCTIONS)])
        raise ValueError(f"cannot work out {formula!r}: use numbers, + - * / % and {known}")
    return value


@lru_cache(maxsize=4096)
def _compile_formula(formula: str) -> _Compiled:
    return _compile(parse_expression(formula))


def _compile(node: ast.expr) -> _Compiled:
    """A function of the variables. Formulas come from users' files, so they never reach `eval`."""
    match node:
        case ast.Constant(value=int() | float() as constant):
            number = float(constant)
            return lambda _: number
        case ast.Name(id=name):
            return operator.itemgetter(name)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            inner = _compile(operand)
            return lambda variables: -inner(variables)
        case ast.BinOp(left=left, op=op, right=right):
            combine = _OPERATORS[type(op)]
            first, second = _compile(left), _compile(right)
            return lambda variables: combine(first(variables), second(variables))
        case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
            function = _FUNCTIONS[name]
            arguments = [_compile(arg) for arg in args]
            return lambda variables: float(function(*[argument(variables) for argument in arguments]))
    raise SyntaxError
