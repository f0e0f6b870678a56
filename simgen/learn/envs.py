"""The environments that a learner trains and is evaluated in, and the check that its training fits in memory."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from simgen.core.errors import InputError
from simgen.learn.presets import LearnerPreset, PpoPreset, RulePreset
from simgen.sim.capacity import describe_shortage, environment_bytes, memory_limit, observation_bytes, size_that_fits
from simgen.sim.options import EnvOptions
from simgen.sim.policy_spec import PolicySpec
from simgen.sim.registry import uses_camera
from simgen.sim.robot import Robot
from simgen.sim.worlds import WorldsLike, checked_body, resolve_worlds
from simgen.world.navigation import Body
from simgen.world.world import World

if TYPE_CHECKING:
    from simgen.sim.sb3_env import SB3VecEnv

_FLOAT_BYTES = 4
# Each weight, its gradient, Adam's two moments, and the copies made while a checkpoint is saved.
_PARAMETER_COPIES = 8
# Each activation, its gradient, and a temporary.
_ACTIVATION_COPIES = 3
# The bytes that a rollout stores for a step besides its observation: the action, reward, value, advantage and so on.
_STEP_BYTES = 128
# Upper bounds on the channels of all images together, and on the features from the other sensors.
_IMAGE_CHANNELS = 7
_VECTOR_FEATURES = 400

_log = logging.getLogger(__name__)


def make_training_env(worlds: WorldsLike, preset: LearnerPreset, **env_options: Any) -> "SB3VecEnv":
    """The `VecEnv` that a preset describes. `env_options` override the preset's."""
    from simgen.sim.sb3_env import make_sb3_env

    worlds = resolve_worlds(worlds)
    return make_sb3_env(worlds, preset.num_envs, step_info=False, **training_options(preset, worlds, env_options))


def training_options(preset: LearnerPreset, worlds: Sequence[World], given: Mapping[str, Any]) -> dict[str, Any]:
    """The environment options for training: the `given` ones over the preset's.

    The preset's camera applies only if no robot is named. A robot with a drive gets continuous actions, unless
    `actions` are named. Options with which the training would not fit in memory are refused.
    """
    body = checked_body(worlds)
    options = {"sensors": preset.sensors, **preset.environment, **given}
    if preset.camera and options.get("robot") is None:
        options["robot"] = replace(Robot(body), camera=preset.camera)
    robot = parse_training_options(options).robot_for(body)
    if preset.camera and given.get("robot") is not None and robot.camera != preset.camera:
        _log.warning(
            "This robot has %s, and the preset was tuned for %s. To use that, copy the preset's camera into the "
            "robot's file.",
            robot.camera,
            preset.camera,
        )
    if "actions" not in options and robot.has_drive:
        options["actions"] = _actions_for_drive(preset, options)
    require_training_memory(preset, parse_training_options(options), body)
    return options


def parse_training_options(options: Mapping[str, Any]) -> EnvOptions:
    """Validate environment options, and refuse those that no learner can use."""
    parsed = EnvOptions.parse(options)
    if parsed.flatten:
        raise InputError("The built-in learners take dict observations. Leave out flatten.")
    return parsed


def _actions_for_drive(preset: LearnerPreset, options: Mapping[str, Any]) -> str:
    """Continuous actions if they are possible, as only those go through a robot's drive."""
    if options.get("stop_action"):
        cause = "A stop action"
    elif isinstance(preset, RulePreset):
        cause = "This learner"
    else:
        return "continuous"
    _log.warning("%s needs discrete actions, so the robot's speeds, accelerations and latency do not apply.", cause)
    return "discrete"


def require_training_memory(preset: LearnerPreset, options: EnvOptions, body: Body) -> None:
    """Refuse a preset whose environments, rollout and network do not fit together. `body` is that of the worlds."""
    interface = PolicySpec.from_options(options, body)
    needed = _training_bytes(preset, interface, options)
    if needed <= memory_limit():
        return

    def bytes_with_key(key: str, size: int) -> int:
        return _training_bytes(preset.model_copy(update={key: size}), interface, options)

    def bytes_with_resolution(side: int) -> int:
        smaller = PolicySpec.from_options(replace(options, resolution=(side, side)), body)
        return _training_bytes(preset, smaller, options)

    keys = ("num_envs", "rollout_steps", "batch_size", "lstm") if isinstance(preset, PpoPreset) else ("num_envs",)
    sizes = {key: size_that_fits(partial(bytes_with_key, key), getattr(preset, key)) for key in keys}
    fitting = [f"{key}: {size}" for key, size in sizes.items() if size is not None and size > 1]
    remedy = "Lower the preset's sizes."
    if uses_camera(interface.sensors):
        remedy = "Lower the camera's resolution, or the preset's sizes."
        if side := size_that_fits(bytes_with_resolution, max(interface.robot.camera.resolution)):
            fitting.append(f"resolution: [{side}, {side}]")
    if fitting:
        remedy += f" It would fit with {' or '.join(fitting)}."
    else:
        remedy += " Those are num_envs, rollout_steps, batch_size, layers, lstm and convolutions."
    raise InputError(f"This training needs {describe_shortage(needed)}. {remedy}")


def _training_bytes(preset: LearnerPreset, interface: PolicySpec, options: EnvOptions) -> int:
    learner_bytes = _ppo_bytes(preset, interface) if isinstance(preset, PpoPreset) else 0
    return preset.num_envs * environment_bytes(interface, options) + learner_bytes


def _ppo_bytes(preset: PpoPreset, interface: PolicySpec) -> int:
    parameters, activations = _network_size(preset, interface)
    # A recurrent rollout has four LSTM states for each step, and SB3 holds a rollout twice while it reorders it.
    step_bytes = observation_bytes(interface) + _STEP_BYTES + 4 * _FLOAT_BYTES * preset.lstm
    rollout_bytes = 2 * preset.steps_per_round * step_bytes
    batch = max(preset.num_envs, min(preset.batch_size, preset.steps_per_round))
    return rollout_bytes + _FLOAT_BYTES * (_PARAMETER_COPIES * parameters + _ACTIVATION_COPIES * batch * activations)


def _network_size(preset: PpoPreset, interface: PolicySpec) -> tuple[int, int]:
    """About how many parameters the network has, and how many activations for one observation."""
    parameters = 0
    activations = width = _VECTOR_FEATURES
    if uses_camera(interface.sensors):
        rows, columns = interface.robot.camera.resolution
        channels = _IMAGE_CHANNELS
        # The polar projection compares every pixel with every sector when it is made.
        parameters += preset.bearings * rows * columns
        for layer in preset.convolutions:
            rows = math.ceil(rows / layer.patch)
            columns = math.ceil(columns / layer.patch)
            parameters += layer.patch**2 * channels * layer.channels
            activations += rows * columns * (layer.patch**2 * channels + layer.channels)
            channels = layer.channels
        width += rows * columns * channels + preset.bearings
    for layer_width in preset.layers:
        parameters += width * layer_width
        activations += layer_width
        width = layer_width
    parameters += 4 * preset.lstm * (width + preset.lstm)
    return parameters, activations + 4 * preset.lstm
