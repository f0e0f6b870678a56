"""The calls that lay out the land. They need no solver, so each computes its regions at once."""

import shapely
import shapely.ops

from simgen.core.errors import InputError
from simgen.scene import arguments as validate
from simgen.scene.calls.context import CallContext
from simgen.scene.geometry import Outline, is_axis_aligned_rectangle, polygons_of, rings_of
from simgen.scene.land import (
    EDGE_BLOCK_SHARE,
    StreetBlock,
    divide_into_lots,
    plan_paths,
    plan_streets,
    smooth_line,
    wobbly_circle,
)
from simgen.scene.solver.areas import WAY_KINDS
from simgen.scene.spec import RegionSpec
from simgen.world.assets import Vec2
from simgen.world.ground import is_drivable
from simgen.world.materials import Finish

_MAX_PATH_STOPS = 24

MAX_REGIONS = 20_000

_CENTRE_CANDIDATES = 30
_MIN_MARKED_ROAD_WIDTH = 5


class LandCalls:
    """The calls `region`, `road`, `path`, `paths`, `streets` and `lots`."""

    def __init__(self, context: CallContext) -> None:
        self._context = context
        self._regions = context.scene.regions

    def region(
        self,
        kind: object,
        *,
        size: object = None,
        corner: object = None,
        outline: object = None,
        radius: object = None,
        at: object = None,
        wobble: object = 0,
        under: object = None,
        material: object = None,
        colour: object = None,
        drivable: object = None,
    ) -> str:
        """Mark a flat patch of ground, such as a lawn, a river, a pit or a bridge.

        Give its `kind`, and its shape as `size` and `corner`; `outline`, which is points or another region; `radius`,
        with `at` and a `wobble` from 0 to 0.9 if you like; or `under` an object, as for a rug. It takes a `material`
        and a `colour`. The robot can drive on it unless it is water or `drivable` is False.

        Example:
            ground(20, 16)
            place("bench", within=region("lawn", radius=4, at=(5, 8)))
            region("river", size=(3, 16), corner=(12, 0))
            region("bridge", size=(4, 2), corner=(11.5, 7))
        """
        kind = validate.label("kind", kind)
        finish, drivable = self._surface(kind, material, colour, drivable)
        shapes_given = sum(value is not None for value in (size, outline, radius, under))
        if shapes_given != 1 or (corner is not None and size is None) or (at is not None and radius is None):
            raise InputError("Give size= and corner=, or outline=, or radius= and perhaps at=, or under= an object.")
        if under is not None:
            return self.add_under(kind, under, finish, drivable)
        if isinstance(outline, str):
            other = self._find_regions("outline", outline)[0]
            return self._add(kind, other.shape, finish, fronts=other.fronts, drivable=drivable)
        if size is not None:
            shape = validate.rectangle(size, corner)
        elif outline is not None:
            shape = validate.polygon("outline", outline)
        else:
            radius = validate.length("radius", radius, 0.05)
            centre = self._free_centre(kind, radius) if at is None else validate.point("at", at)
            rng = self._context.stream(kind, str(len(self._regions)))
            shape = wobbly_circle(centre, radius, validate.number("wobble", wobble, 0, 0.9), rng)
        return self._add(kind, shape, finish, drivable=drivable)

    def road(self, points: object, *, width: object = 7, pavement: object = 2, curved: object = False) -> str:
        """Lay a road through some points, with a centre line and pavements.

        It joins the `points`, smoothly if `curved`, and is `width` wide with a `pavement` of that width on each side.

        Example:
            ground(30, 20)
            road([(0, 10), (30, 10)])
            place("car", count=2)
        """
        context = self._context
        line = _centre_line(points, curved)
        width = validate.length("width", width, 0.5)
        pavement = validate.number("pavement", pavement, 0, 50)
        if pavement:
            earlier_roads = shapely.union_all([each.shape for each in self._regions.values() if each.kind == "road"])
            paved = line.buffer(width / 2 + pavement, cap_style="flat").difference(earlier_roads)
            self._add("pavement", paved, context.finish(kind="pavement"))
        name = self._add_way("road", line, width, context.finish(kind="road"))
        if width >= _MIN_MARKED_ROAD_WIDTH:
            for index in range(int(line.length / 6)):
                dash = shapely.ops.substring(line, 6 * index + 1.75, 6 * index + 4.25)
                self._add("marking", dash.buffer(0.07, cap_style="flat"), context.finish(kind="marking"))
        return name

    def path(
        self,
        points: object,
        *,
        width: object = 2,
        curved: object = True,
        material: object = None,
        colour: object = None,
    ) -> str:
        """Lay a path through some points.

        It joins the `points`, smoothly if `curved`, is `width` wide, and takes a `material` and a `colour`.

        Example:
            ground(20, 12)
            place("bench", along=path([(0, 2), (10, 8), (20, 4)]))
        """
        finish = self._context.finish(material, colour, "path")
        return self._add_way("path", _centre_line(points, curved), validate.length("width", width, 0.1), finish)

    def paths(
        self,
        *,
        width: object = 2,
        entrances: object = 3,
        loops: object = 1,
        through: object = (),
        material: object = None,
        colour: object = None,
    ) -> list[str]:
        """Lay a winding network of paths.

        It joins the regions `through` to each other and, by some `entrances`, to the edge of the ground, with some
        `loops`. Each path is `width` wide, and takes a `material` and a `colour`.

        Example:
            ground(24, 20)
            paths(through=[region("plaza", radius=3)])
            place("bench", along="path", count=2)
        """
        width = validate.length("width", width, 0.1)
        finish = self._context.finish(material, colour, "path")
        stops = [region.shape for region in self._find_regions("through", through)] if through else []
        if len(stops) > _MAX_PATH_STOPS:
            raise InputError(
                f"through= may name {_MAX_PATH_STOPS} regions, and names {len(stops)}. Call paths() twice."
            )
        lines = plan_paths(
            ground=self._ground("paths"),
            stops=list(dict.fromkeys((stop.centroid.x, stop.centroid.y) for stop in stops)),
            entrances=validate.integer("entrances", entrances, 0, 24),
            loops=validate.integer("loops", loops, 0, 24),
            rng=self._context.stream("paths", str(len(self._regions))),
        )
        # A path runs a little way into each stop, so that no sliver of ground shows between them.
        cut_out = shapely.union_all(shapely.buffer(stops, -0.05))
        return [self._add_way("path", shapely.LineString(line), width, finish, cut_out) for line in lines]

    def streets(self, *, block: object = (24, 60), width: object = 8, pavement: object = 3) -> list[str]:
        """Cut the ground into blocks by roads, and return the blocks.

        `block` is the least and the most side of a block. The roads are `width` wide, with crossings, and a `pavement`
        of that width.

        Example:
            ground(60, 60)
            streets()
            place("car", count=3)
        """
        context = self._context
        pavement = validate.number("pavement", pavement, 0.5, 20)
        side_range = validate.interval("block", block, 2 * pavement + 6, validate.MAX_EXTENT)
        ground = self._ground("streets")
        width = validate.number("width", width, 2, 50)
        roads, blocks = plan_streets(ground, side_range, width, context.stream("streets"))
        if not roads:
            needed = 2 * EDGE_BLOCK_SHARE * side_range[0] + width
            raise InputError(
                f"Streets need {needed:g} m or more. Enlarge the ground, as in ground(80, 80), or use paths()."
            )
        kerbs = shapely.STRtree([shapely.LineString(kerb) for each in blocks for kerb in each.kerbs()])
        asphalt, paint, paving = (context.finish(kind=kind) for kind in ("road", "marking", "pavement"))
        for road in roads:
            shape = shapely.box(*road.box)
            own_kerbs = kerbs.geometries.take(sorted(kerbs.query(shape.buffer(0.01, join_style="mitre"), "covers")))
            self._add("road", shape, asphalt, edges=tuple(tuple(kerb.coords) for kerb in own_kerbs))
        for road in roads:
            for box in road.markings():
                self._add("marking", shapely.box(*box), paint)
        for each in blocks:
            self._add("pavement", shapely.box(*each.box).difference(shapely.box(*each.inset(pavement))), paving)
        return [self._add("block", shapely.box(*each.inset(pavement)), None, fronts=each.fronts) for each in blocks]

    def lots(
        self, block: object, *, width: object = (12, 20), material: object = None, colour: object = None
    ) -> list[str]:
        """Divide blocks into building lots, and return them.

        `block` is one block or a list. Each lot fronts on a street, with a `width` of (least, most), and takes a
        `material` and a `colour`.

        Example:
            ground(60, 60)
            place("cottage", fill=lots(streets())[:2], margin=2, depth=9)
        """
        width_range = validate.interval("width", width, 2, validate.MAX_EXTENT)
        finish = self._context.finish(material, colour)
        if not isinstance(block, str | list | tuple):
            given = validate.describe(block)
            raise InputError(f"It takes the blocks that streets() returns, not {given}: lots(streets()).")
        ids = []
        for region in self._find_regions("block", block):
            if not is_axis_aligned_rectangle(region.shape):
                raise InputError(f"{region.id} is not a rectangle along x and y. Give a block that streets() returned.")
            whole = StreetBlock(region.shape.bounds, region.fronts or (270,))
            for lot in divide_into_lots(whole, width_range, self._context.stream(region.id, "lots")):
                ids.append(self._add("lot", shapely.box(*lot.box), finish, fronts=lot.fronts))
        return ids

    def add_under(self, kind: str, anchor: object, finish: Finish | None, drivable: bool | None = None) -> str:
        """Add a region, such as a rug, that takes its shape from an object once that is placed."""
        if not isinstance(anchor, str) or anchor not in self._context.scene.objects:
            raise InputError(
                f"under= must be one value that place() or box() returned, not {validate.describe(anchor)}."
            )
        return self._add(kind, shapely.Polygon(), finish, under=anchor, drivable=drivable)

    def _add(
        self,
        kind: str,
        shape: shapely.Geometry,
        finish: Finish | None,
        *,
        edges: tuple[Outline, ...] | None = None,
        fronts: tuple[int, ...] = (),
        under: str | None = None,
        drivable: bool | None = None,
    ) -> str:
        if len(self._regions) >= MAX_REGIONS:
            raise InputError(f"A world may have at most {MAX_REGIONS:,} regions. Look for a loop that does not end.")
        if edges is None:
            # Objects stand on the left of an edge, which is outside the region if the ring is reversed.
            stand_outside = kind in WAY_KINDS or not is_drivable(finish, drivable)
            edges = tuple(ring[::-1] if stand_outside else ring for ring in rings_of(shape))
        name = self._context.next_id(kind)
        self._regions[name] = RegionSpec(name, kind, shape, finish, self._context.line, edges, fronts, under, drivable)
        return name

    def _add_way(
        self,
        kind: str,
        line: shapely.LineString,
        width: float,
        finish: Finish | None,
        cut_out: shapely.Geometry | None = None,
    ) -> str:
        """Add a road or a path along a centre line, minus the area `cut_out`."""
        shape = line.buffer(width / 2, quad_segs=4, cap_style="flat" if kind == "road" else "round")
        sides = [shapely.get_parts(each.offset_curve(width / 2, quad_segs=4)) for each in (line, line.reverse())]
        if cut_out is not None:
            shape = shape.difference(cut_out)
            sides = [shapely.get_parts(shapely.difference(parts, cut_out.buffer(0.5))) for parts in sides]
        edges = tuple(tuple(part.coords) for parts in sides for part in parts if part.length > 0)
        return self._add(kind, shape, finish, edges=edges)

    def _surface(
        self, kind: str, material: object, colour: object, drivable: object
    ) -> tuple[Finish | None, bool | None]:
        """A region's finish and its `drivable` override, which is None if the material already implies that value."""
        finish = self._context.finish(material, colour, kind)
        if drivable is not None:
            drivable = validate.flag("drivable", drivable)
        elif kind in self._context.region_kinds:
            drivable = self._context.region_kinds[kind].drivable
        if finish is None and drivable is not None:
            # Only regions that are drawn become part of the world, and a camera should see what stops the robot.
            finish = self._context.finish(kind="bridge" if drivable else "pit")
        return finish, None if drivable == is_drivable(finish, None) else drivable

    def _find_regions(self, keyword: str, references: object) -> list[RegionSpec]:
        spaces = self._context.find_spaces(keyword, references)
        for space in spaces:
            if space not in self._regions or not polygons_of(self._regions[space].shape):
                raise InputError(f"{keyword}= takes regions that have a shape of their own, and {space} is not one.")
        return [self._regions[space] for space in spaces]

    def _ground(self, needed_by: str) -> Vec2:
        if self._context.scene.ground is None:
            raise InputError(f"Call ground(width, depth) first, so that {needed_by} have somewhere to go.")
        return self._context.scene.ground

    def _free_centre(self, kind: str, radius: float) -> Vec2:
        """Sample a centre for a round region, well clear of the ground's edge and of the other regions."""
        width, depth = self._ground("regions with no at=")
        if 2 * radius > min(width, depth):
            raise InputError(f"A radius of {radius:g} m does not fit on the ground. Make it smaller.")
        rng = self._context.stream(kind, "spot", str(len(self._regions)))
        inset_x, inset_y = (min(side / 2, 1.2 * radius + 1) for side in (width, depth))
        candidates = [
            (rng.uniform(inset_x, width - inset_x), rng.uniform(inset_y, depth - inset_y))
            for _ in range(_CENTRE_CANDIDATES)
        ]
        taken = [region.shape for region in self._regions.values() if not region.shape.is_empty]
        far_enough = 1.2 * radius + 4
        return max(candidates, key=lambda point: shapely.distance(taken, shapely.Point(point)).min(initial=far_enough))


def _centre_line(points: object, curved: object) -> shapely.LineString:
    corners = validate.points("points", points, 2)
    line = shapely.LineString(smooth_line(corners) if validate.flag("curved", curved) else corners)
    if not 0.1 <= line.length <= 10 * validate.MAX_EXTENT:
        raise InputError(f"The points must make a line 0.1 to {10 * validate.MAX_EXTENT:g} m long.")
    return line
