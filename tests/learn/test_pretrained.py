import json

import gymnasium
import pytest

import simgen
from simgen.core.files.library import BUILT_IN
from tests.maps import command, imported, real, ros_map

ROBOTS = ("default", "turtlebot", "jackal")


def body_of(robot):
    return simgen.Body() if robot == "default" else simgen.load_robot(robot).body


@pytest.mark.parametrize("robot", ROBOTS)
def test_each_is_small_and_was_trained_on_generated_worlds_alone(robot):
    folder = BUILT_IN / "agents" / "pretrained" / robot
    assert sum(file.stat().st_size for file in folder.iterdir()) < 1e6
    source = json.loads((folder / "run.json").read_text())["source"]
    assert source["teacher"] == "frontier"
    assert not any("base" in each for each in (*source["curriculum"]["levels"], *source["curriculum"]["space"]))


@pytest.mark.parametrize("robot", ROBOTS)
def test_the_packs_body_chooses_the_navigator_and_it_finds_the_door(robot, capsys):
    imported(ros_map(), start=(1, 4, 200), goal=(5.2, 4), body=body_of(robot))
    assert command("eval", "pretrained", "imported", "--json", *["--end-on-collision"] * (robot != "default")) == 0
    assert json.loads(capsys.readouterr().out)["success"] == 1


@pytest.mark.parametrize("robot", ROBOTS[1:])
def test_it_drives_forwards_in_the_open(robot):
    policy = simgen.load_policy("pretrained", robot=robot)
    hall = simgen.Family("ground(30, 30)").build(body=body_of(robot), sampling=simgen.Sampling(1))
    env = gymnasium.make("simgen/PointNav-v0", pack=[hall], **policy.options)
    act, (seen, _) = policy.attach(env), env.reset(options={"start": (5, 15, 170), "goal": (28, 15)})
    speeds, info = [], {}
    while "spl" not in info:
        seen, *_, info = env.step(action := act(seen))
        speeds.append(action[0])
    assert min(speeds[30:]) > 0.5
    assert info["spl"] > 0.9


def test_a_robot_chooses_it_too_and_an_unknown_one_is_refused(divided):
    policy = simgen.load_policy("pretrained", robot="jackal")
    assert policy.options["actions"] == "continuous"
    assert policy.interface.body == body_of("jackal")
    env = gymnasium.make("simgen/PointNav-v0", pack=[divided], **policy.options)
    assert simgen.load_policy("pretrained").attach(env)(env.reset(seed=0)[0]).shape == (2,)
    with pytest.raises(simgen.InputError, match="only for these robots: default, jackal, turtlebot"):
        simgen.evaluate("pretrained", [divided], robot=simgen.Robot(simgen.Body(0.3)))


@pytest.mark.slow
@pytest.mark.parametrize(("robot", "least"), [("default", 0.95), pytest.param("jackal", 0.88, marks=pytest.mark.long)])
def test_it_gets_through_barn(robot, least):
    pack = simgen.import_maps(real("barn"), "barn", start=(-2.25, 3, 90), goal=(-2.25, 13), body=body_of(robot))
    assert simgen.evaluate("pretrained", pack, end_on_collision=robot == "jackal").success >= least
