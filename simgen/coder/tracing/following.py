"""A model's coder for a picture that is a floor plan: it starts from the traced rooms, and is held to them."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from simgen.coder.attempt import Coder, CodingTask, Hint
from simgen.coder.brief import SceneRequest
from simgen.coder.config import CoderConfig
from simgen.coder.tracing.coder import TracingCoder
from simgen.coder.tracing.plan import LaidOver, TracedPlan, building_of, trace_plan
from simgen.errors import InputError
from simgen.generation.family import Family
from simgen.generation.harvest import Recipe
from simgen.llm.client import ModelClient
from simgen.scene.draft import SceneError
from simgen.world.expectation import Expectation

_START_FROM = (
    "This program was traced from the picture, so its measurements are good. Start from it: keep its rooms and "
    "doors, add any room that it lacks, correct the kinds by the picture's labels, and then follow the request."
)
_log = logging.getLogger(__name__)


class PlanFollower(Coder):
    """A model's `coder` that is shown the program which the `tracer` writes for a `plan`.

    Drawn rooms that the model's own program lacks or merges are added to what is unmet.
    """

    def __init__(self, coder: Coder, plan: TracedPlan, tracer: TracingCoder, equip: Callable[[Family], Family]) -> None:
        self._coder = coder
        self._tracer = tracer
        self._plan = plan
        self._equip = equip

    def start_round(self, task: CodingTask) -> CodingTask:
        return self._coder.start_round(task)

    def recipe(self, family: Family, seed: int) -> Recipe:
        return self._coder.recipe(family, seed)

    def relax(self, family: Family) -> Family | None:
        return self._coder.relax(family)

    def write(self, task: CodingTask) -> Family:
        family = self._coder.write(replace(task, hints=(self._traced_program, *task.hints)))
        if (laid := self._laid_over(family)) is None:
            unmet = ["the rooms of the drawing (missing: the program has none)"]
        else:
            unmet = laid.comparison.unmet(list(laid.rooms))
        expectation = family.expectation or Expectation(is_complete=False)
        return replace(family, expectation=replace(expectation, unmet=(*expectation.unmet, *unmet)))

    def overlay(self, family: Family) -> bytes | None:
        laid = self._laid_over(family)
        return None if laid is None else self._plan.overlay(laid)

    def _laid_over(self, family: Family) -> LaidOver | None:
        try:
            building = building_of(self._equip(family))
        except SceneError:
            return None
        return self._plan.lay_over(building) if building.rooms else None

    @cached_property
    def _traced_program(self) -> Hint:
        program = self._tracer.write(CodingTask()).program
        return Hint("the traced plan", f"{_START_FROM}\n\n```python\n{program}```")


def follow_plan(
    coder: Coder,
    client: ModelClient,
    scene_request: SceneRequest,
    config: CoderConfig,
    equip: Callable[[Family], Family],
) -> Coder:
    """A model's coder with the tracer's help, or the coder as it is if the brief has no floor plan."""
    if scene_request.image is None:
        return coder
    try:
        plan = trace_plan(scene_request.image, scene_request.request)
        # But for the size, the words of the request are left to the model.
        tracer = TracingCoder(plan, "", config, client)
    except InputError as error:
        _log.info("The model follows the picture without the tracer. %s", error)
        return coder
    return PlanFollower(coder, plan, tracer, equip)
