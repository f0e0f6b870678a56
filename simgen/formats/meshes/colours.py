"""Baking textures and vertex colours into one colour for each triangle."""

from dataclasses import replace

import numpy as np

from simgen.core.kernel import Bools, Floats
from simgen.formats.meshes.model import MeshPiece
from simgen.formats.triangles import R2_STEPS, triangle_areas

# The corners of the four triangles of a midpoint subdivision, in barycentric coordinates.
_CORNERS_AND_MIDPOINTS = np.array([(2, 0, 0), (0, 2, 0), (0, 0, 2), (1, 1, 0), (0, 1, 1), (1, 0, 1)]) / 2
_SUBTRIANGLES = _CORNERS_AND_MIDPOINTS[[(0, 3, 5), (3, 1, 4), (5, 4, 2), (3, 4, 5)]]

_UNIFORM_STD = 0.02
"""A triangle counts as one colour while the standard deviation of the square roots of its colours is under this."""
_TOTAL_SAMPLES = 200_000
_BATCH_SIZE = 20_000
_MAX_ROUNDS = 10


def _sample_points() -> Floats:
    """Return barycentric points of a low-discrepancy sequence, which cannot alias with a chequered texture."""
    square = (np.arange(1, 201)[:, None] * R2_STEPS) % 1
    folded = np.where(square.sum(axis=1, keepdims=True) > 1, 1 - square, square)
    points = np.column_stack([1 - folded.sum(axis=1), folded])
    # Each point comes with its two rotations, so that no corner is favoured.
    return np.stack([np.roll(points, shift, axis=1) for shift in range(3)], axis=1).reshape(-1, 3)


_SAMPLE_POINTS = _sample_points()


def triangle_colours(pieces: list[MeshPiece]) -> Floats:
    """Return the mean linear RGB of each triangle."""
    total = sum(len(piece.corners) for piece in pieces)
    means = []
    for piece in pieces:
        means.append(_colour_statistics(piece, total)[0] if piece.texture else piece.colours.mean(axis=1))
    return np.concatenate(means)


def subdivide_by_colour(pieces: list[MeshPiece], budget: int) -> list[MeshPiece]:
    """Return the same surface with up to `budget` more triangles, cut from large ones whose colour varies most."""
    for _ in range(_MAX_ROUNDS):
        total = sum(len(piece.corners) for piece in pieces)
        errors = np.concatenate([_colour_errors(piece, total) for piece in pieces])
        worst = np.argsort(-errors, kind="stable")[: max(0, budget // 3)]
        # Triangles with far less error than the worst wait for a later round, so the budget goes where it is visible.
        worst = worst[errors[worst] > errors.max() / 5]
        if not len(worst):
            break
        masks = masks_by_piece(pieces, worst)
        pieces = [_subdivide(piece, mask) if mask.any() else piece for piece, mask in zip(pieces, masks, strict=True)]
        budget -= 3 * len(worst)
    return pieces


def masks_by_piece(pieces: list[MeshPiece], triangles: np.ndarray) -> list[Bools]:
    """Turn indices into the triangles of all the pieces into a mask for each piece."""
    ends = np.cumsum([len(piece.corners) for piece in pieces])
    return np.split(np.isin(np.arange(ends[-1]), triangles), ends[:-1])


def _colour_errors(piece: MeshPiece, total: int) -> Floats:
    """Return the error of giving each triangle one colour: its area times its colour's standard deviation."""
    stds = _colour_statistics(piece, total)[1]
    return np.where(stds > _UNIFORM_STD, stds, 0.0) * triangle_areas(piece.corners)


def _colour_statistics(piece: MeshPiece, total: int) -> tuple[Floats, Floats]:
    """Return the mean and the standard deviation of each triangle's colour, in a mesh of `total` triangles."""
    means = []
    stds = []
    points = _SAMPLE_POINTS[: 3 * max(1, _TOTAL_SAMPLES // (3 * total))]
    for start in range(0, len(piece.corners), _BATCH_SIZE):
        batch = slice(start, start + _BATCH_SIZE)
        samples = points @ piece.colours[batch]
        weights = np.ones((*samples.shape[:2], 1))
        if piece.texture is not None and piece.uvs is not None:
            texels = piece.texture.sample(points @ piece.uvs[batch])
            samples = samples * texels[..., :3]
            weights = texels[..., 3:] + 1e-6
        means.append((samples * weights).sum(axis=1) / weights.sum(axis=1))
        stds.append(np.sqrt(samples).std(axis=1).max(axis=1))
    return np.concatenate(means), np.concatenate(stds)


def _subdivide(piece: MeshPiece, mask: Bools) -> MeshPiece:
    def split(values: Floats) -> Floats:
        quarters = (_SUBTRIANGLES @ values[mask, None]).reshape(-1, *values.shape[1:])
        return np.concatenate([values[~mask], quarters])

    uvs = None if piece.uvs is None else split(piece.uvs)
    return replace(piece, corners=split(piece.corners), colours=split(piece.colours), uvs=uvs)
