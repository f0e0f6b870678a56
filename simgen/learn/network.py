"""The policy network: a feature extractor for Stable-Baselines3, with its encoder of images.

Inputs are scaled by fixed constants, so a policy has no running statistics to store. Images are (batch, rows, columns,
channels) throughout. The names of the modules' attributes are the keys of stored weights.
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
from simgen.sim.registry import uses_camera
from simgen.sim.robot import Camera, Robot
from simgen.sim.sensors.costmap import CELL
from simgen.sim.sensors.route import WAYPOINT_CELLS
from simgen.sim.sensors.ways import HEADINGS, MAX_RANGE

Tensors = dict[str, torch.Tensor]

_MAX_BEAMS = 64
_GOAL_FEATURES = 8
_ROUTE_SCALES = (2 / (CELL * torch.tensor(WAYPOINT_CELLS))).repeat_interleave(2)
_IMAGE_CHANNELS = {"depth": 1, "rgb": 3, "semantic": 2}
_SCALED_OBSERVATIONS = {"goal", "lidar", "memory", "velocity", "ways", "route", "odometry", *_IMAGE_CHANNELS}
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
# In metres. Lower points count as floor even for a body with no clearance.
_MIN_OBSTACLE_HEIGHT = 0.03
_FAR_AWAY = 1e6


def policy_class_and_kwargs(interface: PolicySpec, preset: PpoPreset) -> tuple[Any, dict[str, Any]]:
    """The class of SB3 policy for this network, and its `policy_kwargs`."""
    policy_kwargs = {
        "features_extractor_class": FeatureExtractor,
        "features_extractor_kwargs": {"interface": interface, "preset": preset},
        "net_arch": [],
        "normalize_images": False,
        "log_std_init": math.log(preset.spread),
        "optimizer_kwargs": {"eps": 1e-5, "fused": True},
    }
    if not preset.lstm:
        return MultiInputActorCriticPolicy, policy_kwargs
    from simgen.learn.recurrent import RecurrentNetwork

    return RecurrentNetwork, {**policy_kwargs, "lstm_hidden_size": preset.lstm}


def network_space(interface: PolicySpec) -> spaces.Dict:
    """The observation space for SB3, with a `Box` goal. SB3 would one-hot a `Discrete` into thousands of columns."""
    subspaces = dict(interface.observation_space.spaces)
    goal = subspaces["goal"]
    if isinstance(goal, spaces.Discrete):
        subspaces["goal"] = spaces.Box(0, int(goal.n) - 1, (), np.int64)
    return spaces.Dict(subspaces)


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Use a fixed number of threads, which makes a seeded run the same on any number of cores."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def nearness(metres: torch.Tensor) -> torch.Tensor:
    """An inverse distance, from 4 at no distance to 0 far off, so that centimetres matter close by."""
    return (metres + 0.25).reciprocal_()


def _has_category_goal(interface: PolicySpec) -> bool:
    return isinstance(interface.observation_space["goal"], spaces.Discrete)


class FeatureExtractor(BaseFeaturesExtractor):
    """The layers that actor and critic share: each sensor is scaled to about -1..1, and an MLP takes them all."""

    def __init__(self, observation_space: spaces.Dict, interface: PolicySpec, preset: PpoPreset) -> None:
        super().__init__(observation_space, preset.layers[-1])
        self.categories = torch.nn.Embedding(CATEGORY_COUNT, _GOAL_FEATURES) if _has_category_goal(interface) else None
        self.vision = VisionEncoder(interface, preset) if uses_camera(interface.sensors) else None
        blank = {name: torch.zeros(1, *space.shape or ()) for name, space in observation_space.items()}
        input_width = self._inputs(blank).shape[1]
        self.layers = torch.nn.Sequential()
        for width, next_width in pairwise([input_width, *preset.layers]):
            self.layers.append(torch.nn.Linear(width, next_width))
            self.layers.append(torch.nn.ReLU())

    def forward(self, observations: Tensors) -> torch.Tensor:
        features: torch.Tensor = self.layers(self._inputs(observations))
        return features

    def _inputs(self, observations: Tensors) -> torch.Tensor:
        goal = observations["goal"]
        if self.categories:
            inputs = [self.categories(goal.reshape(-1).long()) / 2]
        else:
            distance, bearing = goal[:, :1], goal[:, 1:]
            inputs = [distance.clamp(max=20) / 5 - 1, 2 / (1 + distance), 3 * bearing]
        if "lidar" in observations:
            beams = nearness(observations["lidar"]) - 0.6
            inputs.append(beams if beams.shape[1] <= _MAX_BEAMS else _max_pool_beams(beams))
        inputs += [observations[name] for name in ("memory", "velocity") if name in observations]
        if "ways" in observations:
            free_metres = observations["ways"][:, :HEADINGS] * MAX_RANGE
            inputs += [nearness(free_metres) / 2 - 0.5, 2 * observations["ways"] - 0.7]
        if "route" in observations:
            waypoints, length = observations["route"][:, :-1], observations["route"][:, -1:]
            inputs += [waypoints * _ROUTE_SCALES, length.clamp(max=40) / 10 - 1]
        if "odometry" in observations:
            position, heading = observations["odometry"][:, :2], observations["odometry"][:, 2:]
            inputs += [(position / 5).asinh(), heading]
        if self.vision:
            inputs += self.vision(observations)
        # Any other sensor is taken as it is, so a new one needs no code here if its values are about -1..1.
        others = sorted(observations.keys() - _SCALED_OBSERVATIONS)
        inputs += [observations[name].reshape(goal.shape[0], -1).float() for name in others]
        return torch.cat(inputs, dim=1)


def _max_pool_beams(beams: torch.Tensor) -> torch.Tensor:
    """The maximum of each group of beams. ONNX has no adaptive pooling, so an export gathers the same groups."""
    if not torch.compiler.is_exporting():
        return functional.adaptive_max_pool1d(beams, _MAX_BEAMS)
    edges = np.arange(_MAX_BEAMS + 1) * int(beams.shape[1]) / _MAX_BEAMS
    first = np.floor(edges[:-1]).astype(int)
    last = np.ceil(edges[1:]).astype(int) - 1
    groups = np.minimum(first[:, None] + np.arange((last - first).max() + 1), last[:, None])
    return beams[:, torch.as_tensor(groups)].amax(dim=2)


class VisionEncoder(torch.nn.Module):
    """An encoder of all the camera's images: convolutions, and optionally a `PolarProjection` in parallel."""

    codes: torch.Tensor

    def __init__(self, interface: PolicySpec, preset: PpoPreset) -> None:
        super().__init__()
        # A further channel marks the pixels whose category is the goal's.
        self._marks_goal = _has_category_goal(interface) and "semantic" in interface.sensors
        channels = sum(_IMAGE_CHANNELS.get(name, 0) for name in interface.sensors) + int(self._marks_goal)
        self.convolutions = torch.nn.Sequential()
        for layer in preset.convolutions:
            self.convolutions.append(_PatchConvolution(layer.patch, channels, layer.channels))
            channels = layer.channels
        self.projection = PolarProjection(interface.robot, preset.bearings) if preset.bearings else None
        # Each category is a fixed point on a circle, far from the ids next to it. Learning an embedding for each
        # would cost more than all of the convolutions.
        angles = torch.arange(CATEGORY_COUNT, dtype=torch.float64) * _GOLDEN_ANGLE
        self.register_buffer("codes", torch.stack([angles.cos(), angles.sin()], dim=1).float() / 2, persistent=False)

    def forward(self, observations: Tensors) -> list[torch.Tensor]:
        planes = []
        projected = []
        if "depth" in observations:
            planes.append(nearness(observations["depth"]).sub_(0.8))
            if self.projection:
                projected.append(self.projection.obstacles(observations["depth"]) - 0.6)
        if "rgb" in observations:
            planes.append((observations["rgb"] / 64).sub_(2))
        if "semantic" in observations:
            semantic = observations["semantic"]
            planes.append(functional.embedding(semantic.int(), self.codes))
            if self._marks_goal:
                goal_mask = (semantic == observations["goal"].reshape(-1, 1, 1)).float()
                planes.append(goal_mask[..., None])
                if self.projection:
                    projected.append(2 * self.projection.maximum(goal_mask))
        image = planes[0] if len(planes) == 1 else torch.cat(planes, dim=3)
        return [self.convolutions(image).flatten(1), *projected]


class _PatchConvolution(torch.nn.Linear):
    """A convolution whose stride is its kernel, with a ReLU. As one matrix product it beats `Conv2d` on a CPU."""

    def __init__(self, side: int, channels: int, features: int) -> None:
        super().__init__(side * side * channels, features)
        self._side = side

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        side = self._side
        batch, height, width, channels = image.shape
        if height % side or width % side:
            image = functional.pad(image, (0, 0, 0, -width % side, 0, -height % side))
        rows, columns = image.shape[1] // side, image.shape[2] // side
        patches = image.reshape(batch, rows, side, columns, side * channels).transpose(2, 3)
        return super().forward(patches.reshape(-1, self.in_features)).relu_().view(batch, rows, columns, -1)


class PolarProjection(torch.nn.Module):
    """A fixed layer that projects an image onto the ground, in equal sectors from right to left, like a lidar's scan.

    The sectors span what the camera sees of the half-plane ahead. It needs only the robot's own measurements.
    """

    pixels: torch.Tensor
    outward: torch.Tensor
    limits: torch.Tensor

    def __init__(self, robot: Robot, sectors: int) -> None:
        super().__init__()
        ahead, left, up = _pixel_rays(robot.camera)
        bearing = np.arctan2(left, ahead)
        widest = max(min(np.abs(bearing).max(), math.pi / 2), 1e-6)
        sector_bearings = ((np.arange(sectors) + 0.5) * 2 / sectors - 1) * widest
        offsets = np.abs(bearing - sector_bearings[:, None])
        # A sector that is narrower than a pixel takes the nearest ones.
        members = [np.flatnonzero(row <= max(widest / sectors, row.min()) + 1e-9) for row in offsets]
        most_members = max(map(len, members))
        # Smaller sectors are padded by repeating their pixels, which changes no minimum or maximum.
        pixels = np.stack([np.resize(each, most_members) for each in members], axis=1)
        self.register_buffer("pixels", torch.as_tensor(pixels), persistent=False)

        # Each pixel's ray is within the body's height band only between two depths: `limits` has the near and far one.
        band = np.array([max(robot.body.clearance, _MIN_OBSTACLE_HEIGHT), robot.body.height]) - robot.eye_height
        limits = np.sort(band[:, None] / np.where(np.abs(up) < 1e-9, 1e-9, up), axis=0).clip(-1, robot.camera.range)
        self._has_near_limit = bool((limits[0] > 0).any())
        self.register_buffer("outward", torch.as_tensor(np.hypot(ahead, left), dtype=torch.float32), persistent=False)
        self.register_buffer("limits", torch.as_tensor(limits, dtype=torch.float32), persistent=False)

    def obstacles(self, depth: torch.Tensor) -> torch.Tensor:
        """The nearness, in each sector, of the closest point within the body's height band."""
        depth = depth.flatten(1)
        outside_band = depth - self.limits[1]
        if self._has_near_limit:
            outside_band = torch.maximum(outside_band, self.limits[0] - depth)
        # Points outside the band get a huge distance, which is several times faster than masking them.
        metres = outside_band.relu_().mul_(_FAR_AWAY).addcmul_(depth, self.outward)
        return nearness(self._by_sector(metres).amin(dim=1))

    def maximum(self, image: torch.Tensor) -> torch.Tensor:
        """The greatest value in each sector."""
        return self._by_sector(image.flatten(1)).amax(dim=1)

    def _by_sector(self, values: torch.Tensor) -> torch.Tensor:
        """Gather values of shape (batch, pixels) into (batch, pixels of a sector, sectors)."""
        indices = self.pixels.view(1, -1).expand(values.shape[0], -1)
        return values.gather(1, indices).view(-1, *self.pixels.shape)


def _pixel_rays(camera: Camera) -> tuple[Floats, Floats, Floats]:
    """How far ahead, to the left and up each pixel's point is, for each metre of depth."""
    rows, columns = camera.resolution
    pixel_size = 2 * math.tan(math.radians(camera.fov / 2)) / columns
    pitch = math.radians(camera.pitch)
    row, column = np.indices((rows, columns)).reshape(2, -1) + 0.5
    above = (rows / 2 - row) * pixel_size
    left = (columns / 2 - column) * pixel_size
    return math.cos(pitch) - above * math.sin(pitch), left, math.sin(pitch) + above * math.cos(pitch)
