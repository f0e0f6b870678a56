"""The models of users' meshes, kept once for all the worlds of a batch. One takes up to a megabyte."""

from dataclasses import replace

import numpy as np

from simgen.sim.vision.models import PackedModel, mesh_model
from simgen.world.meshes import AssetMesh

_NO_FLOATS = np.empty(0, np.float32)


class MeshStore:
    """It takes meshes until it holds `cap` bytes, and never drops one. Worlds keep their own copies of any more."""

    def __init__(self, cap: float) -> None:
        self.floats = _NO_FLOATS
        self._room, self._used = int(cap) // _NO_FLOATS.itemsize, 0
        self._kept: dict[str, PackedModel] = {}

    def model(self, mesh: AssetMesh) -> PackedModel:
        if mesh.id in self._kept:
            return self._kept[mesh.id]
        model, start = mesh_model(mesh), self._used
        if (end := start + len(model.floats)) > self._room:
            return model
        if end > len(self.floats):
            self.floats = np.pad(self.floats[:start], (0, min(2 * end, self._room) - start))
        self.floats[start:end], self._used = model.floats, end
        self._kept[mesh.id] = replace(model, floats=_NO_FLOATS, stored_at=start)
        return self._kept[mesh.id]
