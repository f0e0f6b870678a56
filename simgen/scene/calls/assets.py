"""The calls that define new assets, and the `AssetSpec` of an object that `place()` or `box()` adds."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic import ValidationError

from simgen.core.errors import InputError, printable, unknown
from simgen.core.seeds import random_stream
from simgen.scene import arguments as validate
from simgen.scene.assets.catalogue import normalize_name
from simgen.scene.assets.designs import MAX_PARTS, AssetDesign, PartDesign, PartialSize, RigidDesign
from simgen.scene.calls.context import CallContext
from simgen.scene.spec import AssetSpec, ObjectSpec
from simgen.world.assets import Asset, Part, Vec3

SIZE_KEYWORDS = ("depth", "width", "height")

_BOX_DENSITY = 120.0
_BOX_COLOURS = ("#b98a55", "#7f9bb3", "#a3a86f", "#b5766a", "#8f86ad", "#6fa39a")
# Copies that differ have only this many variations, which keeps the number of assets in a large world small.
_LOOKS = 12
_MAX_DESIGNS = 200
_MAX_HULL_POINTS = 64
_PART_KEYS = set(PartDesign.model_fields) - {"repeat"}


class AssetCalls:
    """The calls `part` and `asset`."""

    def __init__(self, context: CallContext) -> None:
        self._designs = context.own_designs

    def part(
        self,
        shape: object,
        size: object,
        at: object = (0, 0, 0),
        *,
        turn: object = (0, 0, 0),
        colour: object = "main",
        material: object = None,
        surface: object = False,
        mirror: object = "",
        points: object = (),
    ) -> dict[str, Any]:
        """Describe one solid of your own asset.

        The `shape` is "box", "cylinder", "cone", "sphere", "wedge", or "hull" with `points` within ±0.5. `size` is (x,
        y, z). `at` is its centre in x and y and its underside in z, and `turn` is degrees about x, y and z. `colour` is
        "main", "light", "dark" or "#rrggbb", and it may have a `material`. Things can stand on a `surface`. `mirror` is
        "x", "y" or "xy", and adds mirror images.

        Example:
            ground(5, 5)
            place(asset("plinth", [part("cylinder", (0.6, 0.6, 0.9), surface=True)]))
        """
        validate.choice("shape", shape, ("box", "cylinder", "cone", "sphere", "wedge", "hull"))
        part = {
            "shape": shape,
            "size": validate.size("size", size),
            "at": validate.numbers("at", at, "x, y, z"),
            "turn": validate.numbers("turn", turn, "x, y, z"),
            "points": _hull_points(points) if points else (),
            "colour": colour if colour in ("main", "light", "dark") else validate.colour(colour),
            "material": None if material is None else validate.label("material", material),
            "surface": validate.flag("surface", surface),
            "mirror": mirror if mirror == "" else validate.choice("mirror", mirror, ("x", "y", "xy")),
        }
        # A trial design reports a bad part at its own line. Its mirror images need not touch it.
        _rigid_design([{**part, "mirror": ""}], {})
        return part

    def asset(
        self,
        name: object,
        parts: object,
        *,
        mass: object = None,
        colour: object = None,
        against: object = None,
        clearance: object = 0,
        fixed: object = False,
    ) -> str:
        """Define a new asset for place().

        It has a `name` and a list of `parts`, which must touch, a `mass` in kg and a main `colour`. `against` is "wall"
        or "corner", where it goes by default. `clearance` is the floor to keep free before it, and a `fixed` one never
        moves. At another size it keeps its proportions, within the sides that you give.

        Example:
            ground(6, 5)
            top = part("box", (0.7, 1.6, 0.04), at=(0, 0, 0.72), surface=True, material="wood")
            legs = part("cylinder", (0.06, 0.06, 0.72), at=(0.3, 0.7, 0), mirror="xy")
            place(asset("lab_bench", [top, legs], mass=30))
        """
        category = normalize_name(validate.label("name", name))
        parts = validate.one_or_more("parts", parts)
        if category in self._designs:
            raise InputError(f"The asset {category!r} is already defined. Define each once, or use another name.")
        if len(self._designs) == _MAX_DESIGNS:
            raise InputError(f"A program may define {_MAX_DESIGNS} assets, and {category!r} is one too many.")
        if len(parts) > MAX_PARTS or not all(isinstance(part, dict) for part in parts):
            raise InputError(f"parts must be a list of up to {MAX_PARTS} values that part() returned.")
        fields = {
            "against": None if against is None else validate.choice("against", against, ("wall", "corner")),
            "clearance": validate.number("clearance", clearance, 0, 10),
            "fixed": validate.flag("fixed", fixed),
            "colours": [_given_or_default_colour(colour, category)],
        }
        if mass is not None:
            fields["mass"] = validate.number("mass", mass, 0.01, 1e6)
        self._designs[category] = _rigid_design([self._revalidate(part) for part in parts], fields)
        return category

    def _revalidate(self, part: Any) -> dict[str, Any]:
        """Validate a part again. It is a plain dict in scene code, which may have changed it."""
        for key in part:
            if key not in _PART_KEYS:
                raise InputError(unknown("key of a part", key, _PART_KEYS))
        return self.part(**{"shape": "box", "size": None, **part})


def _hull_points(points: object) -> list[tuple[float, ...]]:
    given = validate.one_or_more("points", points, _MAX_HULL_POINTS)
    return [validate.numbers("each point", point, "x, y, z") for point in given]


def _rigid_design(parts: list[dict[str, Any]], fields: Mapping[str, object]) -> AssetDesign:
    try:
        return RigidDesign.from_parts([PartDesign.model_validate(part) for part in parts], fields)
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["loc"] and problem["loc"][0] in SIZE_KEYWORDS:
            raise InputError("It would be flat. Give its parts some depth, width and height.") from None
        field = ".".join(str(step) for step in problem["loc"])
        raise InputError(printable(f"{field}: {problem['msg']}.".removeprefix(": Value error, "))) from None


def _given_or_default_colour(colour: object, category: str) -> str:
    return random_stream(0, category).choice(_BOX_COLOURS) if colour is None else validate.colour(colour)


def box_spec(category: str, size: object, colour: object) -> AssetSpec:
    """The asset of a `box()` call."""
    depth, width, height = validate.size("size", size)
    paint = _given_or_default_colour(colour, category)
    asset = _make_box((depth, width, height), paint)

    def rescale(_: ObjectSpec, scale: Vec3) -> Asset:
        return _make_box((round(depth * scale[0], 4), round(width * scale[1], 4), round(height * scale[2], 4)), paint)

    return AssetSpec(category, make=lambda _: asset, rescale=rescale, appearance=asset.id)


def _make_box(size: Vec3, colour: str) -> Asset:
    part = Part("box", size, (0.0, 0.0, size[2] / 2), colour)
    return Asset((part,), max(0.01, round(_BOX_DENSITY * size[0] * size[1] * size[2], 2)))


def design_spec(context: CallContext, name: str, arguments: Mapping[str, object]) -> AssetSpec:
    """The asset of a `place()` call, with whichever of depth, width, height and colour are in its `arguments`."""
    category, design = context.find_design(name)
    depth, width, height = (
        None if arguments.get(side) is None else validate.length(side, arguments[side]) for side in SIZE_KEYWORDS
    )
    if design.width is None:
        if None not in (depth, width) and depth != width:
            raise InputError(f"A {category} is as deep as it is wide, so give only width=.")
        depth = width = width or depth
    size = (depth, width, height)
    colour = None if arguments.get("colour") is None else validate.colour(arguments["colour"])
    make = partial(_make_asset, context, design, size, colour)
    return AssetSpec(
        category,
        make=make,
        rescale=make,
        fixed=design.fixed,
        against=design.against,
        clearance=design.clearance,
        mount=design.mount,
        vehicle=design.vehicle,
        appearance=(size, colour),
    )


def _make_asset(
    context: CallContext,
    design: AssetDesign,
    asked_size: PartialSize,
    colour: str | None,
    spec: ObjectSpec,
    scale: Vec3 = (1, 1, 1),
) -> Asset:
    """Build an object's asset, and sample what the program left out.

    Each value comes from a random stream with a key. Objects that share the key get the same value, and so match.
    """
    shared_key = f"{spec.room}/{spec.category}"
    own_key = shared_key
    if _copies_differ(spec, design):
        own_key += f"/{context.stream(spec.id).randrange(_LOOKS)}"
    # An object at given coordinates has the usual size, so that coordinates which fit once fit for every seed.
    has_coordinates = spec.at is not None and not spec.within
    is_in_rows = spec.pattern is not None and spec.pattern.kind == "rows"
    size_rng = None if has_coordinates else context.stream(shared_key if is_in_rows else own_key, "size")
    size = design.complete_size(asked_size, design.size(size_rng))
    if scale != (1, 1, 1):
        size = _scale_size(design, size, scale)
    variation = 0 if has_coordinates and not design.assorted else context.stream(own_key).randrange(1 << 16)
    colour = colour or _sample_colour(context, design, own_key if design.assorted else shared_key)
    try:
        return design.make(size, colour, variation)
    except ValueError:
        usual = "depth={:g}, width={:g}, height={:g}".format(*design.size())
        raise InputError(
            f"A {spec.category} cannot be made so small, or so large. Its usual size is {usual}."
        ) from None


def _copies_differ(spec: ObjectSpec, design: AssetDesign) -> bool:
    """Whether an object may differ from others of its category. Furniture matches in a room, as do lamps in a row."""
    stands_alone = spec.room is None and spec.relation is None and not spec.along and not spec.middle
    return design.assorted or (stands_alone and (spec.pattern is None or spec.pattern.kind == "scatter"))


def _scale_size(design: AssetDesign, size: Vec3, scale: Vec3) -> Vec3:
    if design.width is None:
        horizontal = scale[0] if scale[1] == 1 else scale[1]
        scale = (horizontal, horizontal, scale[2])
    x, y, z = (None if factor == 1 else round(side * factor, 4) for side, factor in zip(size, scale, strict=True))
    return design.complete_size((x, y, z), size)


def _sample_colour(context: CallContext, design: AssetDesign, key: str) -> str:
    style = context.scene.style
    if style is None or design.palette is None:
        return context.stream(key, "colour").choice(design.colours)
    if design.palette in ("wood", "paint"):
        # All the wood in a room is of one colour, and so is its paint.
        key = key.partition("/")[0]
    return str(context.stream(key, design.palette).choice(getattr(style.palette, design.palette)))
