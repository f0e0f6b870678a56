"""What a `place` or a `box` call makes: a design at a size and in a colour. Scene code can add designs of its own."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from simgen.core.errors import InputError, printable, unknown
from simgen.core.seeds import random_stream
from simgen.scene import arguments as check
from simgen.scene.assets.catalogue import load_catalogue, normalize_name
from simgen.scene.assets.designs import MAX_PARTS, AssetDesign, PartDesign
from simgen.scene.calls.context import Script
from simgen.scene.rigid_designs import RigidDesign
from simgen.scene.spec import AssetSpec, ObjectSpec
from simgen.world.assets import Asset, Part, Vec3

_BOX_DENSITY = 120.0
_BOX_COLOURS = ("#b98a55", "#7f9bb3", "#a3a86f", "#b5766a", "#8f86ad", "#6fa39a")
_LOOKS = 12
"""Copies that differ come in this many looks, which keeps the number of assets in a large world small."""
_MOST_DESIGNS = 200


def _box(size: Vec3, paint: str) -> Asset:
    part = Part("box", size, (0.0, 0.0, size[2] / 2), paint)
    return Asset((part,), max(0.01, round(_BOX_DENSITY * size[0] * size[1] * size[2], 2)))


class Items:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._catalogue = load_catalogue()
        self._own: dict[str, AssetDesign] = {}

    def usual_name(self, word: str) -> str:
        name = normalize_name(word)
        return name if name in self._own else self._catalogue.find(name) or word

    def design(self, word: str) -> tuple[str, AssetDesign]:
        if (name := normalize_name(word)) in self._own:
            return name, self._own[name]
        category = self._catalogue.category(word)
        return category, self._catalogue.designs[category]

    def is_square(self, word: str) -> bool:
        design = self._catalogue.designs.get(self.usual_name(word))
        return normalize_name(word) not in self._own and design is not None and design.width is None

    def plain_box(self, category: str, size: object, colour: object) -> AssetSpec:
        depth, width, height = check.lengths("size", size, "x, y, z")
        paint = random_stream(0, category).choice(_BOX_COLOURS) if colour is None else check.colour(colour)
        asset = _box((depth, width, height), paint)

        def rescale(_: ObjectSpec, by: Vec3) -> Asset:
            return _box((round(depth * by[0], 4), round(width * by[1], 4), round(height * by[2], 4)), paint)

        return AssetSpec(category, lambda _: asset, look=asset.id, rescale=rescale)

    def designed(self, word: str, sizes: Mapping[str, object], colour: object) -> AssetSpec:
        """`sizes` holds whichever of depth, width and height the program gave."""
        category, design = self.design(word)
        depth, width, height = (
            None if sizes.get(side) is None else check.length(side, sizes[side])
            for side in ("depth", "width", "height")
        )
        if design.width is None:
            if None not in (depth, width) and depth != width:
                raise InputError(f"A {category} is as deep as it is wide, so give only width=.")
            width = depth = depth if width is None else width
        asked, paint = (depth, width, height), None if colour is None else check.colour(colour)

        def make(order: ObjectSpec, by: Vec3 = (1, 1, 1)) -> Asset:
            look, shared = self._look(order, design), f"{order.room}/{category}"
            in_line = order.pattern is not None and order.pattern.kind == "rows"
            # Objects placed by hand keep the usual size, so that coordinates which fit once always fit.
            by_hand = order.at is not None and not order.within
            drawn = design.size(None if by_hand else self._script.stream(shared if in_line else look, "size"))
            size = design.resized(asked, drawn)
            if by != (1, 1, 1):
                if design.width is None:
                    by = (by[0], by[0], by[2]) if by[1] == 1 else (by[1], by[1], by[2])
                x, y, z = (None if f == 1 else round(side * f, 4) for side, f in zip(size, by, strict=True))
                size = design.resized((x, y, z), size)
            variation = 0 if by_hand and not design.assorted else self._script.stream(look).randrange(1 << 16)
            try:
                return design.make(size, paint or self._colour(design, look if design.assorted else shared), variation)
            except ValueError:
                usual = "depth={:g}, width={:g}, height={:g}".format(*design.size())
                raise InputError(
                    f"A {category} cannot be made so small, or so large. Its usual size is {usual}."
                ) from None

        usual = design.fixed, design.against, design.clearance, design.mount, design.vehicle
        return AssetSpec(category, make, *usual, look=(asked, paint), rescale=make)

    def _look(self, order: ObjectSpec, design: AssetDesign) -> str:
        """Objects with the same look are copies. Furniture matches within a room, and so does a row of lamps."""
        loose = order.room is None and order.relation is None and not order.along and not order.middle
        differs = design.assorted or (loose and (order.pattern is None or order.pattern.kind == "scatter"))
        return f"{order.room}/{order.category}" + (f"/{self._script.stream(order.id).randrange(_LOOKS)}" * differs)

    def _colour(self, design: AssetDesign, look: str) -> str:
        style = self._script.draft.style
        if style is None or design.palette is None:
            return self._script.stream(look, "colour").choice(design.colours)
        # All the wood in a room is of one kind, and so is its paint.
        key = look.partition("/")[0] if design.palette in ("wood", "paint") else look
        return str(self._script.stream(key, design.palette).choice(getattr(style.palette, design.palette)))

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
        check.choice("shape", shape, ("box", "cylinder", "cone", "sphere", "wedge", "hull"))
        given = {
            "shape": shape,
            "size": check.lengths("size", size, "x, y, z"),
            "at": check.numbers("at", at, "x, y, z"),
            "turn": check.numbers("turn", turn, "x, y, z"),
            "points": [
                check.numbers("each point", each, "x, y, z") for each in check.one_or_more("points", points)[:64]
            ]
            if points
            else (),
            "colour": colour if colour in ("main", "light", "dark") else check.colour(colour),
            "material": None if material is None else check.label("material", material),
            "surface": check.flag("surface", surface),
            "mirror": mirror if mirror == "" else check.choice("mirror", mirror, ("x", "y", "xy")),
        }
        self._design([{**given, "mirror": ""}], {})
        return given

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
        category, pieces = normalize_name(check.label("name", name)), check.one_or_more("parts", parts)
        if category in self._own or len(self._own) == _MOST_DESIGNS:
            raise InputError(
                f"A program may define {_MOST_DESIGNS} assets, each once, and {category!r} is one too many."
            )
        if len(pieces) > MAX_PARTS or not all(isinstance(piece, dict) for piece in pieces):
            raise InputError(f"parts must be a list of up to {MAX_PARTS} values that part() returned.")
        fields = {
            "against": None if against is None else check.choice("against", against, ("wall", "corner")),
            "clearance": check.number("clearance", clearance, 0, 10),
            "fixed": check.flag("fixed", fixed),
            "colours": [random_stream(0, category).choice(_BOX_COLOURS) if colour is None else check.colour(colour)],
            **({} if mass is None else {"mass": check.number("mass", mass, 0.01, 1e6)}),
        }
        self._own[category] = self._design([self._checked(piece) for piece in pieces], fields)
        return category

    def _checked(self, piece: Any) -> dict[str, Any]:
        """A part is a plain dict in scene code, which may have changed it."""
        for key in piece:
            if key not in PartDesign.model_fields or key == "repeat":
                raise InputError(unknown("key of a part", key, set(PartDesign.model_fields) - {"repeat"}))
        return self.part(**{"shape": "box", "size": None, **piece})

    def _design(self, parts: list[dict[str, Any]], fields: Mapping[str, object]) -> AssetDesign:
        try:
            return RigidDesign.of([PartDesign.model_validate(part) for part in parts], fields)
        except ValidationError as error:
            problem = error.errors()[0]
            if problem["loc"][:1] in (("depth",), ("width",), ("height",)):
                raise InputError("It would be flat. Give its parts some depth, width and height.") from None
            where = ".".join(str(step) for step in problem["loc"])
            raise InputError(printable(f"{where}: {problem['msg']}.".removeprefix(": Value error, "))) from None
