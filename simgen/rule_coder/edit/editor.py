"""The offline coder, for a change to a world."""

import re

from simgen.coder.config import OFFLINE
from simgen.coder.edit.recipe import edited_family, origin_of
from simgen.coder.protocol import CodingTask
from simgen.generation.family import Family
from simgen.rule_coder.edit.parse import parse_edit
from simgen.rule_coder.edit.splice import append_edit
from simgen.world.world import World


class OfflineEditor:
    """It reads the change by rule, and adds lines to the program. The solver already does all that a repair could."""

    def __init__(self, change: str, base: World) -> None:
        program, intent = origin_of(base).program, parse_edit(change, base)
        lines = "\n".join(intent.lines)
        for name in re.findall(r"^(\w+) = ", lines, re.MULTILINE):
            if len(re.findall(rf"\b{name}\b", lines)) == 1:
                lines = re.sub(rf"\b{name} = ", "", lines)
        self._family = edited_family(
            base, change, append_edit(program, change, lines), "The offline coder's edit", OFFLINE
        )

    def write(self, task: CodingTask) -> Family:
        return self._family
