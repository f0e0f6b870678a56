"""The rule-based coders for the repair loop: one writes new worlds, and one edits an existing world."""

import re

from simgen.coder.config import OFFLINE, CoderConfig
from simgen.coder.edit.recipe import EditRecipe, edited_family, origin_of
from simgen.coder.protocol import Coder, CodingTask, default_recipe
from simgen.coder.request import SceneRequest
from simgen.generation.builder import Recipe
from simgen.generation.family import Family
from simgen.rule_coder.base_map import BaseMapWriter
from simgen.rule_coder.edit.parse import parse_edit
from simgen.rule_coder.edit.splice import append_edit
from simgen.rule_coder.request import RequestWriter
from simgen.world.world import World


class RuleCoder(Coder):
    """A coder for a new world, either built from scratch or furnished on an imported map.

    The constructor parses the request, so that a bad one is refused early. Parsing is deferred if the request
    `has_program` from an earlier job.
    """

    def __init__(self, scene_request: SceneRequest, config: CoderConfig) -> None:
        self._request = scene_request.request
        self._config = config
        self._writer = None if scene_request.has_program else self._make_writer()

    def _make_writer(self) -> RequestWriter | BaseMapWriter:
        return RequestWriter(self._request) if self._config.bases is None else BaseMapWriter(self._request)

    def write(self, task: CodingTask) -> Family:
        if self._writer is None:
            self._writer = self._make_writer()
        return self._writer.write(round_number=len(task.attempts))

    def recipe(self, family: Family, seed: int) -> Recipe:
        return default_recipe(family, seed, self._config)


class RuleEditor(Coder):
    """A coder for a change to a world. It writes the same lines in every round, since the solver does all repairs."""

    seeds_per_round = 1

    def __init__(self, change: str, base: World, config: CoderConfig) -> None:
        self._base = base
        self._config = config
        base_program = origin_of(base).program
        self._intent = parse_edit(change, base)
        program = append_edit(base_program, change, _drop_unused_variables("\n".join(self._intent.lines)))
        self._family = edited_family(base, change, program, "The offline coder's edit", OFFLINE)

    def write(self, task: CodingTask) -> Family:
        return self._family

    def recipe(self, family: Family, seed: int) -> Recipe:
        return EditRecipe.of(family, self._base, self._intent, self._config.sampling)


def _drop_unused_variables(code: str) -> str:
    for name in re.findall(r"^(\w+) = ", code, re.MULTILINE):
        if len(re.findall(rf"\b{name}\b", code)) == 1:
            code = re.sub(rf"\b{name} = ", "", code)
    return code
