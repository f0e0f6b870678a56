"""The camera benchmark's peers draw the world that they are given, and its verdicts follow from its rates."""

import os
import re
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks import cameras
from benchmarks.peers.reference import Reference, mujoco_caster
from benchmarks.peers.views import ROBOT, eye, wander
from benchmarks.peers.worker import Contender, UnavailableError, Worker

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def walk(varied):
    return wander(varied[0], agents=6, steps=60, sampled=12)


def test_a_walks_poses_are_the_agents_own(walk):
    """The bearing of the goal gives the yaw away."""
    envs = walk.batch(sensors=())
    envs.reset(seed=0)
    for actions, poses in zip(walk.actions, walk.poses, strict=True):
        observations, *_, info = envs.step(actions)
        east, north = (np.array([walk.world.episodes[n].goal for n in info["episode_index"]]) - poses[:, :2]).T
        bearings = np.arctan2(north, east) - np.radians(poses[:, 2])
        np.testing.assert_allclose(observations["goal"][:, 1:].T, [np.cos(bearings), np.sin(bearings)], atol=1e-4)


@pytest.mark.parametrize("peer", [*cameras.RENDERERS, cameras.OPEN3D], ids=lambda peer: peer.name)
def test_a_peer_draws_what_rays_meet(walk, peer):
    with closing(Worker(peer)) as worker:
        try:
            worker.prepare(walk, 48)
        except UnavailableError as error:
            pytest.skip(str(error))
        pictures = worker.pictures()
    reference = Reference(walk.world, mujoco_caster)
    rays = [reference.picture(eye(pose), pose[2], (48, 48), ROBOT.camera.fov, 0) for pose in walk.sampled_poses]
    expected = [(None, np.minimum(depths, ROBOT.camera.range)) for depths, _ in rays]
    assert cameras.share_alike(pictures, expected) > 0.99
    assert cameras.share_alike(pictures, expected[::-1]) < cameras.SAME_SHARE
    if peer != cameras.OPEN3D:
        assert len(np.unique(np.reshape([colours for colours, _ in pictures], (-1, 3)), axis=0)) > 10


def test_a_missing_peer_gives_a_line_that_says_how_to_install_it(walk, capsys):
    with closing(Worker(Contender("Absent", "absent", "pip install absent"))) as worker:
        rates, notes = cameras.race({"Absent": worker}, walk, 64, rounds=1)
        if hasattr(os, "sched_getaffinity"):
            assert len(worker._call(os.sched_getaffinity, 0)) == 1
        assert worker._call(os.getenv, "LP_NUM_THREADS") == "0"
    cameras.show(rates, notes)
    (line,) = capsys.readouterr().out.splitlines()
    assert line.endswith("To install it: pip install absent")
    assert not rates


def test_a_target_is_judged_against_the_fastest_rival_and_needs_each_kind():
    target = replace(cameras.TARGETS[0], name="Ratio")
    osmesa, egl, pybullet = (peer.name for peer in cameras.RENDERERS)
    rates = {cameras.OURS.name: 20_000, osmesa: 500, pybullet: 300}
    assert target.judge(rates, 64) == ("Ratio: 40.00x, target 25x: met", True)
    assert target.judge(rates | {egl: 1000}, 64) == ("Ratio: 20.00x, target 25x: MISSED", False)
    assert target.judge(rates | {egl: 1000}, 128)[1]
    assert target.judge({cameras.OURS.name: 20_000, pybullet: 300}, 64) == ("Ratio: NOT MEASURED", False)


def test_the_command_reports_each_rate_apart(monkeypatch, capsys):
    for name, value in {"AGENTS": 32, "STEPS": 8, "SAMPLED": 8, "TRAINING": cameras.TRAINING[1:2]}.items():
        monkeypatch.setattr(cameras, name, value)
    cameras.main(["--scenes", "flat", "--sides", "64", "--rounds", "1", "--pictures", "drawn.png"])
    report = capsys.readouterr().out
    for name in ("simulation alone", "rendering alone", "whole steps", "the depth preset"):
        assert re.search(rf"{name} +-?[\d,]+ /s", report), report
    for peer in (*cameras.RENDERERS, cameras.OPEN3D, *cameras.ELSEWHERE):
        assert re.search(rf"{peer.name} +([\d,]+ /s|cannot run)", report), report
    assert "NOT THE SAME SCENE" not in report
    assert Path("drawn.png").stat().st_size
