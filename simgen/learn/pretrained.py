"""The navigators that come with simgen, one for each of its robots."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from simgen.core.errors import InputError
from simgen.core.files.library import BUILT_IN
from simgen.learn.policy import Policy
from simgen.learn.runs import Run, read_record
from simgen.sim.envs import get_simulator
from simgen.sim.sensors.base import Observations
from simgen.world.navigation import DEFAULT_BODY, Body

NAME = "pretrained"

_FOLDER = BUILT_IN / "agents" / "pretrained"


class PretrainedPolicy(Policy):
    """The pretrained navigator for a `body`. With no body, it is chosen by the environment that it is attached to."""

    def __init__(self, body: Body | None = None) -> None:
        self._body = body
        self._runs = {read_record(run).interface.body: run for run in sorted(_FOLDER.iterdir()) if run.is_dir()}
        if body is not None and body not in self._runs:
            names = ", ".join(run.name for run in self._runs.values())
            raise InputError(
                f"There is no pretrained navigator for {body}, only for these robots: {names}. "
                "Train one with `simgen coevolve pretrained`, and a `learner=` that names your robot."
            )
        record = read_record(self._runs[body or DEFAULT_BODY])
        self.interface = record.interface
        self.trained_with = record.environment

    @cached_property
    def chosen(self) -> Policy:
        """The network itself. It is loaded when first used, as that imports torch."""
        return Run(self._runs[self._body or DEFAULT_BODY]).policy()

    def suited_to(self, body: Body) -> "PretrainedPolicy":
        """The navigator for `body`, if one exists and this policy was made with no body. Otherwise this policy."""
        return PretrainedPolicy(body) if self._body is None and body in self._runs else self

    def attach(self, env: Any, seed: int = 0) -> Callable[[Observations], Any]:
        return self.suited_to(get_simulator(env).policy_spec.body).chosen.attach(env, seed)
