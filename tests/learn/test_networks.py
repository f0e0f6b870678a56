import gymnasium
import numpy as np
import pytest
import torch

import simgen
from simgen.core.files.library import listing
from simgen.learn.envs import make_training_env
from simgen.learn.network import PolarProjection, _PatchConvolution
from simgen.learn.ppo import PpoLearner
from simgen.learn.presets import load_preset
from tests.presets import small_preset
from tests.scenes import world

ID = "simgen/PointNav-v0"
EVERY_SENSOR = ("lidar", "memory", "odometry", "velocity", "rgb", "depth", "semantic")


@pytest.fixture(scope="module")
def yard():
    return [world("ground(9, 9)\nplace('barrel', count=2)\nplace('bench')", sampling=simgen.Sampling(4))]


@pytest.mark.parametrize("name", sorted(set(listing("agents/learners", ".yaml")) - {"rules"}))
@pytest.mark.slow
def test_every_ppo_preset_trains_and_is_evaluated(yard, name):
    run = simgen.train(yard, "run", steps=128, learner=small_preset(name), max_steps=5)
    assert run.policy().interface.sensors == tuple(sorted(load_preset(name).sensors))
    assert simgen.evaluate("run", yard, max_steps=3).episodes > 0


@pytest.mark.parametrize(("task", "actions", "lstm"), [("PointNav", "continuous", 8), ("ObjectNav", "discrete", 0)])
def test_every_sensor_reaches_the_network(yard, task, actions, lstm):
    preset = load_preset(small_preset("depth", lstm=lstm))
    options = {"task": task, "actions": actions, "sensors": EVERY_SENSOR, "robot": "jackal", "resolution": (7, 13)}
    env = make_training_env(yard, preset, max_steps=5, **options)
    learner = PpoLearner(env, preset, 0)
    learner.train_round(0.0)
    assert {name: rows.dtype for name, rows in learner._ppo.rollout_buffer.observations.items()} == {
        name: space.dtype for name, space in env.observation_space.items()
    }
    seen = {name: torch.as_tensor(rows) for name, rows in env.reset().items()}
    features = learner.network.extract_features(seen)
    for name, rows in seen.items():
        changed = (rows.float() + 1).to(rows.dtype)
        assert not torch.allclose(learner.network.extract_features({**seen, name: changed}), features), name


def test_a_named_robot_keeps_its_camera_and_options_override_both(yard):
    preset = load_preset(small_preset("depth"))
    assert make_training_env(yard, preset).robot.camera == preset.camera
    assert make_training_env(yard, preset, robot="turtlebot").robot == simgen.load_robot("turtlebot")
    camera = make_training_env(yard, preset, fov=70).robot.camera
    assert camera.fov == 70
    assert camera.resolution == preset.camera.resolution


def test_pictures_that_cannot_fit_in_memory_are_refused(yard):
    with pytest.raises(simgen.InputError, match="Lower the camera's resolution"):
        simgen.train(yard, "run", learner=small_preset("depth", rollout_steps=10**7), resolution=(1000, 1000))


def test_patches_are_a_strided_convolution():
    torch.manual_seed(0)
    layer, picture = _PatchConvolution(4, 3, 5), torch.randn(2, 7, 10, 3)
    kernel = layer.weight.view(5, 4, 4, 3).permute(0, 3, 1, 2)
    padded = torch.nn.functional.pad(picture.permute(0, 3, 1, 2), (0, 2, 0, 1))
    expected = torch.nn.functional.conv2d(padded, kernel, layer.bias, stride=4).relu().permute(0, 2, 3, 1)
    torch.testing.assert_close(layer(picture), expected)


@pytest.mark.parametrize("height", [0.8, 1.4], ids=["within the body", "on a mast"])
def test_the_sweep_finds_a_low_box_and_neither_the_floor_nor_a_beam_overhead(height):
    scene = "ground(30, 30)\nbox('step', (0.4, 1.2, 0.3), (12.2, 15.8))\n"
    scene += "box('post', (0.2, 0.2, 1.6), (9, 15))\nbox('beam', (8, 0.3, 0.2), (9, 15, 1.6))"
    built = world(scene, sampling=simgen.Sampling(1))
    robot = simgen.Robot(camera=simgen.Camera((96, 96), 100, height, -10))
    env = gymnasium.make(ID, pack=[built], sensors="depth", robot=robot)
    depth = env.reset(options={"start": (10, 15, 0), "goal": (20, 15)})[0]["depth"]
    metres = 1 / PolarProjection(robot, 12).obstacles(torch.as_tensor(depth)[None])[0].numpy() - 0.25
    # The box's near corner is 2 m ahead and 0.2 m to the left, and it reaches 35 degrees to the left.
    assert metres[6] == pytest.approx(2.01, abs=0.02)
    assert (metres[6:9] < 2.4).all()
    assert (np.delete(metres, [6, 7, 8, 9]) > 15).all()


def test_training_recomputes_what_the_lstm_gave_step_by_step(yard):
    preset = load_preset(small_preset("recurrent", learning_rate=1e-30))
    learner = PpoLearner(make_training_env(yard, preset, max_steps=5), preset, 0)
    learner.train_round(0.0), learner.train_round(0.0)
    for batch in learner._ppo.rollout_buffer.get(20):
        given = batch.observations, batch.actions.long().flatten(), batch.lstm_states, batch.episode_starts
        values, real = learner.network.evaluate_actions(*given)[0].flatten(), batch.mask > 0
        torch.testing.assert_close(values[real], batch.old_values[real], atol=1e-5, rtol=0)


def test_a_recurrent_policy_remembers_within_an_episode_and_not_across(yard):
    policy = simgen.train(yard, "run", steps=1, learner=small_preset("recurrent")).policy()
    outputs = []
    policy.network.lstm_actor.register_forward_hook(lambda module, given, output: outputs.append(output[0][0]))
    envs = gymnasium.make_vec(ID, 2, pack=yard, max_steps=3, **policy.interface.options)
    act, (first, _) = policy.attach(envs), envs.reset(seed=0)
    for _ in range(6):
        # The same observation every time, so that only the state can change the output.
        envs.step(act(first))
    assert not torch.allclose(outputs[0], outputs[1])
    assert torch.equal(torch.stack(outputs[:2]), torch.stack(outputs[4:]))
    single = gymnasium.make(ID, pack=yard, **policy.interface.options)
    assert policy.attach(single)(single.reset()[0]) in single.action_space
