"""Refusing a training that would not fit in memory, before any of it is allocated."""

import math
from dataclasses import replace
from functools import partial

from simgen.core.errors import InputError
from simgen.learn.presets import LearnerPreset, PpoPreset
from simgen.sim.capacity import describe_shortage, environment_bytes, memory_limit, observation_bytes, size_that_fits
from simgen.sim.options import EnvOptions
from simgen.sim.policy_spec import PolicySpec
from simgen.sim.registry import CAMERA_SENSORS
from simgen.world.navigation import Body

_FLOAT = 4
# Each weight, its gradient, Adam's two moments, and the copies made while a checkpoint is saved.
_PARAMETER_COPIES = 8
# Each activation, its gradient, and a temporary.
_ACTIVATION_COPIES = 3
# What a rollout keeps of a step beside its observation: the action, reward, value, advantage and so on.
_STEP_BYTES = 128
# Bounds on the channels of all pictures together, and on the features from the other sensors.
_PICTURE_CHANNELS, _VECTOR_FEATURES = 7, 400


def require_training_memory(preset: LearnerPreset, options: EnvOptions, body: Body) -> None:
    """Refuse a preset whose environments, rollout and network do not fit together. `body` is that of the worlds."""
    interface = PolicySpec.from_options(options, body)
    needed = _training_bytes(preset, interface, options)
    if needed <= memory_limit():
        return

    def bytes_with_key(key: str, size: int) -> int:
        return _training_bytes(preset.model_copy(update={key: size}), interface, options)

    def bytes_with_pictures(side: int) -> int:
        return _training_bytes(
            preset, PolicySpec.from_options(replace(options, resolution=(side, side)), body), options
        )

    keys = ("num_envs", "rollout_steps", "batch_size", "lstm") if isinstance(preset, PpoPreset) else ("num_envs",)
    sizes = {key: size_that_fits(partial(bytes_with_key, key), getattr(preset, key)) for key in keys}
    fitting = [f"{key}: {size}" for key, size in sizes.items() if size is not None and size > 1]
    remedy = "Lower the preset's sizes."
    if _has_camera(interface):
        remedy = "Lower the camera's resolution, or the preset's sizes."
        if side := size_that_fits(bytes_with_pictures, max(interface.robot.camera.resolution)):
            fitting.append(f"resolution: [{side}, {side}]")
    if fitting:
        remedy += f" It would fit with {' or '.join(fitting)}."
    else:
        remedy += " Those are num_envs, rollout_steps, batch_size, layers, lstm and convolutions."
    raise InputError(f"This training needs {describe_shortage(needed)}. {remedy}")


def _has_camera(interface: PolicySpec) -> bool:
    return bool(set(interface.sensors) & set(CAMERA_SENSORS))


def _training_bytes(preset: LearnerPreset, interface: PolicySpec, options: EnvOptions) -> int:
    learner = _ppo_bytes(preset, interface) if isinstance(preset, PpoPreset) else 0
    return preset.num_envs * environment_bytes(interface, options) + learner


def _ppo_bytes(preset: PpoPreset, interface: PolicySpec) -> int:
    parameters, activations = _network_size(preset, interface)
    # SB3 holds a rollout twice while it reorders it. A recurrent one has four LSTM states for each step.
    rollout = 2 * preset.steps_per_round * (observation_bytes(interface) + _STEP_BYTES + 4 * _FLOAT * preset.lstm)
    batch = max(preset.num_envs, min(preset.batch_size, preset.steps_per_round))
    return rollout + _FLOAT * (_PARAMETER_COPIES * parameters + _ACTIVATION_COPIES * batch * activations)


def _network_size(preset: PpoPreset, interface: PolicySpec) -> tuple[int, int]:
    """About how many parameters the network has, and how many activations for one observation."""
    parameters = 0
    activations = width = _VECTOR_FEATURES
    if _has_camera(interface):
        rows, columns = interface.robot.camera.resolution
        channels = _PICTURE_CHANNELS
        # The sweep compares every pixel with every sector when it is made.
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
