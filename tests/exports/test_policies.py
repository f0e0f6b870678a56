import json
import math
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import onnx
import onnxruntime
import pytest

import simgen
from simgen.exports.navigator import Navigator
from simgen.sim.envs import get_simulator
from tests.maps import command
from tests.presets import small_preset
from tests.scenes import world

pytestmark = pytest.mark.slow

TRAP = """
ground(12, 9)
for a, b in [((0, 0), (12, 0)), ((12, 0), (12, 9)), ((12, 9), (0, 9)), ((0, 9), (0, 0))]:
    wall(a, b)
for a, b in [((4, 2.5), (7, 2.5)), ((7, 2.5), (7, 6.5)), ((7, 6.5), (4, 6.5))]:
    wall(a, b)
place("barrel", at=(9, 7))
episode(start=(2.03, 4.41, 13), goal=(10, 4.6))
"""
KINDS = {
    "lidar": {"sensors": ["lidar", "memory", "ways", "route", "velocity", "odometry"]},
    "recurrent": {"sensors": ["lidar"], "lstm": 8, "environment": {"robot": "jackal", "actions": "continuous"}},
    "cameras": {
        "sensors": ["rgb", "depth", "semantic"],
        "bearings": 8,
        "camera": {"resolution": [10, 14]},
        "environment": {"task": "ObjectNav"},
    },
}


@pytest.fixture(scope="module")
def exported(pack, tmp_path_factory):
    found = {}

    def export(kind):
        folder = tmp_path_factory.mktemp(kind) if kind not in found else None
        if kind in KINDS and folder:
            run = simgen.train(
                pack[:2], folder / "run", learner=small_preset(file=folder / "small.yaml", **KINDS[kind]), steps=200
            )
            found[kind] = run.policy(), simgen.export_policy(run, folder / "onnx").parent
        elif folder:
            robot = None if kind == "default" else kind
            policy = simgen.load_policy("pretrained", robot=robot)
            found[kind] = policy, simgen.export_policy("pretrained", folder / "onnx", robot=robot).parent
        return found[kind]

    return export


@pytest.mark.parametrize("kind", [*KINDS, "default", pytest.param("turtlebot", marks=pytest.mark.long)])
def test_the_graph_picks_the_actions_that_the_policy_does(exported, pack, kind):
    policy, folder = exported(kind)
    onnx.checker.check_model(folder / "policy.onnx", full_check=True)
    assert b"simgen/" not in (folder / "policy.onnx").read_bytes()
    about, session = (
        json.loads((folder / "policy.json").read_text()),
        onnxruntime.InferenceSession(folder / "policy.onnx"),
    )
    assert {each.name: each.shape[1:] for each in session.get_inputs()} == {
        name: each["shape"] for name, each in about["inputs"].items()
    }
    env = gymnasium.make_vec(f"simgen/{about['task']}-v0", num_envs=7, pack=pack[:2], **policy.options)
    act, rng, (seen, _) = policy.attach(env, seed=5), np.random.default_rng(5), env.reset(seed=0)
    state = {name: np.zeros((7, 8), np.float32) for name in ("hidden", "cell") if name in about["inputs"]}
    for _ in range(60):
        state = {name: value * (get_simulator(env).states["steps"] > 0)[:, None] for name, value in state.items()}
        out = dict(zip(about["outputs"], session.run(None, dict(seen) | state), strict=True))
        state, action = {name: out[f"next_{name}"] for name in state}, out["action"]
        if about["draws"] and "logits" in out:
            assert (action == out["logits"].argmax(axis=1)).all()
            action = (out["logits"] + rng.gumbel(size=out["logits"].shape)).argmax(axis=1)
        elif about["draws"]:
            action = rng.normal(out["mean"], out["spread"]).clip(-1, 1)
        np.testing.assert_allclose(action, original := act(seen), atol=1e-4)
        seen = env.step(original)[0]
    env.close()


def drive(folder, options, scanned=lambda ranges, first, step: (ranges, first, step), steps=3000):
    """Closed loop, with odometry in a frame that is neither the world's nor the start's. Yields each step."""
    robot = options["robot"]
    env = gymnasium.make("simgen/PointNav-v0", pack=[world(TRAP, body=robot.body)], success_distance=0.5, **options)
    navigator, (seen, info), lidar = Navigator(folder, tolerance=0.3), env.reset(seed=0), robot.lidar
    first, step = (
        (0, math.tau / lidar.beams)
        if lidar.arc == 360
        else (-math.radians(lidar.arc) / 2, math.radians(lidar.arc) / (lidar.beams - 1))
    )
    for _ in range(steps):
        slot = get_simulator(env).states[0]
        here, goal = ((complex(*point) - 20 + 3j) * np.exp(2j) for point in (info["position"], (10, 4.6)))
        pose = here.real, here.imag, math.remainder(math.radians(slot["yaw"]) + 2, math.tau)
        ranges = np.where(seen["lidar"] < lidar.range, seen["lidar"], np.inf)
        speed, turn = navigator.step(*scanned(ranges, first, step), pose, (goal.real, goal.imag))
        before = seen
        if options["actions"] == "continuous":
            action = np.array([speed / robot.drive.speed, math.degrees(turn) / robot.drive.turn_speed], np.float32)
        else:
            action = {(0.25, 0): 0, (0, 15): 1, (0, -15): 2}[
                speed * navigator.period, round(math.degrees(turn) * navigator.period)
            ]
        seen, _, ended, cut, info = env.step(action)
        yield before, navigator.observation, info
        if ended or cut:
            return


@pytest.mark.parametrize("kind", ["lidar", "default", "jackal", "turtlebot"])
def test_the_adapter_makes_the_inputs_that_the_simulator_does(exported, kind):
    policy, folder = exported(kind)
    steps = list(drive(folder, policy.options, steps=400))
    assert len(steps) > 40
    for name in steps[0][0]:
        true, made = (np.array([step[side][name] for step in steps]) for side in (0, 1))
        # A point on the very border of two cells may fall in either.
        assert np.isclose(true, made, atol=5e-3).mean() > (0.99 if name in ("memory", "ways", "route") else 0.9999), (
            name
        )


def as_an_lds_gives_it(ranges, first, step, rng=np.random.default_rng(0)):  # noqa: B008
    """From behind and clockwise, with noise, 0 for no return, and one beam in twenty lost."""
    ranges = np.where(np.isfinite(ranges), ranges + rng.normal(0, 0.01, len(ranges)), 0)
    return np.roll(np.where(rng.random(len(ranges)) < 0.05, np.nan, ranges), 179)[::-1].tolist(), math.pi, -step


@pytest.mark.parametrize("rough", [False, True])
def test_the_adapter_drives_a_turtlebot_out_of_a_trap_to_its_goal(exported, rough):
    policy, folder = exported("turtlebot")
    infos = [info for _, _, info in drive(folder, policy.options, *[as_an_lds_gives_it] * rough)]
    assert infos[-1]["is_success"]
    assert not any(info["collided"] for info in infos)


def test_the_exported_adapter_runs_without_simgen(exported):
    code = """
import math, sys
from navigator import Navigator
navigator = Navigator()
speed, turn = navigator.step([math.inf] * 360, 0, math.tau / 360, (5, 5, 0), (9, 5))
assert 0.1 < speed <= 0.22 and abs(turn) < 1, (speed, turn)
assert navigator.step([math.nan] * 360, 0, math.tau / 360, (5, 5, 0), (9, 5)) == (0, 0) and not navigator.arrived
assert navigator.step([2.0] * 360, 0, math.tau / 360, (8.7, 5, 0), (9, 5)) == (0, 0) and navigator.arrived
assert navigator.step([math.inf] * 360, 0, math.tau / 360, (8.7, 5, 0), (9.4, 5))[0] > 0 and not navigator.arrived
assert navigator.step([math.inf] * 360, 0, math.tau / 360, (8.7, 5, 0), (8.7, 9))[1] > 0 and not navigator.arrived
assert not {"simgen", "torch", "numba", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], cwd=exported("turtlebot")[1], check=True)


def test_only_networks_are_exported_and_only_lidar_ones_get_the_adapter(exported, capsys):
    assert not (exported("cameras")[1] / "navigator").exists()
    assert command("export", "greedy", "--format", "onnx", "--out", "out") == 2
    assert "Only a network" in capsys.readouterr().err
    assert command("export", "pretrained", "--format", "glb", "--out", "out") == 2
    assert not Path("out").exists()


def test_the_adapter_refuses_a_sensor_that_it_cannot_supply():
    spec = {"task": "PointNav", "sensors": ["lidar", "bumper"]}
    Path("policy.json").write_text(json.dumps(spec))
    with pytest.raises(ValueError, match="with the sensors lidar, memory"):
        Navigator(".")
