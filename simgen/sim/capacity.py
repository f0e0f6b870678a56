"""Refusing a batch of environments that would not fit in memory, before any of it is allocated."""

import math
import os
import resource
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from simgen.core.errors import InputError
from simgen.sim.drive import DifferentialDrive
from simgen.sim.options import EnvOptions
from simgen.sim.policy_spec import PolicySpec
from simgen.sim.registry import engine_class, sensor_class, with_required_sensors
from simgen.sim.rewards import Rewards

# A container's limit, under versions 2 and 1 of control groups.
_CGROUP_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
# A suggested size takes this fraction of the memory, and leaves the rest to the worlds, the learner and other programs.
_SUGGESTED_FRACTION = 0.25

# For each environment: its state, random generator and `info`, and a geodesic field in a world of 2,000 corners.
_BASE_BYTES = 20_000
# Arrays of observations alive at once: the latest three, the batched space's bounds, and temporaries.
_OBSERVATION_COPIES = 8


def memory_limit() -> int:
    """Return the bytes that this process can have: the machine's memory, or less in a container or by `ulimit -v`."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
    if address_space != resource.RLIM_INFINITY:
        limits.append(address_space)
    for path in _CGROUP_LIMITS:
        text = path.read_text().strip() if path.is_file() else ""
        if text.isdigit():
            limits.append(int(text))
    return min(limits)


def observation_bytes(spec: PolicySpec) -> int:
    """Return the size of one environment's observation."""
    return sum(map(_space_bytes, spec.observation_space.values()))


def environment_bytes(spec: PolicySpec, options: EnvOptions) -> int:
    """Estimate the memory that each environment of a batch takes. It errs on the high side."""
    total = _BASE_BYTES
    total += DifferentialDrive.state_bytes(spec.robot.drive)
    total += engine_class(options.engine).state_bytes
    total += Rewards.state_bytes(options)
    for name in with_required_sensors(spec.sensors):
        sensor = sensor_class(name)
        total += sensor.state_bytes(name, spec.robot)
        if name not in spec.sensors:
            total += _space_bytes(sensor.space(name, spec.robot))
    total += _OBSERVATION_COPIES * observation_bytes(spec)
    if options.flatten:
        total += _OBSERVATION_COPIES * np.dtype(np.float32).itemsize * spaces.flatdim(spec.observation_space)
    return total


def size_that_fits(bytes_needed: Callable[[int], int], too_large: int) -> int | None:
    """Return a power of two under `too_large` that fits in `_SUGGESTED_FRACTION` of memory, or None."""
    budget = _SUGGESTED_FRACTION * memory_limit()
    for power in reversed(range(min(too_large - 1, 2**62).bit_length())):
        if bytes_needed(1 << power) <= budget:
            return 1 << power
    return None


def describe_shortage(needed: int) -> str:
    """Return the end of a sentence that says how much memory something needs, and how much there is."""
    gigabytes = (needed + 10**9 - 1) // 10**9
    return f"about {gigabytes:,} GB of memory, and there are {memory_limit() / 1e9:,.1f}"


def require_memory(num_envs: int, bytes_each: int) -> None:
    """Refuse `num_envs` environments of `bytes_each` unless they fit."""
    needed = num_envs * bytes_each
    if needed <= memory_limit():
        return
    fitting = size_that_fits(lambda size: size * bytes_each, num_envs)
    remedy = f"Use num_envs={fitting}, or" if fitting else "Use"
    raise InputError(f"num_envs={num_envs} needs {describe_shortage(needed)}. {remedy} fewer sensors, pixels or beams.")


def _space_bytes(space: spaces.Space[Any]) -> int:
    return math.prod(space.shape or ()) * np.dtype(space.dtype).itemsize
