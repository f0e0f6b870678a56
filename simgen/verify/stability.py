"""Everything that is not fixed stays put under gravity, in MuJoCo."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from simgen.physics.mujoco_world import compile_world
from simgen.physics.settle import SECONDS, settle
from simgen.verify.subject import Outcome, Subject
from simgen.world.findings import Finding
from simgen.world.world import SceneObject

MAX_SHIFT, MAX_TILT = 0.02, 3.0

# MuJoCo's time to compile grows with the square of the number of free bodies.
_BATCH = 200


def check_stability(subject: Subject) -> Outcome:
    if subject.is_a_heap:
        return Outcome(complete=False)
    # Objects that overlap or float would knock their neighbours about, so they are held still.
    blamed = {name for f in subject.report.errors if f.check in ("overlap", "support") for name in f.objects}
    held = {item.id for item in subject.world.objects if item.id in blamed and not item.fixed}
    findings = []
    for objects in _batches(subject, held):
        settling = settle(compile_world(replace(subject.world, objects=objects), held))
        if settling is None:
            message = "MuJoCo could not simulate this world. Use fewer loose objects, or less extreme sizes."
            return Outcome([Finding("stability", message)])
        findings += [
            Finding(
                "stability",
                f"{item.id} moves {moved:.2f} m and tilts {tilted:.0f} degrees within {SECONDS:g} s under gravity. "
                "Put its middle over what holds it up, or pass fixed=True if it is attached.",
                (item.id,),
                item.line,
            )
            for item, moved, tilted in zip(objects, settling.moved, settling.tilted, strict=True)
            if moved > MAX_SHIFT or tilted > MAX_TILT
        ]
    return Outcome(findings, complete=not held)


def _batches(subject: Subject, held: set[str]) -> Iterator[tuple[SceneObject, ...]]:
    """The loose objects in batches, each with all that it touches."""
    objects, touching = subject.world.objects, defaultdict(set)
    for touch in subject.touches:
        touching[touch.first].add(touch.second)
        touching[touch.second].add(touch.first)
    loose = {index for index, item in enumerate(objects) if not item.fixed and item.id not in held}
    batch: set[int] = set()
    for first in sorted(loose):
        frontier = [first]
        while frontier:
            if (index := frontier.pop()) in loose:
                loose.remove(index)
                frontier += touching[index]
                batch |= {index, *touching[index]}
        if batch and (len(batch) >= _BATCH or not loose):
            yield tuple(objects[index] for index in sorted(batch))
            batch = set()
