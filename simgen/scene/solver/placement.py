"""The placement solver's search: greedy sampling with bounded backtracking and restarts.

Specs form a forest, in which each object is the child of its anchor. A root is tried at one candidate pose after
another, until it and all its descendants fit. If a root finds no place, its space restarts with that root first.
"""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from simgen.core.seeds import random_stream
from simgen.scene.geometry import Pose, relative_pose
from simgen.scene.solver import poses, relations
from simgen.scene.solver.areas import FloorArea, FloorMap, preferred_areas
from simgen.scene.solver.layout import ObjectLayout, Rejection
from simgen.scene.solver.patterns import PatternPlacer
from simgen.scene.solver.poses import Candidate
from simgen.scene.spec import MAX_OBJECTS, ObjectSpec, ObjectSpecs, PatternSpec, SceneError, UnsolvedError
from simgen.world.world import SceneObject

MAX_SECONDS = 60.0

_MAX_TREE_DEPTH = 100
_CANDIDATES = 150
_OPTIONAL_CANDIDATES = 40
_RESTARTS = 6
# From this restart on, optional objects wait until all the others have a place.
_POSTPONING_RESTART = 2
# The optional objects of one call are given up after this many have found no place.
_MAX_MISSES = 5
# How many poses of an object may fit, and then be undone because its children do not.
_ROOT_BACKTRACKS = 25
_OPTIONAL_ROOT_BACKTRACKS = 8
_CHILD_BACKTRACKS = 2
_DISPLACED_BACKTRACKS = 120
_MAX_NAMED = 4


class PlacementError(UnsolvedError):
    """The error of an object, `spec`, that found no place. Another floor plan may have one."""

    def __init__(self, message: str, spec: ObjectSpec) -> None:
        super().__init__(message, spec.line, (spec.id,))
        self.spec = spec


class PlacementSolver:
    """The search that adds every spec with no given pose to a layout, space by space and in the program's order.

    Each object samples from a random stream of its own, so a change to one leaves the others' candidates as they were.
    """

    def __init__(
        self, specs: ObjectSpecs, layout: ObjectLayout, floor_map: FloorMap, seed: int, deadline: float
    ) -> None:
        self._specs = specs
        self._layout = layout
        self._floor_map = floor_map
        self._seed = seed
        self._deadline = deadline
        self._imported_count = len(layout.objects) if floor_map.is_imported else 0
        self._restart = 0
        self._postponed: ObjectSpecs = {}
        self._failures = _FailureLog(specs, floor_map)
        self._children: dict[str | None, list[ObjectSpec]] = defaultdict(list)
        self._roots_by_space: dict[tuple[str, ...], list[ObjectSpec]] = defaultdict(list)
        depths: Counter[str | None] = Counter()
        for spec in specs.values():
            self._children[spec.anchor].append(spec)
            if self._is_root(spec):
                self._roots_by_space[(spec.room,) if spec.room else spec.within or spec.along].append(spec)
            depths[spec.id] = depths[spec.anchor] + 1
            if depths[spec.id] > _MAX_TREE_DEPTH:
                raise SceneError(f"Over {_MAX_TREE_DEPTH} objects are each related to the last. Use at=.", spec.line)

    def solve(self) -> None:
        """Place all the objects, or raise `PlacementError`. Objects that may go anywhere come last."""
        for space in sorted(self._roots_by_space, key=lambda space: not space):
            self._solve_space(self._roots_by_space[space])

    def _is_root(self, spec: ObjectSpec) -> bool:
        """Whether an object needs a pose and waits for no other. A pattern's first template represents the pattern."""
        if spec.at is not None or (spec.pattern is not None and spec.pattern.members[0] != spec.id):
            return False
        return spec.anchor is None or self._specs[spec.anchor].at is not None

    def _solve_space(self, roots: list[ObjectSpec]) -> None:
        count_before = len(self._layout.objects)
        for restart in range(_RESTARTS):
            self._restart = restart
            self._layout.truncate(count_before)
            self._postponed = {}
            stuck = self._place_all(roots, are_roots=True)
            if stuck is None:
                self._restart = 0
                waiting = [
                    each for each in self._postponed.values() if not each.anchor or self._layout.find(each.anchor)
                ]
                self._place_all(waiting, are_roots=True)
                return
            roots = [stuck, *(other for other in roots if other is not stuck)]
        raise self._failures.error()

    def _place_all(self, specs: list[ObjectSpec], are_roots: bool) -> ObjectSpec | None:
        """Place objects in turn. Returns the first required object that finds no place, or None on success."""
        misses: Counter[tuple[object, ...]] = Counter()
        for spec in specs:
            backtracks = _CHILD_BACKTRACKS
            if are_roots:
                backtracks = _OPTIONAL_ROOT_BACKTRACKS if spec.optional else _ROOT_BACKTRACKS
                self._failures.dead_ends.clear()
            call = (spec.line, spec.category, spec.anchor)
            if not spec.optional:
                if not self._place(spec, backtracks):
                    return spec
            elif self._restart >= _POSTPONING_RESTART:
                self._postponed[spec.id] = spec
            elif misses[call] < _MAX_MISSES and not self._place(spec, backtracks):
                misses[call] += 1
        return None

    def _place(self, spec: ObjectSpec, backtracks: int) -> bool:
        if spec.pattern is not None:
            return self._place_pattern(spec, spec.pattern)
        if spec.displaced_from and spec.target and any(child.offset is None for child in self._children[spec.id]):
            # It moves to make room for new children. Its first candidates barely move it, so it needs many more tries.
            backtracks = _DISPLACED_BACKTRACKS
        return self._try_candidates(spec, self._candidates(spec), backtracks)

    def _place_pattern(self, spec: ObjectSpec, pattern: PatternSpec) -> bool:
        count_before = len(self._layout.objects)
        placer = PatternPlacer(
            templates=[self._specs[name] for name in pattern.members],
            pattern=pattern,
            floor_map=self._floor_map,
            try_candidates=partial(self._try_candidates, backtracks=_ROOT_BACKTRACKS),
            rng=random_stream(self._seed, spec.id, "pattern", self._restart),
        )
        if placer.run():
            return True
        self._layout.truncate(count_before)
        self._failures.shortfalls[spec.id] = f"Only {placer.placed} of at least {placer.needed} found a place"
        self._failures.dead_ends[spec.id] += 1
        return False

    def _try_candidates(self, spec: ObjectSpec, candidates: Iterable[Candidate], backtracks: int) -> bool:
        """Add an object and all its descendants at the first candidate where they fit, or else add nothing."""
        count_before = len(self._layout.objects)
        if time.monotonic() > self._deadline:
            raise SceneError(f"Placing the objects took over {MAX_SECONDS:g} s. Ask for fewer, or use at=.", spec.line)
        if count_before - self._imported_count >= MAX_OBJECTS + 500:
            raise SceneError(f"A world may hold at most {MAX_OBJECTS} objects. Spread them more thinly.", spec.line)
        children = self._children.get(spec.source_id, [])
        if spec.template:
            suffix = spec.id.removeprefix(spec.template)
            children = [replace(child, id=child.id + suffix, anchor=spec.id, template=child.id) for child in children]
        # A room may have a window by every corner, so the last restart lets corner objects block windows.
        is_sent_to_a_corner = spec.against == "corner" and spec.asset_spec.against != "corner"
        ignore_windows = is_sent_to_a_corner and self._restart == _RESTARTS - 1
        fitted = 0
        for area, pose in candidates:
            rejection = self._layout.try_add(spec, pose, area, ignore_windows)
            if rejection is not None:
                self._failures.rejections[spec.source_id][rejection] += 1
                continue
            if self._place_all(children, are_roots=False) is None:
                return True
            self._layout.truncate(count_before)
            fitted += 1
            if fitted == backtracks:
                break
        if not fitted and not spec.optional:
            self._failures.dead_ends[spec.source_id] += 1
        return False

    def _candidates(self, spec: ObjectSpec) -> Iterator[Candidate]:
        rng = random_stream(self._seed, spec.id, "pose", self._restart)
        if spec.target is not None:
            floor = self._floor_map.floors.get(spec.room) or self._floor_map.area_at(*spec.target[:2])
            for pose in poses.near_target(spec, spec.target):
                yield floor, pose
        elif (found := self._layout.find(spec.anchor)) is not None:
            anchor, anchor_area = found
            area = self._area_by_anchor(spec, anchor, anchor_area)
            if area is not None:
                for pose in self._poses_by_anchor(spec, anchor, area, rng):
                    yield area.whole if spec.relation == "on" else area, pose
        elif areas := self._floor_map.areas_for(spec):
            count = _OPTIONAL_CANDIDATES if spec.optional else _CANDIDATES
            preferred = preferred_areas(spec, areas)
            if len(preferred) < len(areas):
                yield from poses.in_areas(spec, preferred, self._floor_map, rng, count)
            yield from poses.in_areas(spec, areas, self._floor_map, rng, count)

    def _area_by_anchor(self, spec: ObjectSpec, anchor: SceneObject, anchor_area: FloorArea | None) -> FloorArea | None:
        """The area for an object that has an anchor, usually the anchor's area. None if no area is available."""
        area = anchor_area or self._floor_map.area_at(*anchor.position[:2])
        self._failures.anchor_rooms[spec.source_id] = area.room
        if spec.room not in (None, area.room):
            message = f"{anchor.id} is not in {spec.room}, so {spec.id} cannot be. Put it there, or leave out room=."
            raise UnsolvedError(message, spec.line, (spec.id, anchor.id))
        if spec.within and not spec.room:
            areas = self._floor_map.areas_for(spec)
            return self._floor_map.area_at(*anchor.position[:2], areas) if areas else None
        anchor_spec = self._specs.get(anchor.id)
        if anchor_spec is not None and anchor_spec.asset_spec.vehicle and anchor_spec.along:
            # What stands by a parked car may be on the pavement as well as on the road.
            return area.whole
        return area

    def _poses_by_anchor(
        self, spec: ObjectSpec, anchor: SceneObject, area: FloorArea, rng: random.Random
    ) -> Iterator[Pose]:
        if spec.offset is not None:
            ahead, left, rise, yaw = spec.offset
            yield relative_pose(anchor, ahead, left, yaw, anchor.position[2] + rise)
        is_anchor_kept = anchor.id in self._specs and self._specs[anchor.id].kept is not None
        if spec.relation == "around":
            siblings = self._siblings(spec)
            if spec.offset or (is_anchor_kept and any(other.kept for other in siblings)):
                yield from relations.around_anywhere(spec, anchor)
            else:
                seats = [other for other in siblings if other.distance == spec.distance]
                seats.sort(key=lambda seat: seat.optional)
                is_back_free = self._specs[str(seats[0].anchor)].against is None
                yield from relations.around(spec, anchor, seats, is_back_free)
        else:
            is_free_viewer = spec.relation == "facing" and spec.against is None
            if is_free_viewer and sum(other.category == spec.category for other in self._siblings(spec)) > 2:
                yield from relations.facing_in_rows(spec, anchor)
            yield from relations.SAMPLERS[str(spec.relation)](spec, anchor, area, rng)
        if is_anchor_kept and spec.offset is None:
            yield from relations.fallbacks(spec, anchor, area, rng)

    def _siblings(self, spec: ObjectSpec) -> list[ObjectSpec]:
        """The specs with the same anchor and relation, including `spec`. For a pattern's copy, their templates."""
        anchor = self._specs[spec.source_id].anchor
        return [other for other in self._children[anchor] if other.relation == spec.relation]


class _FailureLog:
    """A record of what went wrong in a search, from which its error is worded. Keys are the ids of specs.

    Attributes:
        rejections: How often the layout rejected an object for each reason.
        dead_ends: How often a required object had no pose at all, while the latest root was being placed.
        shortfalls: For a pattern, how many copies found a place, in words.
        anchor_rooms: The room in which an object's anchor last stood.
    """

    def __init__(self, specs: ObjectSpecs, floor_map: FloorMap) -> None:
        self.rejections: dict[str, Counter[Rejection]] = defaultdict(Counter)
        self.dead_ends: Counter[str] = Counter()
        self.shortfalls: dict[str, str] = {}
        self.anchor_rooms: dict[str, str | None] = {}
        self._specs = specs
        self._floor_map = floor_map

    def error(self) -> PlacementError:
        """The error for the object that was most often a dead end, with the commonest reason and a remedy."""
        spec = self._specs[self.dead_ends.most_common(1)[0][0]]
        reasons: Counter[str] = Counter()
        obstacles: Counter[str] = Counter()
        for rejection, count in self.rejections[spec.id].items():
            reasons[rejection.reason] += count
            if rejection.obstacle:
                obstacles[rejection.obstacle] += count
        rooms = self._rooms_tried(spec)
        remedy = self._remedy(spec, rooms, has_obstacles=bool(obstacles))
        if not self._floor_map.areas_for(spec):
            cause = "there is no such ground free, since it is off the edge, built over or not in this plan"
            remedy = "Choose another space"
        elif reasons:
            cause = f"mostly, {reasons.most_common(1)[0][0]}"
            if obstacles:
                cause += f". In the way: {', '.join(name for name, _ in obstacles.most_common(_MAX_NAMED))}"
        elif spec.distance and spec.relation:
            cause = "no wall or floor is at that distance"
            remedy = "Allow another distance="
        else:
            cause = "nothing there is large enough"
        depth, width, _ = spec.asset.size
        return PlacementError(
            f"{self.shortfalls.get(spec.id, 'No place was found')} for {spec.id} ({width:.2f} x {depth:.2f} m) "
            f"{_describe_location(spec, rooms)}: {cause}. {remedy}, or ask for fewer or smaller objects.",
            spec,
        )

    def _rooms_tried(self, spec: ObjectSpec) -> tuple[str, ...]:
        """The rooms in which an object was tried, if it was tried only indoors and in no region."""
        if room := spec.room or self.anchor_rooms.get(spec.id):
            return (room,)
        areas = [self._floor_map.area_at(*spec.target[:2])] if spec.target else self._floor_map.areas_for(spec)
        is_in_a_region = any(space in self._floor_map.regions for space in spec.along or spec.within)
        if is_in_a_region or any(area.room is None for area in areas):
            return ()
        return tuple(dict.fromkeys(str(area.room) for area in areas))

    def _remedy(self, spec: ObjectSpec, rooms: tuple[str, ...], has_obstacles: bool) -> str:
        spaces = spec.along or spec.within
        if spec.is_hung:
            remedy = "Give it a free stretch of wall to hang on"
        elif spec.relation == "on":
            remedy = "Put it on something larger"
        elif has_obstacles and spec.anchor and self._specs[spec.anchor].at is not None:
            remedy = f"Move {spec.anchor} or what is in the way"
        elif rooms:
            remedy = f"Give {rooms[0] if len(rooms) == 1 else 'a room'} a larger area= or size="
        else:
            remedy = f"Enlarge {spaces[0] if spaces else 'the ground'}"
        if spec.pattern is not None and spec.pattern.gaps:
            return f"Lower gaps=, or {remedy[0].lower()}{remedy[1:]}"
        return remedy


def _describe_location(spec: ObjectSpec, rooms: tuple[str, ...]) -> str:
    """Where an object was to go, such as "against a wall in kitchen_1"."""
    if spec.relation:
        return f"{spec.relation} {spec.anchor}"
    if spec.target:
        return "near ({:.1f}, {:.1f})".format(*spec.target)
    spaces = spec.along or spec.within or rooms
    location = "on the ground"
    if spaces:
        location = f"{'along' if spec.along else 'in'} {spaces[0]}"
    if len(spaces) > 1:
        location += f" or {len(spaces) - 1} more"
    if spec.against and not spec.along:
        return f"{'in a corner' if spec.against == 'corner' else 'against a wall'} {location}"
    return location
