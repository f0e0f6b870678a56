"""Everything that is not fixed stays put under gravity, in MuJoCo."""

from simgen.physics.mujoco_world import world_spec
from simgen.physics.settle import SECONDS, settle
from simgen.verify.subject import Outcome, Subject
from simgen.world.findings import Finding

MAX_SHIFT, MAX_TILT = 0.02, 3.0


def check_stability(subject: Subject) -> Outcome:
    world = subject.world
    # Objects that overlap or float would knock their neighbours about, so they are held still.
    blamed = {name for f in subject.report.errors if f.check in ("overlap", "support") for name in f.objects}
    held = {item.id for item in world.objects if item.id in blamed and not item.fixed}
    settling = settle(world_spec(world, held).compile() if held else subject.model)
    if settling is None:
        message = "MuJoCo could not simulate this world. Use fewer loose objects, or less extreme sizes."
        return Outcome([Finding("stability", message)])
    findings = [
        Finding(
            "stability",
            f"{item.id} moves {moved:.2f} m and tilts {tilted:.0f} degrees within {SECONDS:g} s under gravity. "
            "Put its middle over what holds it up, or pass fixed=True if it is attached.",
            (item.id,),
            item.line,
        )
        for item, moved, tilted in zip(world.objects, settling.moved, settling.tilted, strict=True)
        if moved > MAX_SHIFT or tilted > MAX_TILT
    ]
    return Outcome(findings, complete=not held)
