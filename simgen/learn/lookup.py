"""Finding the policy that a name means."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from simgen.core.errors import InputError, SimgenError, unknown
from simgen.core.files.plugins import import_object, import_subclass, is_import_path
from simgen.learn import pretrained
from simgen.learn.baselines import GreedyPolicy, OraclePolicy, RandomPolicy
from simgen.learn.policy import Policy
from simgen.learn.runs import HEAD, Run
from simgen.sim.envs import get_simulator
from simgen.sim.robot import RobotLike, load_robot
from simgen.sim.sensors.base import Observations

PolicyLike = Policy | Run | Callable[[Observations], Any] | str | os.PathLike[str]

BASELINES: dict[str, type[Policy]] = {"oracle": OraclePolicy, "greedy": GreedyPolicy, "random": RandomPolicy}
_NAMES = (*BASELINES, pretrained.NAME)
BUILT_IN_PREFIX = "builtin:"


class _FunctionPolicy(Policy):
    def __init__(self, function: Callable[[Observations], Any]) -> None:
        self._function = function

    def attach(self, env: Any, seed: int = 0) -> Callable[[Observations], Any]:
        goal_axes = len(get_simulator(env).task.goal_space().shape or ())

        def act(given: Any) -> Any:
            if not isinstance(given, dict):
                return self._act(given) if np.ndim(given) == 1 else np.array([self._act(row) for row in given])
            if np.ndim(given["goal"]) == goal_axes:
                return self._act(given)
            slots = range(len(given["goal"]))
            return np.array([self._act({key: rows[slot] for key, rows in given.items()}) for slot in slots])

        return act

    def _act(self, observation: Observations) -> Any:
        try:
            return self._function(observation)
        except Exception as error:
            raise SimgenError(
                f"The policy raised {error!r}. It must take one observation and give one action."
            ) from error


def built_in_name(policy: PolicyLike) -> str | None:
    """The built-in policy that `policy` names, if it names one. A name that a run folder has too is refused."""
    if not isinstance(policy, str):
        return None
    name = policy.removeprefix(BUILT_IN_PREFIX)
    if name not in _NAMES:
        if name != policy:
            raise InputError(unknown("built-in policy", name, _NAMES))
        return None
    if name == policy and Path(name, HEAD).is_file():
        raise InputError(
            f"{name} is both a built-in policy and a run in this folder. "
            f"Write ./{name} for the run, or {BUILT_IN_PREFIX}{name} for the built-in one."
        )
    return name


def run_argument(folder: Path) -> str:
    """A run's path as text that `load_policy` takes for nothing else."""
    text = str(folder)
    return f"./{text}" if text in _NAMES or text.startswith(BUILT_IN_PREFIX) else text


def load_policy(policy: PolicyLike, *, robot: RobotLike | None = None) -> Policy:
    """A policy from a run, `pretrained`, `oracle`, `greedy`, `random`, or a function, which `module:name` may name.

    A function takes one observation and gives one action. It is called for many episodes in turn.
    `robot` chooses among the pretrained navigators. If a run in the current folder has a built-in policy's name,
    write `./random` for the run and `builtin:random` for the other.
    """
    name = built_in_name(policy)
    if name == pretrained.NAME:
        return pretrained.PretrainedPolicy(None if robot is None else load_robot(robot).body)
    if robot is not None:
        raise InputError("A robot chooses among the pretrained navigators. A run has its own, so leave it out.")
    if isinstance(policy, Policy):
        return policy
    if isinstance(policy, Run):
        return policy.policy()
    if callable(policy):
        return _FunctionPolicy(policy)
    if not isinstance(policy, str | os.PathLike):
        raise InputError(
            f"A {type(policy).__name__} is not a policy. Pass a function from an observation to an action."
        )
    if name is not None:
        return BASELINES[name]()
    if Path(policy).exists() or not isinstance(policy, str) or os.sep in policy:
        return Run(policy).policy()
    if is_import_path(policy):
        named = import_object("policy", str(policy))
        if isinstance(named, type) and issubclass(named, Policy):
            return import_subclass(Policy, str(policy))()  # type: ignore[type-abstract]
        if not (isinstance(named, Policy) or callable(named)):
            raise InputError(f"{policy} must be a function from an observation to an action, or a simgen.Policy.")
        return load_policy(named)
    raise InputError(f"{unknown('policy', policy, _NAMES)} Or give a run folder, or module:name.")
