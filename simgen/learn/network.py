"""The part of the network that looks at pictures. They are (batch, rows, columns, channels) throughout.

The navigator's network. Its input scaling is fixed, so a policy has no running statistics to store.
"""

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

from simgen.core.kernel import Floats
from simgen.learn.presets import PpoPreset
from simgen.sim.categories import CATEGORY_COUNT
from simgen.sim.policy_spec import PolicySpec
from simgen.sim.registry import CAMERA_SENSORS
from simgen.sim.robot import Camera, Robot
from simgen.sim.sensors.costmap import CELL
from simgen.sim.sensors.route import WAYPOINT_CELLS
from simgen.sim.sensors.ways import HEADINGS, MAX_RANGE

Tensors = dict[str, torch.Tensor]

_CHANNELS = {"depth": 1, "rgb": 3, "semantic": 2}
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
# Metres. Lower points count as floor even for a body with no clearance.
_LEAST_OBSTACLE = 0.03
_BANISHED = 1e6


def nearness(metres: torch.Tensor) -> torch.Tensor:
    """From 4 at no distance to 0 far off, so that centimetres matter close by."""
    return (metres + 0.25).reciprocal_()


class VisionEncoder(torch.nn.Module):
    """Convolutions over all of the camera's pictures, and beside them a `PolarProjection`."""

    codes: torch.Tensor

    def __init__(self, interface: PolicySpec, preset: PpoPreset) -> None:
        super().__init__()
        self._seeks = interface.task == "ObjectNav" and "semantic" in interface.sensors
        channels = sum(_CHANNELS.get(name, 0) for name in interface.sensors) + self._seeks
        self.convolutions = torch.nn.Sequential()
        for layer in preset.convolutions:
            self.convolutions.append(_PatchConvolution(layer.patch, channels, layer.channels))
            channels = layer.channels
        self.sweep = PolarProjection(interface.robot, preset.bearings) if preset.bearings else None
        # Each category is a fixed point on a circle, far from the ids next to it. Learning a code for each
        # would cost more than all of the convolutions.
        angles = torch.arange(CATEGORY_COUNT, dtype=torch.float64) * _GOLDEN_ANGLE
        self.register_buffer("codes", torch.stack([angles.cos(), angles.sin()], dim=1).float() / 2, persistent=False)

    def forward(self, observations: Tensors) -> list[torch.Tensor]:
        planes, swept = [], []
        if (depth := observations.get("depth")) is not None:
            planes.append(nearness(depth).sub_(0.8))
            if self.sweep:
                swept.append(self.sweep.obstacles(depth) - 0.6)
        if "rgb" in observations:
            planes.append((observations["rgb"] / 64).sub_(2))
        if "semantic" in observations:
            semantic = observations["semantic"]
            planes.append(functional.embedding(semantic.int(), self.codes))
            if self._seeks:
                sought = (semantic == observations["goal"].reshape(-1, 1, 1)).float()
                planes.append(sought[..., None])
                if self.sweep:
                    swept.append(2 * self.sweep.greatest(sought))
        picture = planes[0] if len(planes) == 1 else torch.cat(planes, dim=3)
        return [self.convolutions(picture).flatten(1), *swept]


class _PatchConvolution(torch.nn.Linear):
    """A convolution whose stride is its kernel. As one matrix product it is faster on a CPU than `Conv2d`."""

    def __init__(self, side: int, channels: int, features: int) -> None:
        super().__init__(side * side * channels, features)
        self._side = side

    def forward(self, picture: torch.Tensor) -> torch.Tensor:
        side, (count, rows, columns, channels) = self._side, picture.shape
        if rows % side or columns % side:
            picture = functional.pad(picture, (0, 0, 0, -columns % side, 0, -rows % side))
        rows, columns = picture.shape[1] // side, picture.shape[2] // side
        patches = picture.reshape(count, rows, side, columns, side * channels).transpose(2, 3)
        return super().forward(patches.reshape(-1, self.in_features)).relu_().view(count, rows, columns, -1)


class PolarProjection(torch.nn.Module):
    """A picture folded onto the ground, in equal sectors from right to left. It has nothing to learn.

    The sectors span what the camera sees of the half-plane ahead. It needs only the robot's own measurements.
    """

    pixels: torch.Tensor
    outward: torch.Tensor
    limits: torch.Tensor

    def __init__(self, robot: Robot, sectors: int) -> None:
        super().__init__()
        ahead, left, up = _rays(robot.camera)
        bearing = np.arctan2(left, ahead)
        widest = max(min(np.abs(bearing).max(), math.pi / 2), 1e-6)
        offsets = np.abs(bearing - ((np.arange(sectors) + 0.5) * 2 / sectors - 1)[:, None] * widest)
        # A sector that is narrower than a pixel takes the nearest ones.
        members = [np.flatnonzero(row <= max(widest / sectors, row.min()) + 1e-9) for row in offsets]
        pixels = np.stack([np.resize(each, max(map(len, members))) for each in members], axis=1)
        self.register_buffer("pixels", torch.as_tensor(pixels), persistent=False)
        # A pixel's point is at a height to stop the body only between two depths.
        band = np.array([max(robot.body.clearance, _LEAST_OBSTACLE), robot.body.height]) - robot.eye_height
        limits = np.sort(band[:, None] / np.where(np.abs(up) < 1e-9, 1e-9, up), axis=0).clip(-1, robot.camera.range)
        self._from_outside = bool((limits[0] > 0).any())
        for name, values in (("outward", np.hypot(ahead, left)), ("limits", limits)):
            self.register_buffer(name, torch.as_tensor(values, dtype=torch.float32), persistent=False)

    def obstacles(self, depth: torch.Tensor) -> torch.Tensor:
        """The nearness, in each sector, of the closest point that is at a height to stop the body."""
        depth = depth.flatten(1)
        beyond = depth - self.limits[1]
        if self._from_outside:
            beyond = torch.maximum(beyond, self.limits[0] - depth)
        # Other points are sent far away, which is several times faster than masking them.
        metres = beyond.relu_().mul_(_BANISHED).addcmul_(depth, self.outward)
        return nearness(self._sectors(metres).amin(dim=1))

    def greatest(self, picture: torch.Tensor) -> torch.Tensor:
        """The greatest value in each sector."""
        return self._sectors(picture.flatten(1)).amax(dim=1)

    def _sectors(self, values: torch.Tensor) -> torch.Tensor:
        return values.gather(1, self.pixels.view(1, -1).expand(values.shape[0], -1)).view(-1, *self.pixels.shape)


def _rays(camera: Camera) -> tuple[Floats, Floats, Floats]:
    """How far ahead, to the left and up each pixel's point is, for each metre of depth."""
    rows, columns = camera.resolution
    pixel, pitch = 2 * math.tan(math.radians(camera.fov / 2)) / columns, math.radians(camera.pitch)
    row, column = np.indices((rows, columns)).reshape(2, -1) + 0.5
    above, left = (rows / 2 - row) * pixel, (columns / 2 - column) * pixel
    return math.cos(pitch) - above * math.sin(pitch), left, math.sin(pitch) + above * math.cos(pitch)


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
