"""Everything that is not fixed stays put under gravity, in MuJoCo.

Stacks are simulated on what holds them up, many to a model, until they are at rest. If no point of any stirs, none
presses on another, and the whole world stands. Else each is tried alone, and one that stirs again among its neighbours.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from simgen.checks.context import TOLERANCE, CheckContext, CheckResult
from simgen.physics.mujoco_world import compile_objects
from simgen.physics.proximity import PartContact
from simgen.physics.settle import SETTLE_SECONDS, settle, stays_in_place
from simgen.world.assets import Asset
from simgen.world.findings import Finding
from simgen.world.world import SceneObject

MAX_SHIFT, MAX_TILT = 0.02, 3.0

# In metres. Two stacks that each stir less than this cannot close a gap that did not count as a touch.
_STILL = TOLERANCE / 2
# Parts that overlap by more than this push each other apart.
_PRESSED = 1e-4
# An object must move this far, and a tenth of its height, to meet anything but its neighbours. By then it has failed.
_NEIGHBOURLY = 0.1
# A model has a fixed cost, but MuJoCo's time to compile one grows with the square of its free bodies.
_BATCH = 100

_Links = defaultdict[int, set[int]]


@dataclass(frozen=True)
class _Stack:
    """Loose objects that lie or press on each other, and the unmoving ones that they lie or press on."""

    loose: frozenset[int]
    base: frozenset[int]

    @property
    def is_lone(self) -> bool:
        return len(self.loose) == 1 and not self.base


def check_stability(subject: CheckContext) -> CheckResult:
    if subject.is_a_heap:
        return CheckResult(complete=False)
    objects = subject.world.objects
    # Objects that overlap or float would knock their neighbours about, so they are held still.
    blamed = {name for f in subject.report.errors if f.check in ("overlap", "support") for name in f.objects}
    held = {item.id for item in objects if item.id in blamed and not item.fixed}
    loose = {index for index, item in enumerate(objects) if not item.fixed and item.id not in held}
    touching = _links(subject.touches)
    # The stacks of one row all have the same scene.
    settled = cache(lambda scene: settle(compile_objects([objects[index] for index in scene], held)))
    findings: dict[int, Finding] = {}
    for stack in _suspects(_stacks(subject, loose), objects, held):
        if _stands(stack, objects, held):
            continue
        scene = tuple(sorted(_with_neighbours(stack, loose, touching, subject)))
        settling = settled(scene)
        if settling is None:
            first = objects[min(stack.loose)]
            message = f"MuJoCo could not simulate {first.id}. Stack fewer loose objects, or use less extreme sizes."
            return CheckResult([Finding("stability", message, (first.id,), first.line)])
        fallen = {
            index: _fallen(objects[index], moved, tilted)
            for index, moved, tilted in zip(scene, settling.moved, settling.tilted, strict=True)
            if moved > MAX_SHIFT or tilted > MAX_TILT
        }
        # What a falling object knocks over is not to blame.
        findings |= {index: finding for index, finding in fallen.items() if index in stack.loose} or fallen
    return CheckResult([findings[index] for index in sorted(findings)], complete=not held)


def _links(touches: Iterable[PartContact]) -> _Links:
    links: _Links = defaultdict(set)
    for touch in touches:
        links[touch.first].add(touch.second)
        links[touch.second].add(touch.first)
    return links


def _chained(first: set[int], links: _Links, loose: set[int]) -> set[int]:
    """Some objects, and all that are linked to them. No force passes through one that is not loose."""
    members, frontier = set(first), list(first & loose)
    while frontier:
        newly = links[frontier.pop()] - members
        members |= newly
        frontier += newly & loose
    return members


def _stacks(subject: CheckContext, loose: set[int]) -> Iterator[_Stack]:
    pressing = _links(touch for touch in subject.touches if touch.upper is not None or touch.gap < -_PRESSED)
    stacked: set[int] = set()
    for first in sorted(loose):
        if first not in stacked:
            members = _chained({first}, pressing, loose)
            stacked |= members
            yield _Stack(frozenset(members & loose), frozenset(members - loose))


def _suspects(stacks: Iterable[_Stack], objects: tuple[SceneObject, ...], held: set[str]) -> Iterator[_Stack]:
    """The stacks of each batch in which anything stirs. One copy of an asset that stands alone serves for all."""
    alike: dict[object, list[_Stack]] = defaultdict(list)
    for stack in stacks:
        first = objects[min(stack.loose)]
        alike[(first.asset, first.position[2]) if stack.is_lone else stack].append(stack)
    groups = list(alike.values())
    for start in range(0, len(groups), _BATCH):
        batch = groups[start : start + _BATCH]
        scene = [objects[index] for index in sorted(_members(group[0] for group in batch if not group[0].is_lone))]
        # The copies stand in a row beyond all else, where nothing can prop them up.
        x = max((item.position[0] + math.hypot(*item.asset.size[:2]) for item in scene), default=0.0)
        for item in (objects[min(group[0].loose)] for group in batch if group[0].is_lone):
            room = item.asset.size[0] / 2 + _NEIGHBOURLY
            scene.append(replace(item, position=(x + room, 0.0, item.position[2]), yaw=0.0))
            x += 2 * room
        if not stays_in_place(compile_objects(scene, held), _STILL):
            yield from (stack for group in batch for stack in group)


def _stands(stack: _Stack, objects: tuple[SceneObject, ...], held: set[str]) -> bool:
    members = [objects[index] for index in sorted(stack.loose | stack.base)]
    if stack.is_lone:
        return _stands_alone(members[0].asset, members[0].position[2])
    return stays_in_place(compile_objects(members, held), _STILL)


@lru_cache(maxsize=4096)
def _stands_alone(asset: Asset, height: float) -> bool:
    """On flat ground it does not matter where an asset is, or which way it faces."""
    return stays_in_place(compile_objects([SceneObject("", "", asset, (0.0, 0.0, height))]), _STILL)


def _with_neighbours(stack: _Stack, loose: set[int], touching: _Links, subject: CheckContext) -> set[int]:
    """A stack, all that is near it, and whatever those touch, however long the chain: a row may lean on its end."""
    objects = subject.world.objects
    near = {
        other
        for index in stack.loose
        for other in subject.boxes.near(index, _NEIGHBOURLY + objects[index].asset.size[2] / 10).tolist()
    }
    return _chained(near | stack.loose, touching, loose)


def _members(stacks: Iterable[_Stack]) -> set[int]:
    return {index for stack in stacks for index in stack.loose | stack.base}


def _fallen(item: SceneObject, moved: float, tilted: float) -> Finding:
    message = (
        f"{item.id} moves {moved:.2f} m and tilts {tilted:.0f} degrees within {SETTLE_SECONDS:g} s under gravity. "
        "Put its middle over what holds it up, or pass fixed=True if it is attached."
    )
    return Finding("stability", message, (item.id,), item.line)
