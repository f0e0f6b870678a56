"""Asking a model to rewrite a parent's code, so that its child meets a teacher's request."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from simgen.coder.attempt import Attempt, Task
from simgen.coder.brief import Brief
from simgen.coder.model_coder import ModelCoder
from simgen.coder.prompts import prompt
from simgen.generation.family import Family, Trial
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message
from simgen.world.parameters import ParameterValue


class Rewriter(ModelCoder):
    """It has the coder's instructions, and the parent with the teacher's evidence in place of a request."""

    def __init__(self, client: ModelClient, parent: Family, values: Mapping[str, ParameterValue], request: str) -> None:
        super().__init__(client, Brief("a world"), suggests=False)
        self._parent, self._request = parent, request
        settings = ", ".join(f"{name}={value!r}" for name, value in values.items()) or "its defaults"
        self._asked = prompt("child", program=parent.program.rstrip(), settings=settings, request=request)

    def messages(self, task: Task, is_short: bool = False) -> list[Message]:
        system, _, *talk = super().messages(task, is_short)
        return [system, Message("user", self._asked), *talk]

    def family(self, program: str) -> Family:
        changes = {"program": program, "request": self._request, "coder": self._client.name, "expectation": None}
        return replace(self._parent, name="The model's child", **changes)  # type: ignore[arg-type]

    def child(self, seed: int, rounds: int, build: Callable[[Family], Trial]) -> Attempt:
        """The first attempt that gives a valid world, or else the best."""
        attempts: list[Attempt] = []
        while len(attempts) < rounds and not (attempts and attempts[-1].best.report.ok):
            self._client.account.start_round()
            family = self.write(Task(seed, tuple(attempts)))
            attempts.append(Attempt(family, (build(family),)))
        return min(reversed(attempts), key=lambda attempt: attempt.best.badness)
