"""Everything that is not fixed stays put under gravity, in MuJoCo.

Each stack is first simulated alone, on what holds it up. If no point of any stack stirs, none presses on another,
and the whole world stands. Only a stack that does stir is simulated again, among its neighbours.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from simgen.physics.mujoco_world import compile_objects
from simgen.physics.settle import SECONDS, settle, stays_put
from simgen.verify.subject import TOLERANCE, Outcome, Subject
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


@dataclass(frozen=True)
class _Stack:
    """Loose objects that lie or press on each other, and the unmoving ones that they lie or press on."""

    loose: frozenset[int]
    base: frozenset[int]


def check_stability(subject: Subject) -> Outcome:
    if subject.is_a_heap:
        return Outcome(complete=False)
    objects = subject.world.objects
    # Objects that overlap or float would knock their neighbours about, so they are held still.
    blamed = {name for f in subject.report.errors if f.check in ("overlap", "support") for name in f.objects}
    held = {item.id for item in objects if item.id in blamed and not item.fixed}
    stacks = _stacks(subject, held)
    findings: dict[int, Finding] = {}
    for stack in dict.fromkeys(stacks.values()):
        if _stands(stack, objects, held):
            continue
        scene = sorted(_with_neighbours(stack, stacks, subject))
        settling = settle(compile_objects([objects[index] for index in scene], held))
        if settling is None:
            first = objects[min(stack.loose)]
            message = f"MuJoCo could not simulate {first.id}. Stack fewer loose objects, or use less extreme sizes."
            return Outcome([Finding("stability", message, (first.id,), first.line)])
        fallen = {
            index: _fallen(objects[index], moved, tilted)
            for index, moved, tilted in zip(scene, settling.moved, settling.tilted, strict=True)
            if moved > MAX_SHIFT or tilted > MAX_TILT
        }
        # What a falling object knocks over is not to blame.
        findings |= {index: finding for index, finding in fallen.items() if index in stack.loose} or fallen
    return Outcome([findings[index] for index in sorted(findings)], complete=not held)


def _stacks(subject: Subject, held: set[str]) -> dict[int, _Stack]:
    """The stack of each loose object."""
    pressing = defaultdict(set)
    for touch in subject.touches:
        if touch.upper is not None or touch.gap < -_PRESSED:
            pressing[touch.first].add(touch.second)
            pressing[touch.second].add(touch.first)
    loose = {index for index, item in enumerate(subject.world.objects) if not item.fixed and item.id not in held}
    stacks: dict[int, _Stack] = {}
    for first in sorted(loose):
        if first not in stacks:
            members, frontier = {first}, [first]
            while frontier:
                newly = pressing[frontier.pop()] - members
                members |= newly
                frontier += newly & loose
            stack = _Stack(frozenset(members & loose), frozenset(members - loose))
            stacks |= dict.fromkeys(stack.loose, stack)
    return stacks


def _stands(stack: _Stack, objects: tuple[SceneObject, ...], held: set[str]) -> bool:
    members = [objects[index] for index in sorted(stack.loose | stack.base)]
    if len(members) == 1:
        return _stands_alone(members[0].asset, members[0].position[2])
    return stays_put(compile_objects(members, held), _STILL)


@lru_cache(maxsize=4096)
def _stands_alone(asset: Asset, height: float) -> bool:
    """On flat ground it does not matter where an asset is, or which way it faces."""
    return stays_put(compile_objects([SceneObject("", "", asset, (0.0, 0.0, height))]), _STILL)


def _with_neighbours(stack: _Stack, stacks: dict[int, _Stack], subject: Subject) -> set[int]:
    """A stack, all that is near it, and whatever holds those up or lies on them."""
    objects = subject.world.objects
    near = {
        other
        for index in stack.loose
        for other in subject.boxes.near(index, _NEIGHBOURLY + objects[index].asset.size[2] / 10).tolist()
    }
    return near | _members({stack, *(stacks[index] for index in near if index in stacks)})


def _members(stacks: Iterable[_Stack]) -> set[int]:
    return {index for stack in stacks for index in stack.loose | stack.base}


def _fallen(item: SceneObject, moved: float, tilted: float) -> Finding:
    message = (
        f"{item.id} moves {moved:.2f} m and tilts {tilted:.0f} degrees within {SECONDS:g} s under gravity. "
        "Put its middle over what holds it up, or pass fixed=True if it is attached."
    )
    return Finding("stability", message, (item.id,), item.line)
