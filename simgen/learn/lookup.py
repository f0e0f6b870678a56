"""Finding the policy that a name, a path or a function stands for."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from simgen.core.errors import InputError, SimgenError, unknown
from simgen.core.files.plugins import import_object, import_subclass, is_import_path
from simgen.learn import pretrained
from simgen.learn.baselines import GreedyPolicy, OraclePolicy, RandomPolicy
from simgen.learn.policy import Policy, goal_ndim
from simgen.learn.runs import HEAD, Run
from simgen.sim.envs import get_simulator
from simgen.sim.robot import RobotLike, load_robot
from simgen.sim.sensors.base import Observations

PolicyLike = Policy | Run | Callable[[Observations], Any] | str | os.PathLike[str]

BASELINES: dict[str, type[Policy]] = {"oracle": OraclePolicy, "greedy": GreedyPolicy, "random": RandomPolicy}
BUILT_IN_PREFIX = "builtin:"
_BUILT_IN_NAMES = (*BASELINES, pretrained.NAME)


def load_policy(policy: PolicyLike, *, robot: RobotLike | None = None) -> Policy:
    """Load a policy.

    Args:
        policy: A `Run` or its folder; `pretrained`, `oracle`, `greedy` or `random`; a `Policy`; a function from one
            observation to one action, which is called for many episodes in turn; or the `module:name` of a `Policy` or
            a function. If a run in the current folder has a built-in policy's name, write `./random` for the run and
            `builtin:random` for the built-in policy.
        robot: A `Robot`, or the name or file of one. It chooses among the pretrained navigators.

    Returns:
        The policy. Its `attach(env)` gives a function from an observation to an action.

    Raises:
        InputError: If there is no such policy, or the name is ambiguous.

    Example:
        >>> import simgen
        >>> import gymnasium
        >>> env = gymnasium.make("simgen/PointNav-v0")
        >>> act = simgen.load_policy("greedy").attach(env)
        >>> observation, info = env.reset(seed=0)
        >>> act(observation) in env.action_space
        True
    """
    name = built_in_name(policy)
    if name == pretrained.NAME:
        return pretrained.PretrainedPolicy(None if robot is None else load_robot(robot).body)
    if robot is not None:
        raise InputError("A robot chooses among the pretrained navigators. A run has its own, so leave it out.")
    if name is not None:
        return BASELINES[name]()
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
    if not isinstance(policy, str) or os.sep in policy or Path(policy).exists():
        return Run(policy).policy()
    if is_import_path(policy):
        return _import_policy(policy)
    raise InputError(f"{unknown('policy', policy, _BUILT_IN_NAMES)} Or give a run folder, or module:name.")


def built_in_name(policy: PolicyLike) -> str | None:
    """The built-in policy that `policy` names, if it names one. Raise if a run folder has the same name."""
    if not isinstance(policy, str):
        return None
    name = policy.removeprefix(BUILT_IN_PREFIX)
    has_prefix = name != policy
    if name not in _BUILT_IN_NAMES:
        if has_prefix:
            raise InputError(unknown("built-in policy", name, _BUILT_IN_NAMES))
        return None
    if not has_prefix and Path(name, HEAD).is_file():
        raise InputError(
            f"{name} is both a built-in policy and a run in this folder. "
            f"Write ./{name} for the run, or {BUILT_IN_PREFIX}{name} for the built-in one."
        )
    return name


def run_argument(folder: Path) -> str:
    """A run's path as text that `load_policy` cannot mistake for a built-in policy's name."""
    text = str(folder)
    return f"./{text}" if text in _BUILT_IN_NAMES or text.startswith(BUILT_IN_PREFIX) else text


def _import_policy(path: str) -> Policy:
    found = import_object("policy", path)
    if isinstance(found, type) and issubclass(found, Policy):
        return import_subclass(Policy, path)()  # type: ignore[type-abstract]
    if not (isinstance(found, Policy) or callable(found)):
        raise InputError(f"{path} must be a function from an observation to an action, or a simgen.Policy.")
    return load_policy(found)


class _FunctionPolicy(Policy):
    """A user's function of one observation. For a batch it is called once for each environment."""

    def __init__(self, function: Callable[[Observations], Any]) -> None:
        self._function = function

    def attach(self, env: Any, seed: int = 0) -> Callable[[Observations], Any]:
        single_ndim = goal_ndim(get_simulator(env))

        def act(observation: Any) -> Any:
            is_flat = not isinstance(observation, dict)
            is_single = np.ndim(observation) == 1 if is_flat else np.ndim(observation["goal"]) == single_ndim
            if is_single:
                return self._call(observation)
            if is_flat:
                return np.array([self._call(row) for row in observation])
            env_ids = range(len(observation["goal"]))
            return np.array([self._call({key: rows[i] for key, rows in observation.items()}) for i in env_ids])

        return act

    def _call(self, observation: Observations) -> Any:
        try:
            return self._function(observation)
        except Exception as error:
            raise SimgenError(
                f"The policy raised {error!r}. It must take one observation and give one action."
            ) from error
