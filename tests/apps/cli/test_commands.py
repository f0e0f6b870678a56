import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import simgen
from simgen.apps.cli.main import run
from tests import scenes
from tests.presets import small_preset
from tests.scenes import DIVIDED, FLAT_REQUEST


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        code = run([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return call


def test_a_scene_goes_from_verify_to_build_info_train_and_eval(cli):
    Path("scene.py").write_text(DIVIDED + "place('bin', count=param('bins', 1, low=0, high=9))")
    code, out, _ = cli("verify", "scene.py", "--json")
    assert code == 0
    assert json.loads(out)["ok"] is True
    assert json.loads(out)["findings"] == []
    assert list(json.loads(out)["checks"].values()) == ["passed"] * 6 + ["not_run"] * 2
    assert cli("build", "scene.py", "--out", "packs/a", "--count", 2, "--set", "bins=3")[0] == 0
    worlds = json.loads(cli("info", "packs/a", "--json")[1])["worlds"]
    assert [(w["id"], w["objects"], w["episodes"]) for w in worlds] == [
        (n, {"bin": 3, "wall": 1}, 1) for n in ("0000", "0001")
    ]
    assert "3 bin, 1 wall" in cli("info", "packs/a")[1]
    assert cli("verify", "packs/a")[0] == 0
    assert cli("train", "packs/a", "--out", "runs/a", "--steps", 100)[0] == 0
    scores = json.loads(cli("eval", "runs/a", "packs/a", "--json")[1])
    assert list(scores)[:5] == ["episodes", "success", "spl", "soft_spl", "ndtw"]
    assert scores["episodes"] == 2
    assert "success 100.0%" in cli("eval", "oracle", "packs/a")[1]
    assert "trained on 2 of these 2 worlds" in cli("eval", "runs/a", "packs/a")[2]
    assert "Did you mean packs/a?" in cli("eval", "runs/a", "packs")[2]


def test_help_shows_no_value_for_a_switch(cli):
    shown = cli("pack", "filter", "--help")[1]
    assert "--force" in shown
    assert "bool" not in shown


def test_worlds_can_be_built_for_a_robot(cli):
    assert cli("build", "obstacle_field", "--out", "wide", "--robot", "jackal", "--episodes", "2")[0] == 0
    assert simgen.load_pack("wide").body.radius == 0.267


@pytest.mark.slow
def test_coevolve(cli, small_curriculum):
    code, out, _ = cli("coevolve", small_curriculum(), "--out", "run", "--steps", 1, "--workers", 1, "--json")
    assert code == 0
    assert json.loads(out)["steps"] == 8192


def test_a_rejected_scene_exits_1_with_its_findings(cli):
    Path("bad.py").write_text("ground(8, 8)\nbox('[red]', (1, 1, 1), (4, 4, 1))")
    code, out, _ = cli("verify", "bad.py", "--json")
    (finding,) = json.loads(out)["findings"]
    assert finding.pop("message").startswith("[red]_1 floats")
    assert finding.pop("fix") is None
    assert finding.pop("adds") is False
    assert finding.pop("unmet") is None
    assert code == 1
    assert finding == {
        "world": "bad",
        "check": "support",
        "severity": "error",
        "objects": ["[red]_1"],
        "line": 2,
        "at": None,
    }
    code, _, err = cli("build", "bad.py", "--out", "out")
    assert code == 1
    assert "(support, line 2): [red]_1 floats" in err
    assert not Path("out").exists()


def test_a_rejected_request_keeps_its_best_program(cli, server):
    server.script["m"] = ["ground(8, -8)"]
    for kept in ("new/out.rejected.py", "new/out.rejected-2.py"):
        code, _, err = cli("generate", "a yard", "--out", "new/out", "--model", "openai:m")
        assert code == 1
        assert kept in err
        assert Path(kept).read_text() == "ground(8, -8)\n"


def test_the_offline_coder_speaks_on_standard_error(cli):
    code, out, err = cli("generate", "a haunted yard", "--out", "out", "--json")
    assert code == 0
    assert len(json.loads(out)["worlds"]) == 1
    assert "rule-based. It ignored these words: haunted." in err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("generate xyzzy --out new", "understood nothing"),
        ("generate kitchen --out taken", "--force"),
        ("generate kitchen --out new --count 0", "--count"),
        ("generate kitchen --out new --model gpt", "PROVIDER:NAME"),
        ("generate kitchen --out new --critic offline", "vision model"),
        ("generate kitchen", "--out"),
        ("build missing.py --out new", "no file missing.py"),
        ("build maze --out new --set loops", "NAME=VALUE"),
        ("build maze --out new --set lops=1", "Did you mean 'loops'"),
        ("verify .", "not a pack"),
        ("verify packs/none", "no pack or scene"),
        ("verify taken --set a=1", "already built"),
        ("verify taken/worlds/0000/preview.png", "not UTF-8"),
        ("info nowhere", "no pack at nowhere"),
        ("train nowhere --out new", "no pack at nowhere"),
        ("train taken --out taken --force", "not a run"),
        ("eval orcale taken", "Did you mean 'oracle'"),
        ("eval taken taken", "not a run"),
        ("coevolve ladder --out new --teacher best", "Unknown teacher"),
        ("coevolve stairs --out new", "Unknown curriculum"),
        ("demo --out taken", "not a demo"),
    ],
)
def test_a_mistake_exits_2_with_a_remedy_and_writes_nothing(cli, divided, arguments, words):
    simgen.write_pack([divided], "taken")
    code, _, err = cli(*arguments.split())
    assert code == 2, err
    assert words in err, err
    assert [path.name for path in Path().iterdir()] == ["taken"]


def test_an_error_is_still_one_json_document(cli):
    assert json.loads(cli("info", "nowhere", "--json")[1])["ok"] is False
    assert json.loads(cli("info", "--json")[1])["ok"] is False
    Path("bad.py").write_text("x = (")
    assert json.loads(cli("build", "bad.py", "--out", "out", "--json")[1])["findings"][0]["check"] == "code"


@pytest.mark.long
def test_fifty_flats_are_different_faithful_and_the_same_in_any_process():
    listings = []
    for workers, hash_seed in (("1", "1"), ("3", "777")):
        command = [sys.executable, "-m", "simgen", "generate", FLAT_REQUEST, "--count", "50", "--json"]
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        done = subprocess.run(
            [*command, "--out", workers, "--workers", workers], env=environment, capture_output=True, check=True
        )
        listings.append(json.loads(done.stdout)["worlds"])
    assert listings[0] == listings[1]
    assert len({world["hash"] for world in listings[0]}) == 50
    for world in listings[0]:
        assert world["rooms"]["bedroom"] == 2
        assert world["rooms"]["kitchen"] == 1
        assert world["objects"]["dining_table"] == 1
        assert sum(count for name, count in world["objects"].items() if "chair" in name) == 4
    scores = simgen.evaluate("oracle", "3")
    assert scores.episodes == 1000
    assert scores.success == 1


@pytest.mark.slow
def test_being_stopped_leaves_no_pack_and_says_how_to_go_on():
    command = [sys.executable, "-m", "simgen", "build", "maze", "--out", "out", "--count", "9999", "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        deadline = time.monotonic() + 120
        while not list(Path().glob(".out.partial/new/worlds/0003")) and time.monotonic() < deadline:
            time.sleep(0.1)
        process.send_signal(signal.SIGTERM)
        err = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert "Traceback" not in err
    assert "--resume" in err
    assert list(Path().iterdir()) == [Path(".out.partial")]


@pytest.mark.slow
def test_train_and_eval_take_a_robot_a_task_and_an_engine_and_resume(cli):
    simgen.write_pack([scenes.world("ground(9, 9)\nplace('bench')", sampling=simgen.Sampling(2))], "pack")
    train = ["train", "pack", "--out", "run", "--learner", small_preset(), "--robot", "turtlebot", "--json"]
    assert cli(*train, "--task", "ObjectNav", "--actions", "continuous", "--engine", "mujoco", "--steps", 64)[0] == 0
    assert json.loads(cli(*train, "--resume", "--steps", 128)[1])["steps"] == 128
    code, _, err = cli(*train, "--resume", "--engine", "fast")
    assert code == 2
    assert "engine was 'mujoco'" in err
    interface = simgen.load_policy("run").interface
    assert interface.task == "ObjectNav"
    assert interface.actions == "continuous"
    assert interface.robot == simgen.load_robot("turtlebot")
    code, _, err = cli("eval", "run", "pack", "--robot", "jackal")
    assert code == 2
    assert "was trained with body=" in err
    code, out, _ = cli("eval", "oracle", "pack", "--task", "ObjectNav", "--csv", "each.csv")
    assert code == 0
    assert "2 episodes in 1 world" in out
    assert Path("each.csv").read_text().count(",bench,1,") == 2
