"""One colour for each triangle, with more triangles where a texture or vertex colours need them."""

from dataclasses import replace

import numpy as np

from simgen.core.kernel import Bools, Floats
from simgen.formats.meshes.model import MeshPiece
from simgen.formats.triangles import triangle_areas

# The corners of a triangle's four quarters, as shares of its own corners.
_POINTS = np.array([(2, 0, 0), (0, 2, 0), (0, 0, 2), (1, 1, 0), (0, 1, 1), (1, 0, 1)]) / 2
_QUARTERS = _POINTS[[(0, 3, 5), (3, 1, 4), (5, 4, 2), (3, 4, 5)]]
# Irrational steps, so that the probes do not fall in step with a chequered texture.
_SPREAD = (np.arange(1, 201)[:, None] * (0.7548776662, 0.5698402910)) % 1
_SPREAD = np.where(_SPREAD.sum(axis=1, keepdims=True) > 1, 1 - _SPREAD, _SPREAD)
_PROBES = np.column_stack([1 - _SPREAD.sum(axis=1), _SPREAD])
_PROBES = np.stack([np.roll(_PROBES, shift, axis=1) for shift in range(3)], axis=1).reshape(-1, 3)

# A triangle counts as one colour while the square roots of its linear colours vary by less than this.
_EVEN = 0.02
_LOOKS, _BATCH, _ROUNDS = 200_000, 20_000, 10


def triangle_colours(pieces: list[MeshPiece]) -> Floats:
    """The mean linear colour of each triangle."""
    among = sum(len(piece.corners) for piece in pieces)
    return np.concatenate([_probe(each, among)[0] if each.texture else each.tints.mean(axis=1) for each in pieces])


def refined(pieces: list[MeshPiece], extra: int) -> list[MeshPiece]:
    """The same surface with up to `extra` more triangles, cut from the large ones whose colour varies most."""
    for _ in range(_ROUNDS):
        among = sum(len(piece.corners) for piece in pieces)
        spreads = [_probe(piece, among)[1] for piece in pieces]
        needs = [
            each * (each > _EVEN) * triangle_areas(piece.corners) for each, piece in zip(spreads, pieces, strict=True)
        ]
        every = np.concatenate(needs)
        worst = np.argsort(-every, kind="stable")[: max(0, extra // 3)]
        # Those far behind the worst wait for a later round, so that the allowance goes where it shows.
        worst = worst[every[worst] > every.max() / 5]
        if not len(worst):
            break
        chosen = np.split(np.isin(np.arange(len(every)), worst), np.cumsum([len(each) for each in needs])[:-1])
        pieces = [_quartered(piece, cut) if cut.any() else piece for piece, cut in zip(pieces, chosen, strict=True)]
        extra -= 3 * len(worst)
    return pieces


def _probe(piece: MeshPiece, among: int) -> tuple[Floats, Floats]:
    """Each triangle's mean colour, and how much it varies. `among` many triangles, each gets fewer looks."""
    means, spreads = [], []
    probes = _PROBES[: 3 * max(1, _LOOKS // (3 * among))]
    for start in range(0, len(piece.corners), _BATCH):
        seen = probes @ piece.tints[start : start + _BATCH]
        weights = np.ones((*seen.shape[:2], 1))
        if piece.texture is not None and piece.uvs is not None:
            texels = piece.texture.at(probes @ piece.uvs[start : start + _BATCH])
            seen, weights = seen * texels[..., :3], texels[..., 3:] + 1e-6
        means.append((seen * weights).sum(axis=1) / weights.sum(axis=1))
        spreads.append(np.sqrt(seen).std(axis=1).max(axis=1))
    return np.concatenate(means), np.concatenate(spreads)


def _quartered(piece: MeshPiece, chosen: Bools) -> MeshPiece:
    def cut(values: Floats) -> Floats:
        return np.concatenate([values[~chosen], (_QUARTERS @ values[chosen, None]).reshape(-1, *values.shape[1:])])

    uvs = None if piece.uvs is None else cut(piece.uvs)
    return replace(piece, corners=cut(piece.corners), tints=cut(piece.tints), uvs=uvs)
