"""The part of the network that looks at pictures. They are (batch, rows, columns, channels) throughout."""

import math

import numpy as np
import torch
from torch.nn import functional

from simgen.kernel import Floats
from simgen.learn.preset import PpoPreset
from simgen.sim.categories import CATEGORY_COUNT
from simgen.sim.interface import PolicySpec
from simgen.sim.robot import Camera, Robot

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
