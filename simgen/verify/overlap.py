"""No two objects may share space. Walls may meet walls."""

from simgen.verify.subject import TOLERANCE, Outcome, Subject
from simgen.world.findings import Finding


def check_overlap(subject: Subject) -> Outcome:
    objects = subject.world.objects
    findings = [
        Finding(
            "overlap",
            f"{item.id} is sunk {-item.position[2]:.3f} m into the ground. Give it a height of 0 or more.",
            (item.id,),
            item.line,
        )
        for item in objects
        if item.position[2] < -TOLERANCE
    ]
    deepest: dict[tuple[int, int], float] = {}
    for touch in subject.touches:
        deepest[touch.first, touch.second] = max(-touch.gap, deepest.get((touch.first, touch.second), 0.0))
    for pair, depth in deepest.items():
        # The one to move is the later one, unless that is a wall.
        other, blamed = sorted((objects[index] for index in pair), key=lambda item: (not item.is_wall, item.line or 0))
        if depth > TOLERANCE + 1e-6 and not blamed.is_wall:
            where = "" if other.line is None else f" (line {other.line})"
            message = (
                f"{blamed.id} overlaps {other.id}{where} by {depth:.3f} m. "
                "Move it at least that far, or leave out at= so that the solver places it."
            )
            findings.append(Finding("overlap", message, (blamed.id, other.id), blamed.line))
    return Outcome(findings)
