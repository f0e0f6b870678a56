"""Asking a model to rewrite a parent's code, so that its child meets a teacher's request."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from simgen.coder.attempt import CodingTask
from simgen.coder.brief import SceneRequest
from simgen.coder.config import CoderConfig
from simgen.coder.model_coder import ModelCoder
from simgen.coder.prompts import load_prompt
from simgen.curriculum.building import WorldSpec
from simgen.errors import InputError
from simgen.generation.family import Family, RejectedError, Trial
from simgen.generation.harvest import Review
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message
from simgen.world.parameters import ParameterValue


class ChildCoder(ModelCoder):
    """A model that is given a parent's program and a teacher's evidence in place of a request.

    The evidence names nothing to count, so the model states no expectations and the `request` check does not run.
    """

    def __init__(self, client: ModelClient, parent: WorldSpec, request: str, review: Review) -> None:
        super().__init__(client, SceneRequest("a world"), CoderConfig(client.name, suggestions=False))
        self._parent = parent
        self._request = request
        self._review = review
        settings = ", ".join(f"{name}={value!r}" for name, value in parent.parameters.items()) or "its defaults"
        self._asked = load_prompt("child", program=parent.family.program.rstrip(), settings=settings, request=request)

    def start_round(self, task: CodingTask) -> CodingTask:
        self._client.tracker.start_round()
        return task

    def messages(self, task: CodingTask, is_short: bool = False) -> list[Message]:
        system, _, *talk = super().messages(task, is_short)
        return [system, Message("user", self._asked), *talk]

    def family(self, program: str) -> Family:
        return Family(program, "The model's child", self._request, self._client.name, skills=self._parent.family.skills)

    def trials(self, family: Family, seed: int) -> Iterator[Trial]:
        return map(self._review, self.blueprint(family.program, seed).trials())

    def blueprint(self, program: str, seed: int) -> WorldSpec:
        """A child is built as its parent was, with its parent's skills."""
        family = self.family(program)
        return replace(self._parent, family=family, seed=seed, parameters=_inherited(family, self._parent.parameters))


def _inherited(family: Family, settings: Mapping[str, ParameterValue]) -> dict[str, ParameterValue]:
    """Those of a parent's settings that the rewritten program still takes."""
    try:
        declared = family.parameters
    except RejectedError:
        return {}
    kept = {}
    for name, value in settings.items():
        with suppress(KeyError, InputError):
            kept[name] = declared[name].accept(value)
    return kept
