"""The calls that shape the land: regions, roads, paths, streets and lots."""

import math
from dataclasses import replace

import shapely
import shapely.ops

from simgen.core.errors import InputError
from simgen.scene import arguments as check
from simgen.scene.calls.context import Script
from simgen.scene.land import curves
from simgen.scene.land.streets import EDGE_SHARE, Block, divide, plan_streets
from simgen.scene.solver.areas import WAYS, polygons_of, rings_of
from simgen.scene.spec import Outline, RegionSpec
from simgen.world.assets import Vec2
from simgen.world.ground import is_drivable
from simgen.world.materials import Finish

MAX_REGIONS = 20_000

_SPOTS = 30


class LandCalls:
    def __init__(self, script: Script) -> None:
        self._script, self._regions = script, script.draft.regions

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
        name = check.label("kind", kind)
        finish, marked = self._surface(name, material, colour, drivable)
        given = [value is not None for value in (size, outline, radius, under)]
        if sum(given) != 1 or (corner is not None and size is None) or (at is not None and radius is None):
            raise InputError("Give size= and corner=, or outline=, or radius= and perhaps at=, or under= an object.")
        if under is not None:
            return self.lay_under(name, under, finish, marked)
        if isinstance(outline, str):
            (other, *_) = (self._region(space, "outline") for space in self._script.spaces("outline", outline))
            return self._add(name, other.shape, finish, fronts=other.fronts, drivable=marked)
        if radius is None:
            shape = check.polygon("outline", outline) if size is None else check.rectangle(size, corner)
            return self._add(name, shape, finish, drivable=marked)
        reach, rng = check.length("radius", radius, 0.05), self._script.stream(name, str(len(self._regions)))
        centre = self._free_spot(name, reach) if at is None else check.point("at", at)
        shape = curves.blob(centre, reach, check.number("wobble", wobble, 0, 0.9), rng)
        return self._add(name, shape, finish, drivable=marked)

    def _surface(
        self, kind: str, material: object, colour: object, drivable: object
    ) -> tuple[Finish | None, bool | None]:
        """A region's finish, and whether it is drivable, or None if its material already says so."""
        finish = self._script.finish(material, colour, kind)
        if drivable is not None:
            marked: bool | None = check.flag("drivable", drivable)
        else:
            usual = self._script.region_kinds.get(kind)
            marked = usual.drivable if usual else None
        if finish is None and marked is not None:
            # Only regions that are drawn become part of the world, and a camera should see what stops the robot.
            finish = self._script.finish(None, None, "bridge" if marked else "pit")
        return finish, None if marked == is_drivable(finish, None) else marked

    def lay_under(self, kind: str, anchor: object, finish: Finish | None, drivable: bool | None = None) -> str:
        if not isinstance(anchor, str) or anchor not in self._script.draft.objects:
            raise InputError(f"under= must be one value that place() or box() returned, not {check.shown(anchor)}.")
        name = self._add(kind, shapely.Polygon(), finish, drivable=drivable)
        self._regions[name] = replace(self._regions[name], under=anchor)
        return name

    def road(self, points: object, *, width: object = 7, pavement: object = 2, curved: object = False) -> str:
        """Lay a road through some points, with a centre line and pavements.

        It joins the `points`, smoothly if `curved`, and is `width` wide with a `pavement` of that width on each side.

        Example:
            ground(30, 20)
            road([(0, 10), (30, 10)])
            place("car", count=2)
        """
        line, breadth = self._line(points, curved), check.length("width", width, 0.5)
        if margin := check.number("pavement", pavement, 0, 50):
            self._pave(line.buffer(breadth / 2 + margin, cap_style="flat"))
        name = self._add_way("road", line, breadth, self._script.finish(None, None, "road"))
        for index in range(int(line.length / 6) if breadth >= 5 else 0):
            dash = shapely.ops.substring(line, 6 * index + 1.75, 6 * index + 4.25)
            self._add("marking", dash.buffer(0.07, cap_style="flat"), self._script.finish(None, None, "marking"))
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
        finish = self._script.finish(material, colour, "path")
        return self._add_way("path", self._line(points, curved), check.length("width", width, 0.1), finish)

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
        breadth, finish = check.length("width", width, 0.1), self._script.finish(material, colour, "path")
        stops = (
            [self._region(space, "through").shape for space in self._script.spaces("through", through)]
            if through
            else []
        )
        lines = curves.plan_paths(
            self._ground("paths"),
            list(dict.fromkeys((stop.centroid.x, stop.centroid.y) for stop in stops[:24])),
            check.whole("entrances", entrances, 0, 24),
            check.whole("loops", loops, 0, 24),
            self._script.stream("paths", str(len(self._regions))),
        )
        # A path runs a little way into each stop, so that no sliver of ground shows between them.
        spared = shapely.union_all(shapely.buffer(stops, -0.05))
        return [self._add_way("path", shapely.LineString(line), breadth, finish, spared) for line in lines]

    def streets(self, *, block: object = (24, 60), width: object = 8, pavement: object = 3) -> list[str]:
        """Cut the ground into blocks by roads, and return the blocks.

        `block` is the least and the most side of a block. The roads are `width` wide, with crossings, and a `pavement`
        of that width.

        Example:
            ground(60, 60)
            streets()
            place("car", count=3)
        """
        script, margin = self._script, check.number("pavement", pavement, 0.5, 20)
        sides = check.span("block", block, 2 * margin + 6, check.MAX_EXTENT)
        ground, breadth = self._ground("streets"), check.number("width", width, 2, 50)
        roads, blocks = plan_streets(ground, sides, breadth, script.stream("streets"))
        if not roads:
            need = 2 * EDGE_SHARE * sides[0] + breadth
            raise InputError(
                f"Streets need {need:g} m or more. Enlarge the ground, as in ground(80, 80), or use paths()."
            )
        kerbs = shapely.STRtree([shapely.LineString(kerb) for each in blocks for kerb in each.kerbs()])
        asphalt, paint, paving = (script.finish(None, None, kind) for kind in ("road", "marking", "pavement"))
        for road in roads:
            shape = shapely.box(*road.box)
            beside = kerbs.geometries.take(sorted(kerbs.query(shape.buffer(0.01, join_style="mitre"), "covers")))
            self._add("road", shape, asphalt, tuple(tuple(kerb.coords) for kerb in beside))
        for box in (box for road in roads for box in road.markings()):
            self._add("marking", shapely.box(*box), paint)
        for each in blocks:
            self._add("pavement", shapely.box(*each.box).difference(shapely.box(*each.inset(margin))), paving)
        return [self._add("block", shapely.box(*each.inset(margin)), None, fronts=each.fronts) for each in blocks]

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
        widths, finish, found = (
            check.span("width", width, 2, check.MAX_EXTENT),
            self._script.finish(material, colour),
            [],
        )
        if not isinstance(block, str | list | tuple):
            raise InputError(f"It takes the blocks that streets() returns, not {check.shown(block)}: lots(streets()).")
        for space in self._script.spaces("block", block):
            region = self._region(space, "block")
            if not math.isclose(region.shape.area, region.shape.envelope.area):
                raise InputError(f"{space} is not a rectangle along x and y. Give a block that streets() returned.")
            whole = Block(region.shape.bounds, region.fronts or (270,))
            for lot in divide(whole, widths, self._script.stream(space, "lots")):
                found.append(self._add("lot", shapely.box(*lot.box), finish, fronts=lot.fronts))
        return found

    def _add(
        self,
        kind: str,
        shape: shapely.Geometry,
        finish: Finish | None,
        edges: tuple[Outline, ...] | None = None,
        fronts: tuple[int, ...] = (),
        drivable: bool | None = None,
    ) -> str:
        if len(self._regions) >= MAX_REGIONS:
            raise InputError(f"A world may have at most {MAX_REGIONS:,} regions. Look for a loop that does not end.")
        if edges is None:
            stand_outside = kind in WAYS or not is_drivable(finish, drivable)
            edges = tuple(ring[::-1] if stand_outside else ring for ring in rings_of(shape))
        name = self._script.next_id(kind)
        self._regions[name] = RegionSpec(name, kind, shape, finish, self._script.line, edges, fronts, drivable=drivable)
        return name

    def _add_way(
        self,
        kind: str,
        line: shapely.LineString,
        width: float,
        finish: Finish | None,
        spared: shapely.Geometry | None = None,
    ) -> str:
        offsets = [shapely.get_parts(each.offset_curve(width / 2, quad_segs=4)) for each in (line, line.reverse())]
        if spared is not None:
            offsets = [shapely.get_parts(shapely.difference(parts, spared.buffer(0.5))) for parts in offsets]
        edges = tuple(tuple(part.coords) for parts in offsets for part in parts if part.length > 0)
        shape = line.buffer(width / 2, quad_segs=4, cap_style="flat" if kind == "road" else "round")
        return self._add(kind, shape if spared is None else shape.difference(spared), finish, edges)

    def _pave(self, shape: shapely.Geometry) -> None:
        """A pavement, which stops where it meets an earlier road."""
        roads = shapely.union_all([region.shape for region in self._regions.values() if region.kind == "road"])
        self._add("pavement", shape.difference(roads), self._script.finish(None, None, "pavement"))

    def _line(self, points: object, curved: object) -> shapely.LineString:
        corners = check.points("points", points, 2)
        line = shapely.LineString(curves.smooth(corners) if check.flag("curved", curved) else corners)
        if not 0.1 <= line.length <= 10 * check.MAX_EXTENT:
            raise InputError(f"The points must make a line 0.1 to {10 * check.MAX_EXTENT:g} m long.")
        return line

    def _region(self, space: str, word: str) -> RegionSpec:
        if space not in self._regions or not polygons_of(self._regions[space].shape):
            raise InputError(f"{word}= takes regions that have a shape of their own, and {space} is not one.")
        return self._regions[space]

    def _ground(self, call: str) -> Vec2:
        if self._script.draft.ground is None:
            raise InputError(f"Call ground(width, depth) first, so that {call} have somewhere to go.")
        return self._script.draft.ground

    def _free_spot(self, kind: str, radius: float) -> Vec2:
        """Of some random places, one that is well clear of the edge and of the other regions."""
        ground, rng = self._ground("regions with no at="), self._script.stream(kind, "spot", str(len(self._regions)))
        if 2 * radius > min(ground):
            raise InputError(f"A radius of {radius:g} m does not fit on the ground. Make it smaller.")
        insets = [min(side / 2, 1.2 * radius + 1) for side in ground]
        spots = [
            (rng.uniform(insets[0], ground[0] - insets[0]), rng.uniform(insets[1], ground[1] - insets[1]))
            for _ in range(_SPOTS)
        ]
        taken = [region.shape for region in self._regions.values() if not region.shape.is_empty]
        return max(spots, key=lambda spot: shapely.distance(taken, shapely.Point(spot)).min(initial=1.2 * radius + 4))
