"""The `stability` check: no loose object moves over 2 cm or tilts over 3 degrees within 2 s in MuJoCo.

Loose objects are rigid bodies of even density, with a friction coefficient of 1 and a time step of 4 ms. Nothing
pushes them, so an object that is only just balanced passes. Objects that overlap or float are held still, and then the
check cannot pass.

Simulating the whole world would be slow, so there are three passes, each on the stacks that failed the last:

1. Stacks are simulated on their supports, in batches of one MuJoCo model. If no point moves 5 mm, the batch passes.
2. Each stack of a batch in which something moved is simulated alone.
3. A stack that moved alone is simulated among its neighbours, which may prop it up.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from simgen.checks.context import TOLERANCE, CheckContext, CheckResult
from simgen.physics.mujoco_world import SETTLE_SECONDS, compile_objects, settle, stays_in_place
from simgen.physics.proximity import PartContact
from simgen.world.assets import Asset
from simgen.world.findings import Finding
from simgen.world.world import SceneObject

MAX_SHIFT = 0.02
"""In metres."""
MAX_TILT = 3.0
"""In degrees."""

# In metres. Two stacks that each move less than this cannot close a gap that did not count as a contact.
_AT_REST = TOLERANCE / 2
# Parts that overlap by more than this push each other apart.
_PRESSING_DEPTH = 1e-4
# Neighbours are within this many metres plus a tenth of an object's height. An object that moves further has failed.
_NEIGHBOUR_DISTANCE = 0.1
# A model has a fixed cost, but MuJoCo's time to compile one grows with the square of its free bodies.
_BATCH_SIZE = 100

_Graph = defaultdict[int, set[int]]


@dataclass(frozen=True)
class _Stack:
    """The indices of `loose` objects that lie or press on each other, and of the unmoving `base` that they press on."""

    loose: frozenset[int]
    base: frozenset[int]

    @property
    def is_lone(self) -> bool:
        """Whether it is one object on the ground."""
        return len(self.loose) == 1 and not self.base


def check_stability(context: CheckContext) -> CheckResult:
    if context.has_too_many_contacts:
        return CheckResult(complete=False)
    objects = context.world.objects
    # Objects that overlap or float would knock their neighbours about, so they are held still.
    earlier_errors = [finding for finding in context.report.errors if finding.check in ("overlap", "support")]
    blamed = {name for finding in earlier_errors for name in finding.objects}
    held = {item.id for item in objects if item.id in blamed and not item.fixed}
    loose = {index for index, item in enumerate(objects) if not item.fixed and item.id not in held}
    touching = _contact_graph(context.contacts)
    # The stacks of one row all have the same neighbours.
    simulate = cache(lambda indices: settle(compile_objects([objects[index] for index in indices], held)))
    findings: dict[int, Finding] = {}
    for stack in _stacks_of_moving_batches(_find_stacks(context.contacts, loose), objects, held):
        if _stands_alone(stack, objects, held):
            continue
        indices = tuple(sorted(_with_neighbours(stack, loose, touching, context)))
        motion = simulate(indices)
        if motion is None:
            first = objects[min(stack.loose)]
            message = f"MuJoCo could not simulate {first.id}. Stack fewer loose objects, or use less extreme sizes."
            return CheckResult([Finding("stability", message, (first.id,), first.line)])
        fallen = {
            index: _fall_finding(objects[index], moved, tilted)
            for index, moved, tilted in zip(indices, motion.moved, motion.tilted, strict=True)
            if moved > MAX_SHIFT or tilted > MAX_TILT
        }
        # What a falling object knocks over is not to blame.
        own = {index: finding for index, finding in fallen.items() if index in stack.loose}
        findings.update(own or fallen)
    return CheckResult([findings[index] for index in sorted(findings)], complete=not held)


def _contact_graph(contacts: Iterable[PartContact]) -> _Graph:
    graph: _Graph = defaultdict(set)
    for contact in contacts:
        graph[contact.first].add(contact.second)
        graph[contact.second].add(contact.first)
    return graph


def _connected(start: set[int], graph: _Graph, loose: set[int]) -> set[int]:
    """The `start` objects and all objects connected to them. The search continues only through loose objects."""
    members = set(start)
    frontier = list(start & loose)
    while frontier:
        new = graph[frontier.pop()] - members
        members |= new
        frontier += new & loose
    return members


def _find_stacks(contacts: list[PartContact], loose: set[int]) -> Iterator[_Stack]:
    pressing = _contact_graph(each for each in contacts if each.upper is not None or each.gap < -_PRESSING_DEPTH)
    seen: set[int] = set()
    for first in sorted(loose):
        if first not in seen:
            members = _connected({first}, pressing, loose)
            seen |= members
            yield _Stack(frozenset(members & loose), frozenset(members - loose))


def _stacks_of_moving_batches(
    stacks: Iterable[_Stack], objects: Sequence[SceneObject], held: set[str]
) -> Iterator[_Stack]:
    """The stacks of each batch in which anything moves. Of the lone copies of an asset, only one is simulated."""
    alike: dict[object, list[_Stack]] = defaultdict(list)
    for stack in stacks:
        first = objects[min(stack.loose)]
        alike[(first.asset, first.position[2]) if stack.is_lone else stack].append(stack)
    groups = list(alike.values())
    for start in range(0, len(groups), _BATCH_SIZE):
        batch = groups[start : start + _BATCH_SIZE]
        if not stays_in_place(compile_objects(_batch_objects([group[0] for group in batch], objects), held), _AT_REST):
            yield from (stack for group in batch for stack in group)


def _batch_objects(stacks: list[_Stack], objects: Sequence[SceneObject]) -> list[SceneObject]:
    """The objects of some stacks. Lone objects are moved into a row past all the others, so nothing props them up."""
    indices = {index for stack in stacks if not stack.is_lone for index in stack.loose | stack.base}
    batch = [objects[index] for index in sorted(indices)]
    x = max((item.position[0] + math.hypot(*item.asset.size[:2]) for item in batch), default=0.0)
    for stack in stacks:
        if stack.is_lone:
            item = objects[min(stack.loose)]
            half_pitch = item.asset.size[0] / 2 + _NEIGHBOUR_DISTANCE
            batch.append(replace(item, position=(x + half_pitch, 0.0, item.position[2]), yaw=0.0))
            x += 2 * half_pitch
    return batch


def _stands_alone(stack: _Stack, objects: Sequence[SceneObject], held: set[str]) -> bool:
    stack_objects = [objects[index] for index in sorted(stack.loose | stack.base)]
    if stack.is_lone:
        return _asset_stands(stack_objects[0].asset, stack_objects[0].position[2])
    return stays_in_place(compile_objects(stack_objects, held), _AT_REST)


@lru_cache(maxsize=4096)
def _asset_stands(asset: Asset, height: float) -> bool:
    """On flat ground it does not matter where an asset is, or which way it faces."""
    return stays_in_place(compile_objects([SceneObject("", "", asset, (0.0, 0.0, height))]), _AT_REST)


def _with_neighbours(stack: _Stack, loose: set[int], touching: _Graph, context: CheckContext) -> set[int]:
    """A stack, its neighbours, and every object that a chain of contacts links to them: a row may lean on its end."""
    near = set(stack.loose)
    for index in stack.loose:
        height = context.world.objects[index].asset.size[2]
        near.update(context.boxes.near(index, _NEIGHBOUR_DISTANCE + height / 10).tolist())
    return _connected(near, touching, loose)


def _fall_finding(item: SceneObject, moved: float, tilted: float) -> Finding:
    message = (
        f"{item.id} moves {moved:.2f} m and tilts {tilted:.0f} degrees within {SETTLE_SECONDS:g} s under gravity. "
        "Put its middle over what holds it up, or pass fixed=True if it is attached."
    )
    return Finding("stability", message, (item.id,), item.line)
