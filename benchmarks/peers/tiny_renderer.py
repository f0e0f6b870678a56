"""PyBullet's TinyRenderer, with no shadows and no segmentation. It skips the meshes that lie outside the view."""

import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pybullet
from PIL import Image

from benchmarks.peers.loop import Loop
from benchmarks.peers.scenery import palette, scenery_of
from benchmarks.peers.views import NEAR, ROBOT, eye


def settings(walk, side):
    scenery = scenery_of(walk.world)
    poses = walk.sampled_poses
    for name, labels in (("object", scenery.owners), ("4 m square", scenery.tiles(4))):
        yield f"a mesh for each {name}", partial(_renderer, scenery.split(labels), poses, side)


def _add(piece, picture):
    centre = piece.corners.mean(axis=(0, 1))
    pixels, uvs = palette(piece.colours)
    Image.fromarray(pixels[::-1]).save(picture)
    shape = pybullet.createVisualShape(
        pybullet.GEOM_MESH,
        vertices=(piece.corners - centre).reshape(-1, 3).tolist(),
        indices=list(range(3 * len(piece.corners))),
        normals=piece.normals.repeat(3, axis=0).tolist(),
        uvs=uvs.repeat(3, axis=0).tolist(),
    )
    body = pybullet.createMultiBody(0, -1, shape, centre, useMaximalCoordinates=True)
    pybullet.changeVisualShape(body, -1, rgbaColor=(1, 1, 1, 1), textureUniqueId=pybullet.loadTexture(str(picture)))


@contextmanager
def _renderer(pieces, poses, side):
    pybullet.connect(pybullet.DIRECT)
    with tempfile.TemporaryDirectory() as folder:
        for number, piece in enumerate(pieces):
            _add(piece, Path(folder) / f"{number}.png")
    far = ROBOT.camera.range
    projection = list(pybullet.computeProjectionMatrixFOV(ROBOT.camera.fov, 1, NEAR, far))
    # TinyRenderer samples a pixel at its corner, so the picture is shifted by half of one.
    projection[8] = projection[9] = 1 / side
    ahead = np.column_stack([np.cos(np.radians(poses[:, 2])), np.sin(np.radians(poses[:, 2])), np.zeros(len(poses))])
    views = [pybullet.computeViewMatrix(eye(p), eye(p) + way, (0, 0, 1)) for p, way in zip(poses, ahead, strict=True)]
    plain = {"shadow": 0, "flags": pybullet.ER_NO_SEGMENTATION_MASK, "renderer": pybullet.ER_TINY_RENDERER}

    def draw(frame):
        _, _, rgba, depth, _ = pybullet.getCameraImage(side, side, views[frame], projection, **plain)
        return rgba[..., :3], NEAR * far / (far - depth * (far - NEAR))

    try:
        yield Loop(draw, len(poses))
    finally:
        pybullet.disconnect()
