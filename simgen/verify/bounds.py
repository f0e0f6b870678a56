"""Everything stands within the ground. A wall may be centred on its edge."""

import numpy as np

from simgen.verify.subject import TOLERANCE, Outcome, Subject
from simgen.world.findings import Finding
from simgen.world.shapes import silhouette, to_world

# A room's walls run on by this much to fill its corners.
_WALL_END = 0.05


def check_bounds(subject: Subject) -> Outcome:
    x0, y0, x1, y1 = subject.world.bounds
    findings = []
    for item in subject.world.objects:
        reach = max(0.0, item.asset.size[0] / 2 - _WALL_END)
        middle_line = np.array([(-reach, 0.0), (reach, 0.0)])
        points = to_world(item, middle_line) if item.is_wall else np.concatenate(silhouette(item))
        beyond = float(np.maximum((x0, y0) - points, points - (x1, y1)).max())
        if beyond > TOLERANCE:
            beyond += _WALL_END if item.is_wall else 0.0
            message = (
                f"{item.id} reaches {beyond:.2f} m beyond the ground, which covers x {x0:g} to {x1:g} "
                f"and y {y0:g} to {y1:g}. Move it inside, or enlarge the ground."
            )
            findings.append(Finding("bounds", message, (item.id,), item.line))
    return Outcome(findings)
