"""The rule-based coders, as the repair loop uses them. Each program comes with what the rules read in the request."""

from simgen.coder.config import CoderConfig
from simgen.coder.edit.recipe import EditRecipe
from simgen.coder.protocol import Coder, CodingTask, default_recipe
from simgen.coder.request import SceneRequest
from simgen.generation.builder import Recipe
from simgen.generation.family import Family
from simgen.rule_coder.base_map import BaseMapCoder
from simgen.rule_coder.edit.editor import OfflineEditor
from simgen.rule_coder.edit.parse import parse_edit
from simgen.rule_coder.request import OfflineCoder
from simgen.world.world import World


class RuleCoder(Coder):
    """A coder for a new world: from words, or on an imported map.

    It reads the request at once, and so refuses it at once, unless the brief `has_program` from an earlier job.
    """

    def __init__(self, scene_request: SceneRequest, config: CoderConfig) -> None:
        self._request = scene_request.request
        self._config = config
        self._reader = None if scene_request.has_program else self._read()

    def _read(self) -> BaseMapCoder | OfflineCoder:
        return OfflineCoder(self._request) if self._config.bases is None else BaseMapCoder(self._request)

    def write(self, task: CodingTask) -> Family:
        if self._reader is None:
            self._reader = self._read()
        return self._reader.write(task)

    def recipe(self, family: Family, seed: int) -> Recipe:
        return default_recipe(family, seed, self._config)


class RuleEditor(Coder):
    """A coder for a change to a world."""

    def __init__(self, change: str, base: World, config: CoderConfig) -> None:
        self._base = base
        self._config = config
        self._editor = OfflineEditor(change, base)
        self._intent = parse_edit(change, base)

    def write(self, task: CodingTask) -> Family:
        return self._editor.write(task)

    def recipe(self, family: Family, seed: int) -> Recipe:
        return EditRecipe.of(family, self._base, self._intent, self._config.sampling)
