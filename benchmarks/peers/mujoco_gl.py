"""MuJoCo's renderer on Mesa's llvmpipe: one pass for colour and depth, one light, and no effect switched on."""

from contextlib import contextmanager
from functools import partial

import mujoco
import numpy as np

from benchmarks.peers.loop import Loop
from benchmarks.peers.scenery import palette, scenery_of
from benchmarks.peers.views import NEAR, ROBOT, eye

_EFFECTS = ("SHADOW", "REFLECTION", "SKYBOX", "FOG", "HAZE")


def settings(walk, side):
    scenery = scenery_of(walk.world)
    poses = walk.sampled_poses
    for name, spec in (("a mesh for each colour", _by_colour), ("one mesh with a palette", _with_palette)):
        yield name, partial(_renderer, spec, scenery, poses, side)


def _by_colour(spec, scenery):
    for piece in scenery.split(scenery.colours):
        _add(spec, piece, rgba=(*piece.colours[0] / 255, 1))


def _with_palette(spec, scenery):
    pixels, uvs = palette(scenery.colours)
    texture = spec.add_texture(name="palette", type=mujoco.mjtTexture.mjTEXTURE_2D, nchannel=3)
    texture.height, texture.width = pixels.shape[:2]
    texture.data = pixels.tobytes()
    spec.add_material(name="palette").textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "palette"
    _add(spec, scenery, material="palette").usertexcoord = uvs.repeat(3, axis=0).ravel()


def _add(spec, piece, **look):
    # MuJoCo wants four vertices or more, so a lone triangle is given twice.
    copies = 2 if len(piece.corners) == 1 else 1
    corners, normals = (np.concatenate([each] * copies) for each in (piece.corners, piece.normals))
    mesh = spec.add_mesh(name=str(len(spec.meshes)), inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
    mesh.uservert = corners.ravel()
    mesh.usernormal = normals.repeat(3, axis=0).ravel()
    mesh.userface = np.arange(3 * len(corners))
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh.name, contype=0, conaffinity=0, **look)
    return mesh


def _model(fill, scenery, side):
    spec = mujoco.MjSpec()
    fill(spec, scenery)
    spec.stat.extent = 1
    spec.visual.map.znear = NEAR
    spec.visual.map.zfar = ROBOT.camera.range
    spec.visual.global_.fovy = ROBOT.camera.fov
    spec.visual.global_.offwidth = spec.visual.global_.offheight = side
    spec.visual.quality.offsamples = spec.visual.quality.shadowsize = 0
    light = spec.visual.headlight
    light.ambient = (0.55,) * 3
    light.diffuse = (0.45,) * 3
    light.specular = (0,) * 3
    return spec.compile()


@contextmanager
def _renderer(fill, scenery, poses, side):
    model = _model(fill, scenery, side)
    data = mujoco.MjData(model)
    scene = mujoco.MjvScene(model, model.ngeom + 1)
    camera = mujoco.MjvCamera()
    display = mujoco.GLContext(side, side)
    display.make_current()
    context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
    viewport = mujoco.MjrRect(0, 0, side, side)
    mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, context)
    context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
    for effect in _EFFECTS:
        scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{effect}")] = False
    # Nothing moves, so the scene is filled once and only its camera is updated.
    mujoco.mj_forward(model, data)
    mujoco.mjv_updateScene(model, data, mujoco.MjvOption(), None, camera, mujoco.mjtCatBit.mjCAT_ALL, scene)
    camera.distance = 1
    camera.elevation = 0
    aims = [eye(pose) + np.array([np.cos(np.radians(pose[2])), np.sin(np.radians(pose[2])), 0]) for pose in poses]
    far = ROBOT.camera.range
    rgb = np.empty((side, side, 3), np.uint8)
    depth = np.empty((side, side), np.float32)

    def draw(frame):
        camera.lookat = aims[frame]
        camera.azimuth = poses[frame, 2]
        mujoco.mjv_updateCamera(model, data, camera, scene)
        mujoco.mjr_render(viewport, scene, context)
        mujoco.mjr_readPixels(rgb, depth, viewport, context)
        # Flip OpenGL's bottom-up rows, and convert its reversed depth buffer to metres.
        return rgb[::-1], NEAR * far / (NEAR + depth[::-1] * (far - NEAR))

    try:
        yield Loop(draw, len(poses))
    finally:
        context.free()
        display.free()
