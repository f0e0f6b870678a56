"""Designs that scene code builds from parts of fixed sizes."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Self

import numpy as np
from scipy.sparse.csgraph import connected_components

from simgen.core.errors import InputError
from simgen.scene.assets.designs import AssetDesign, PartDesign
from simgen.world.assets import Asset, Part, Vec3
from simgen.world.hashing import round_canonical

_DENSITY = 400.0
_TOUCH = 0.01


class RigidDesign(AssetDesign):
    """It is moved so that its origin is under its middle. At another size it keeps its proportions."""

    @classmethod
    def of(cls, parts: list[PartDesign], fields: Mapping[str, object]) -> Self:
        """With no mass among the `fields`, it weighs what its parts would in light wood."""
        loose = AssetDesign.model_validate({"depth": 1, "height": 1, "mass": 1, "parts": parts}).make(
            (1, 1, 1), "#000000"
        )
        if (apart := _first_apart(loose.parts)) is not None:
            raise InputError(
                f"The {apart.shape} at {apart.centre[:2]} touches none of the rest. Move it, or add a part."
            )
        depth, width, height = _centred(loose, 1.0).size
        mass = max(0.01, _DENSITY * sum(math.prod(part.size) for part in loose.parts))
        return cls.model_validate(
            {"depth": depth, "width": width, "height": height, "mass": mass, "parts": parts, **fields}
        )

    def resized(self, asked: tuple[float | None, float | None, float | None], drawn: Vec3) -> Vec3:
        scale = min((size / usual for size, usual in zip(asked, drawn, strict=True) if size), default=1.0)
        return drawn[0] * scale, drawn[1] * scale, drawn[2] * scale

    def make(self, size: Vec3, colour: str, variation: int = 0) -> Asset:
        return _centred(super().make(size, colour), size[2] / self.size()[2])


def _first_apart(parts: tuple[Part, ...]) -> Part | None:
    """A part whose box is not joined to the first part's, by way of any others."""
    low, high = np.array([part.extent for part in parts]).transpose(1, 0, 2)
    near = (low[:, None] <= high + _TOUCH).all(axis=2)
    pieces = connected_components(near & near.T)[1]
    return next((part for part, piece in zip(parts, pieces, strict=True) if piece != pieces[0]), None)


def _centred(asset: Asset, scale: float) -> Asset:
    low, high = (
        [pick(part.extent[end][i] for part in asset.parts) for i in range(3)] for end, pick in ((0, min), (1, max))
    )
    origin = (low[0] + high[0]) / 2, (low[1] + high[1]) / 2, low[2]

    def moved(part: Part) -> Part:
        x, y, z = (round((value - start) * scale, 5) + 0.0 for value, start in zip(part.centre, origin, strict=True))
        depth, width, height = (max(1e-4, round_canonical(side * scale)) for side in part.size)
        return replace(part, size=(depth, width, height), centre=(x, y, z))

    return Asset(tuple(moved(part) for part in asset.parts), asset.mass)
