"""A new sensor is one class and one line in the registry. All else is taken from the class."""

import pickle
from dataclasses import replace
from typing import ClassVar

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import simgen
from simgen.sim.capacity import environment_bytes
from simgen.sim.envs import get_simulator
from simgen.sim.registry import SENSORS, uses_camera
from simgen.sim.sensors.base import Sensor
from tests.sim.playing import ID, started


class Clearance(Sensor):
    """The distance to the nearest thing that the lidar sees."""

    descriptions: ClassVar = {"clearance": "Metres to the nearest obstacle."}
    requires = ("lidar",)

    @staticmethod
    def space(name, robot):
        return spaces.Box(0, robot.lidar.range, (1,), np.float32)

    def read(self, env_ids, out):
        out["clearance"][env_ids, 0] = out["lidar"][env_ids].min(axis=1)


class NearestPixel(Sensor):
    """The least depth in the camera's picture, which is otherwise drawn in other threads."""

    requires = ("depth",)

    @staticmethod
    def space(name, robot):
        return spaces.Box(0, robot.camera.range, (1,), np.float32)

    def read(self, env_ids, out):
        out["nearest_pixel"][env_ids, 0] = out["depth"][env_ids].min(axis=(1, 2, 3))


class GoalBeacon(Clearance):
    needs_point_goal = True

    @staticmethod
    def state_bytes(name, robot):
        return 10**6


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    for name, cls in (("clearance", Clearance), ("nearest_pixel", NearestPixel), ("beacon", GoalBeacon)):
        monkeypatch.setitem(SENSORS, name, f"{__name__}:{cls.__name__}")


def test_it_is_observed_without_the_sensor_that_it_requires(divided):
    env, observation, _ = started(divided, (5, 2, 0), (1, 1), sensors=("clearance",))
    assert set(observation) == set(env.observation_space) == {"goal", "clearance"}
    assert observation["clearance"] == pytest.approx([0.95])
    twin = pickle.loads(pickle.dumps(env))
    assert twin.step(0)[0]["clearance"] == pytest.approx([0.7])


@pytest.mark.parametrize(("name", "required"), [("clearance", "lidar"), ("nearest_pixel", "depth")])
def test_it_is_read_after_the_sensor_that_it_requires(divided, name, required):
    options = {"pack": [divided], "resolution": (8, 8), "max_steps": 3, "autoreset_mode": "SameStep"}
    alone = gymnasium.make_vec(ID, 3, sensors=(name,), **options)
    together = gymnasium.make_vec(ID, 3, sensors=(name, required), **options)
    alone.reset(seed=0)
    together.reset(seed=0)
    for _ in range(5):
        seen = together.step([0, 1, 2])[0]
        np.testing.assert_array_equal(seen[name][:, 0], seen[required].reshape(3, -1).min(axis=1))
        np.testing.assert_array_equal(alone.step([0, 1, 2])[0][name], seen[name])


def test_the_policy_spec_knows_which_parts_of_the_robot_it_needs(divided):
    spec = get_simulator(gymnasium.make(ID, pack=[divided], sensors=("clearance",))).policy_spec
    spec.require_compatible(replace(spec, robot=simgen.Robot(camera=simgen.Camera(fov=30))))
    with pytest.raises(simgen.InputError, match="trained with lidar="):
        spec.require_compatible(replace(spec, robot=simgen.Robot(lidar=simgen.Lidar(beams=8))))
    assert not uses_camera(["clearance"])
    assert uses_camera(["nearest_pixel"])


def test_the_options_and_the_memory_estimate_ask_its_class(divided):
    with pytest.raises(simgen.InputError, match="The sensor beacon leads to a known point, and ObjectNav has none"):
        gymnasium.make("simgen/ObjectNav-v0", sensors=("beacon",))
    with pytest.raises(simgen.InputError, match="Did you mean 'clearance'"):
        gymnasium.make(ID, sensors=("clearence",))
    sim = get_simulator(gymnasium.make(ID, pack=[divided], sensors=("beacon",)))
    assert environment_bytes(sim.policy_spec, sim.options) > 10**6
