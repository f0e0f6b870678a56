"""Refusing a batch of environments that would not fit in memory, before any of it is allocated."""

import math
import os
import resource
from collections.abc import Callable
from pathlib import Path

import numpy as np
from gymnasium import spaces

from simgen.core.errors import InputError
from simgen.sim.drive import DifferentialDrive
from simgen.sim.options import EnvOptions
from simgen.sim.policy_spec import PolicySpec
from simgen.sim.registry import SENSORS, part
from simgen.sim.rewards import Novelty

# A container's limit, under versions 2 and 1 of control groups.
_CGROUP_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
# A suggested size leaves the rest to the worlds, the learner and other programs.
_SUGGESTED_SHARE = 0.25

# For each environment: its state, random generator and `info`, and a distance field in a world of 2,000 corners.
_BASE_BYTES = 20_000
# The poses of a furnished world's loose objects.
_PHYSICS_BYTES = 30_000
# Arrays of observations alive at once: the latest three, the batched space's bounds, and temporaries.
_OBSERVATION_COPIES = 8


def memory_limit() -> int:
    """The bytes that this process can have: the machine's memory, or less in a container or under `ulimit -v`."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
    if address_space != resource.RLIM_INFINITY:
        limits.append(address_space)
    for path in _CGROUP_LIMITS:
        if path.is_file() and (text := path.read_text().strip()).isdigit():
            limits.append(int(text))
    return min(limits)


def observation_bytes(interface: PolicySpec) -> int:
    """The size of one environment's observation."""
    observed = interface.observation_space.values()
    return sum(math.prod(space.shape or ()) * np.dtype(space.dtype).itemsize for space in observed)


def environment_bytes(interface: PolicySpec, options: EnvOptions) -> int:
    """An estimate of the memory that each environment of a batch takes. It errs on the high side."""
    total = _BASE_BYTES + DifferentialDrive.state_bytes(interface.robot.drive)
    total += sum(part(SENSORS, name).state_bytes(name, interface.robot) for name in interface.sensors)
    total += _OBSERVATION_COPIES * observation_bytes(interface)
    if options.flatten:
        total += _OBSERVATION_COPIES * np.dtype(np.float32).itemsize * spaces.flatdim(interface.observation_space)
    if options.novelty_reward:
        total += Novelty.STATE_BYTES
    if options.engine != "fast":
        total += _PHYSICS_BYTES
    return total


def size_that_fits(bytes_needed: Callable[[int], int], too_large: int) -> int | None:
    """A power of two under `too_large` that fits in memory with room to spare. None if even 1 does not."""
    budget = _SUGGESTED_SHARE * memory_limit()
    sizes = (2**power for power in reversed(range(min(too_large - 1, 2**62).bit_length())))
    return next((size for size in sizes if bytes_needed(size) <= budget), None)


def describe_shortage(needed: int) -> str:
    """The end of a sentence that says how much memory something needs, and how much there is."""
    return f"about {-(-needed // 10**9):,} GB of memory, and there are {memory_limit() / 1e9:,.1f}"


def require_memory(num_envs: int, bytes_each: int) -> None:
    """Refuse `num_envs` environments of `bytes_each` unless they fit."""
    if num_envs * bytes_each <= memory_limit():
        return
    fitting = size_that_fits(lambda size: size * bytes_each, num_envs)
    remedy = f"Use num_envs={fitting}, or" if fitting else "Use"
    raise InputError(
        f"num_envs={num_envs} needs {describe_shortage(num_envs * bytes_each)}. {remedy} fewer sensors, pixels or beams."
    )
