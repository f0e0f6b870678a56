"""No two objects may share space. Walls may meet walls. Each object is blamed for its deepest overlap."""

import math

import numpy as np

from simgen.checks.context import MAX_TOUCHES, TOLERANCE, CheckContext, CheckResult, underside
from simgen.world.findings import Finding
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import SceneObject


def check_overlap(subject: CheckContext) -> CheckResult:
    objects = subject.world.objects
    findings = [
        Finding(
            "overlap",
            f"{item.id} is sunk {sunk:.3f} m into the ground. Raise it by that much.",
            (item.id,),
            item.line,
        )
        for item in objects
        # A fixed asset may be made with its roots or its foot in the ground.
        if (sunk := -(item.position[2] if item.fixed else underside(item))) > TOLERANCE
    ]
    deepest: dict[tuple[int, int], float] = {}
    for touch in subject.touches:
        deepest[touch.first, touch.second] = max(-touch.gap, deepest.get((touch.first, touch.second), 0.0))
    reported = set()
    for pair, depth in sorted(deepest.items(), key=lambda entry: -entry[1]):
        # The one to move is the later one, unless that is a wall.
        other, blamed = sorted((objects[index] for index in pair), key=lambda item: (not item.is_wall, item.line or 0))
        if depth > TOLERANCE + 1e-6 and not blamed.is_wall and blamed.id not in reported:
            reported.add(blamed.id)
            where = "" if other.line is None else f" (line {other.line})"
            x, y = _clear_of(blamed, other)
            message = (
                f"{blamed.id} overlaps {other.id}{where} by {depth:.3f} m. "
                f"At ({x:.2f}, {y:.2f}) it would be clear of it. Or leave out at=, and the solver places it."
            )
            findings.append(Finding("overlap", message, (blamed.id, other.id), blamed.line))
    if subject.is_a_heap:
        findings.insert(0, Finding("overlap", f"Over {MAX_TOUCHES:,} pairs of parts touch. Spread the objects out."))
    return CheckResult(findings)


def _clear_of(item: SceneObject, other: SceneObject) -> tuple[float, float]:
    """The nearest place at which an object's rectangle is apart from another's."""
    angles = [math.radians(each.yaw + turn) for each in (item, other) for turn in (0, 90, 180, 270)]
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    shifts = (bounding_rectangle(other) @ ways.T).max(axis=0) - (bounding_rectangle(item) @ ways.T).min(axis=0)
    x, y = item.position[:2] + ways[shifts.argmin()] * (shifts.min() + TOLERANCE)
    return x, y
