"""Everything stands within the ground. A wall may be centred on its edge."""

import numpy as np

from simgen.verify.subject import TOLERANCE, Outcome, Subject
from simgen.world.findings import Finding
from simgen.world.shapes import silhouette


def check_bounds(subject: Subject) -> Outcome:
    x0, y0, x1, y1 = subject.world.bounds
    findings = []
    for item in subject.world.objects:
        points = np.concatenate(silhouette(item))
        beyond = float(np.maximum((x0, y0) - points, points - (x1, y1)).max())
        if beyond > TOLERANCE + (item.asset.size[1] / 2 if item.is_wall else 0.0):
            message = (
                f"{item.id} reaches {beyond:.2f} m beyond the ground, which covers x {x0:g} to {x1:g} "
                f"and y {y0:g} to {y1:g}. Move it inside, or enlarge the ground."
            )
            findings.append(Finding("bounds", message, (item.id,), item.line))
    return Outcome(findings)
