"""A written program, with what is needed to say what it should give."""

from dataclasses import dataclass, field

from simgen.coder.offline.spaces import SpacePlan
from simgen.world.parameters import ParameterValue

LAST_RESORT = 2
"""From this round on, what was asked for has its place to itself, with no family or usual furniture around it."""


@dataclass(frozen=True)
class ProgramPlan:
    """`fixed` are the parameters whose defaults the request gave."""

    program: str
    spaces: list[SpacePlan]
    fixed: dict[str, ParameterValue] = field(default_factory=dict)
