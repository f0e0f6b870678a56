"""The navigator's network. Its input scaling is fixed, so a policy has no running statistics to store."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import MultiInputActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch.nn import functional

from simgen.learn.preset import PpoPreset
from simgen.learn.vision import Tensors, VisionEncoder, nearness
from simgen.sim.categories import CATEGORY_COUNT
from simgen.sim.interface import PolicySpec
from simgen.sim.parts import CAMERA_SENSORS
from simgen.sim.route.guide import WAYPOINT_CELLS
from simgen.sim.route.sketch import CELL
from simgen.sim.ways import HEADINGS, MAX_RANGE

_MOST_BEAMS = 64
_GOAL_FEATURES = 8
_ROUTE_SCALES = (2 / (CELL * torch.tensor(WAYPOINT_CELLS))).repeat_interleave(2)


class FeatureExtractor(BaseFeaturesExtractor):
    """The layers that actor and critic share."""

    def __init__(self, observation_space: spaces.Dict, interface: PolicySpec, preset: PpoPreset) -> None:
        super().__init__(observation_space, preset.layers[-1])
        self.categories = torch.nn.Embedding(CATEGORY_COUNT, _GOAL_FEATURES) if interface.task == "ObjectNav" else None
        self.vision = VisionEncoder(interface, preset) if set(interface.sensors) & set(CAMERA_SENSORS) else None
        blank = {name: torch.zeros(1, *space.shape or ()) for name, space in observation_space.items()}
        widths = [self._inputs(blank).shape[1], *preset.layers]
        stack = [part for pair in pairwise(widths) for part in (torch.nn.Linear(*pair), torch.nn.ReLU())]
        self.layers = torch.nn.Sequential(*stack)

    def forward(self, observations: Tensors) -> torch.Tensor:
        features: torch.Tensor = self.layers(self._inputs(observations))
        return features

    def _inputs(self, observations: Tensors) -> torch.Tensor:
        if self.categories:
            inputs = [self.categories(observations["goal"].reshape(-1).long()) / 2]
        else:
            distance, bearing = observations["goal"][:, :1], observations["goal"][:, 1:]
            inputs = [distance.clamp(max=20) / 5 - 1, 2 / (1 + distance), 3 * bearing]
        if "lidar" in observations:
            near = nearness(observations["lidar"]) - 0.6
            inputs.append(near if near.shape[1] <= _MOST_BEAMS else _pooled(near))
        inputs += [observations[name] for name in ("memory", "velocity") if name in observations]
        if "ways" in observations:
            runs = observations["ways"][:, :HEADINGS] * MAX_RANGE
            inputs += [nearness(runs) / 2 - 0.5, 2 * observations["ways"] - 0.7]
        if "route" in observations:
            points, length = observations["route"][:, :-1], observations["route"][:, -1:]
            inputs += [points * _ROUTE_SCALES, length.clamp(max=40) / 10 - 1]
        if "odometry" in observations:
            inputs += [(observations["odometry"][:, :2] / 5).asinh(), observations["odometry"][:, 2:]]
        if self.vision:
            inputs += self.vision(observations)
        return torch.cat(inputs, dim=1)


def _pooled(beams: torch.Tensor) -> torch.Tensor:
    """The greatest of each group. ONNX has no adaptive pooling, so there the same groups are gathered."""
    if not torch.compiler.is_exporting():
        return functional.adaptive_max_pool1d(beams, _MOST_BEAMS)
    ends = np.arange(_MOST_BEAMS + 1) * int(beams.shape[1]) / _MOST_BEAMS
    first, last = np.floor(ends[:-1]).astype(int), np.ceil(ends[1:]).astype(int) - 1
    groups = np.minimum(first[:, None] + np.arange((last - first).max() + 1), last[:, None])
    return beams[:, torch.as_tensor(groups)].amax(dim=2)


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """A fixed number of threads makes a seeded run the same on any number of cores."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def network_space(interface: PolicySpec) -> spaces.Dict:
    """The observations as SB3 is told of them. It would turn a `Discrete` goal into thousands of columns."""
    described = dict(interface.observation_space.spaces)
    if isinstance(goal := described["goal"], spaces.Discrete):
        described["goal"] = spaces.Box(0, int(goal.n) - 1, (), np.int64)
    return spaces.Dict(described)


def policy_class_and_kwargs(interface: PolicySpec, preset: PpoPreset) -> tuple[Any, dict[str, Any]]:
    """The class of SB3 policy for this network, and its keyword arguments."""
    arguments = {
        "features_extractor_class": FeatureExtractor,
        "features_extractor_kwargs": {"interface": interface, "preset": preset},
        "net_arch": [],
        "normalize_images": False,
        "log_std_init": math.log(preset.spread),
        "optimizer_kwargs": {"eps": 1e-5, "fused": True},
    }
    if not preset.lstm:
        return MultiInputActorCriticPolicy, arguments
    from simgen.learn.recurrent import RecurrentNetwork

    return RecurrentNetwork, {**arguments, "lstm_hidden_size": preset.lstm}
