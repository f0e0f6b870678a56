"""What each released format wrote must still open, and mean the same. Never regenerate `stored/`."""

import json
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch

import simgen
from tests.learn.test_rules import teachable
from tests.scenes import world

FORMAT_1, FORMAT_2, FORMAT_3 = (Path(__file__).parent / "stored" / version for version in "123")


def test_a_format_1_pack_opens_whole():
    (world,) = pack = simgen.load_pack(FORMAT_1 / "pack")
    assert world.hash == "1e4f99b58531f4ffdc734139ae6e2553d4c7528bbb5dc9bdb42a14f6a92299ab"
    assert world.origin.parameters == {"knob": 0.5}
    assert len(world.rooms) == 2
    assert len(world.doors) == 1
    assert simgen.check(pack).ok
    assert simgen.evaluate("oracle", pack).success == 1


def test_a_format_1_policy_senses_and_acts_as_it_did():
    run = simgen.load_run(FORMAT_1 / "run")
    assert run.steps == 122_880
    assert len(run.history) == 15
    assert run.snapshots[0] == 0
    env = gymnasium.make("simgen/PointNav-v0", pack=FORMAT_1 / "pack")
    act, (observation, _), actions = run.policy().attach(env, seed=0), env.reset(options={"episode": 0}), ""
    for _ in range(40):
        actions += str(action := act(observation))
        observation, *_ = env.step(action)
    assert actions == "2002102012220221021221000011012001210010"
    assert observation["memory"] @ range(147) == pytest.approx(1836.96875)


def test_a_format_2_pack_opens_whole():
    (world,) = pack = simgen.load_pack(FORMAT_2 / "pack")
    assert world.hash == "df15988d9ea354b5be48acb3b5ff18d24da618b83cb162045b07065e38ad387a"
    assert [door.closed for door in world.doors] == [False, True]
    assert len(world.windows) == 1
    assert len(world.regions) == 1
    assert world.ambience.hour == 18.5
    assert world.difficulty.narrowest_gap == 0.9
    assert pack.info[0].difficulty == world.difficulty
    assert [item.category for item in world.objects if item.asset.mesh] == ["spike"]
    assert simgen.check(pack).checks["request"] == "passed"
    assert simgen.check(pack).ok
    assert simgen.evaluate("oracle", pack).success == 1


def test_a_format_3_pack_opens_whole_and_its_route_is_sensed_as_it_was():
    bare, furnished = pack = simgen.load_pack(FORMAT_3 / "pack")
    assert furnished.hash == "9dba05043c9117bc1b81a3b7da115f88ed0441ca5a3e6d112b8bc49d2797019e"
    assert furnished.imported == bare.objects
    assert furnished.origin.base.hash == bare.hash
    assert len(furnished.objects) == 9
    assert len(furnished.rooms) == 2
    assert bare.origin.cell == 0.1
    assert simgen.check(pack).ok
    env = gymnasium.make("simgen/PointNav-v0", pack=pack, sensors=("route",))
    env.reset(options={"world": 0, "start": (1, 4, 30), "goal": (5.2, 4)})
    route = [env.step(action)[0]["route"] for action in (1, 1, 0, 0, 0, 2, 0, 0)][-1]
    assert route[-5:] == pytest.approx([2.651, 0.165, 2.262, -1.284, 5.95], abs=1e-3)


def test_a_stored_library_of_meshes_still_serves(monkeypatch):
    monkeypatch.setenv("SIMGEN_PATH", str(FORMAT_2 / "library"))
    (spike,) = simgen.Family("ground(6, 6)\nplace('spike', at=(3, 3))").build().objects
    assert spike.asset.size == pytest.approx((0.6, 0.6, 0.9), abs=0.01)


def test_a_format_2_network_computes_what_it_did():
    policy = simgen.load_run(FORMAT_2 / "run").policy()
    assert policy.interface.robot.camera.resolution == (6, 8)
    assert policy.interface.task == "PointNav"
    seen = {
        name: torch.as_tensor(np.arange(np.prod(space.shape)).reshape(1, *space.shape) % 7 * 0.7 + 0.2)
        for name, space in policy.interface.observation_space.items()
    }
    seen["semantic"] = seen["semantic"].round()
    state = (torch.full((1, 1, 4), 0.5),) * 2
    choice, state = policy.network.get_distribution(seen, state, torch.zeros(1))
    found = [*choice.distribution.probs[0].tolist(), *state[1].flatten().tolist()]
    assert found == pytest.approx([0.42585, 0.3101, 0.26405, 0.24128, 0.03389, 0.30662, 0.47104], abs=1e-4)


def test_a_format_2_run_resumes_and_a_format_1_run_says_why_not():
    shutil.copytree(FORMAT_2 / "run", "new"), shutil.copytree(FORMAT_1 / "run", "old")
    run = simgen.train(FORMAT_2 / "pack", "new", steps=256, resume=True)
    assert [each.steps for each in run.history] == [64, 128, 192, 256]
    assert len(Path("new/progress.csv").read_text().splitlines()) == 5
    with pytest.raises(simgen.InputError, match="run format 1"):
        simgen.train(FORMAT_1 / "pack", "old", resume=True)


def test_a_format_3_policy_senses_and_acts_as_it_did():
    policy = simgen.load_run(FORMAT_3 / "run").policy()
    env = gymnasium.make("simgen/PointNav-v0", pack=FORMAT_3 / "run/archive", **policy.options)
    act, (observation, _), actions = policy.attach(env, seed=0), env.reset(options={"world": 2, "episode": 0}), ""
    for _ in range(20):
        actions += str(action := act(observation))
        observation, *_ = env.step(action)
    assert actions == "20221020122200110212"
    assert observation["ways"] @ range(96) == pytest.approx(1741.1716)


def test_a_format_3_co_evolution_resumes_with_its_curriculum():
    shutil.copytree(FORMAT_3, ".", dirs_exist_ok=True)
    run = simgen.coevolve("yards.yaml", "run", steps=704, resume=True)
    assert [each.steps for each in run.history] == list(range(64, 705, 64))
    assert len(archive := simgen.load_pack("run/archive")) == 3
    assert len(archive.render_sheet().getcolors(1 << 20)) > 1000


def test_a_format_1_experiment_opens_whole():
    found = simgen.load_experiment(FORMAT_3 / "experiment")
    assert found.arms == ("untrained", "random", "<ours>")
    assert found.groups == ("near", "far")
    assert found.by_seed("<ours>") == pytest.approx({1: 4 / 24, 2: 5 / 24})


def test_a_pack_and_a_run_with_checksums_open_whole_and_resume():
    shutil.copytree(FORMAT_3 / "checksummed", "here")
    assert simgen.load_pack("here/pack")[0].hash.startswith("06e3bb10ca29b17d")
    assert next(simgen.load_policy("here/run").network.parameters()).sum().item() == pytest.approx(-1.134, abs=1e-4)
    assert simgen.train("here/pack", "here/run", steps=128, resume=True).steps == 128
    more = {"count": 2, "sampling": simgen.Sampling(2), "resume": True}
    assert len(simgen.generate("a 6 by 6 m yard with a crate", "here/pack", **more)) == 2


def test_a_run_of_rules_still_gives_them_to_its_model(server):
    server.script["pilot"] = [teachable]
    assert simgen.evaluate(FORMAT_3 / "rules", [world("ground(12, 12)\nepisode((3, 6, 0), (7, 6))")]).success == 1


@pytest.mark.parametrize(
    ("folder", "head", "load"),
    [
        ("checksummed/pack", "manifest.json", simgen.load_pack),
        ("checksummed/run", "run.json", simgen.load_policy),
        ("experiment", "experiment.json", simgen.load_experiment),
    ],
)
def test_a_newer_format_asks_for_an_upgrade_whatever_else_it_holds(folder, head, load):
    path = shutil.copytree(FORMAT_3 / folder, Path("here")) / head
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 99, "unheard_of": 1}))
    with pytest.raises(simgen.InputError, match=r"format 99, and this simgen reads up to \d\. Upgrade simgen"):
        load("here")
