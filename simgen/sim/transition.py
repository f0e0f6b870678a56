"""The argument of the user's `reward=` and `terminate=` functions, and the code that calls them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simgen.core.errors import InputError
from simgen.core.kernel import Bools, Floats, Ints
from simgen.sim.state import EnvStates


@dataclass(frozen=True, eq=False)
class Transition:
    """One step of a batch of environments, as a `reward=` or `terminate=` function gets it.

    Every array has a row for each environment, and a single environment is a batch of one. The function returns an
    array with one value for each. Its reward replaces the built-in one, and its endings add to the built-in ones.

    Attributes:
        observation: The dict observation after the step. It is read-only.
        action: The action that was taken.
        stepped: False where this call was the environment's autoreset. What the function returns there is ignored.
        world: The world's index.
        steps: The steps so far in the episode.
        position: The true x and y after the step, in metres.
        yaw: The true heading after the step, in degrees.
        distance: The geodesic distance to the goal, in metres.
        progress: How far that distance fell in this step.
        moved: The metres driven in this step.
        collided: Whether the robot touched something.
        success: Whether the step ended the episode as a success.
        reward: The built-in reward.

    Example:
        >>> import simgen
        >>> import gymnasium
        >>> def distance_driven(step: simgen.Transition):
        ...     return step.moved
        >>> world = simgen.Family("ground(8, 4)").build()
        >>> env = gymnasium.make("simgen/PointNav-v0", pack=[world], reward=distance_driven)
        >>> _ = env.reset(options={"start": (1, 2, 0), "goal": (7, 2)})
        >>> env.step(0)[1]
        0.25
    """

    observation: Mapping[str, NDArray[Any]]
    action: NDArray[Any]
    stepped: Bools
    world: Ints
    steps: Ints
    position: Floats
    yaw: Floats
    distance: Floats
    progress: Floats
    moved: Floats
    collided: Bools
    success: Bools
    reward: Floats


def make_transition(
    states: EnvStates, actions: ArrayLike, observations: Mapping[str, NDArray[Any]], env_ids: Ints
) -> Transition:
    """Return the step that `env_ids` have just taken. Nothing in it can change the simulator."""
    stepped = np.zeros(len(states), bool)
    stepped[env_ids] = True
    views = {name: rows.view() for name, rows in observations.items()}
    for view in views.values():
        view.flags.writeable = False
    return Transition(
        observation=views,
        action=np.array(actions),
        stepped=stepped,
        world=states["world"].copy(),
        steps=states["steps"].copy(),
        position=np.column_stack([states["x"], states["y"]]),
        yaw=states["yaw"].copy(),
        distance=states["distance"].copy(),
        progress=states["previous_distance"] - states["distance"],
        moved=states["covered"].copy(),
        collided=states["collided"].copy(),
        success=states["success"].copy(),
        reward=states["reward"].copy(),
    )


def call_user_function(
    option: str, function: Callable[[Transition], ArrayLike], transition: Transition, *, dtype_kinds: str, each: str
) -> NDArray[Any]:
    """Call the user's function for an `option`, and require one value of `dtype_kinds` for each environment.

    `each` names such a value, for the error message.
    """
    result = np.asarray(function(transition))
    expected_shape = transition.stepped.shape
    if result.shape != expected_shape or result.dtype.kind not in dtype_kinds:
        raise InputError(
            f"The {option} function must give one {each} for each environment, an array of shape {expected_shape}. "
            f"It gave {result.dtype} of shape {result.shape}."
        )
    return result
