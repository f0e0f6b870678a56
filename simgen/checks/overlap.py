"""The `overlap` check: no object is over 1 cm inside another, or inside the ground.

Depth is measured between convex parts, so a chair may be tucked under a table, and a mesh counts as its convex
decomposition. Walls may meet walls, and fixed plants may grow into each other (see `CheckContext.contacts`).

The object from the later line is blamed, unless it is a wall. Reaching `MAX_CONTACTS` contacts is an error in
itself, and then `support`, `stability` and `navigation` do not run.
"""

import math
from collections.abc import Iterator

import numpy as np

from simgen.checks.context import MAX_CONTACTS, TOLERANCE, CheckContext, CheckResult, underside
from simgen.world.findings import Finding
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import SceneObject


def check_overlap(context: CheckContext) -> CheckResult:
    findings = [*_sunk_into_the_ground(context), *_overlaps(context)]
    if context.has_too_many_contacts:
        findings.insert(0, Finding("overlap", f"Over {MAX_CONTACTS:,} pairs of parts touch. Spread the objects out."))
    return CheckResult(findings)


def _sunk_into_the_ground(context: CheckContext) -> Iterator[Finding]:
    for item in context.world.objects:
        # A fixed asset may be made with its roots or its foot in the ground.
        depth = -item.position[2] if item.fixed else -underside(item)
        if depth > TOLERANCE:
            message = f"{item.id} is sunk {depth:.3f} m into the ground. Raise it by that much."
            yield Finding("overlap", message, (item.id,), item.line)


def _overlaps(context: CheckContext) -> Iterator[Finding]:
    """One finding for each blamed object, about its deepest overlap."""
    depths: dict[tuple[int, int], float] = {}
    for contact in context.contacts:
        pair = (contact.first, contact.second)
        depths[pair] = max(-contact.gap, depths.get(pair, 0.0))
    reported = set()
    for pair, depth in sorted(depths.items(), key=lambda entry: -entry[1]):
        # The one to move is the later one, unless that is a wall.
        items = [context.world.objects[index] for index in pair]
        other, blamed = sorted(items, key=lambda item: (not item.is_wall, item.line or 0))
        if depth > TOLERANCE + 1e-6 and not blamed.is_wall and blamed.id not in reported:
            reported.add(blamed.id)
            other_line = "" if other.line is None else f" (line {other.line})"
            x, y = _nearest_clear_position(blamed, other)
            message = (
                f"{blamed.id} overlaps {other.id}{other_line} by {depth:.3f} m. "
                f"At ({x:.2f}, {y:.2f}) it would be clear of it. Or leave out at=, and the solver places it."
            )
            yield Finding("overlap", message, (blamed.id, other.id), blamed.line)


def _nearest_clear_position(item: SceneObject, other: SceneObject) -> tuple[float, float]:
    """The position at which an object's rectangle clears another's, by the shortest move along a separating axis."""
    angles = [math.radians(each.yaw + turn) for each in (item, other) for turn in (0, 90, 180, 270)]
    axes = np.column_stack([np.cos(angles), np.sin(angles)])
    shifts = (bounding_rectangle(other) @ axes.T).max(axis=0) - (bounding_rectangle(item) @ axes.T).min(axis=0)
    x, y = item.position[:2] + axes[shifts.argmin()] * (shifts.min() + TOLERANCE)
    return x, y
