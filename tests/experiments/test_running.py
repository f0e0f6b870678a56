import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

import simgen
from simgen.apps.cli.main import run as command
from simgen.curriculum.world_cache import WorldCache
from simgen.experiments import trial
from simgen.experiments.spec import resolve_experiment
from simgen.experiments.suite import SuiteEvaluator, load_suite
from tests.curriculum.yards import YARD, entered, yards

pytestmark = pytest.mark.slow

ARMS = {"random": {"teacher": "random"}, "<ours>": {"teacher": "frontier"}}


def study(**changes):
    groups = [
        {"name": name, "family": "yard.py", "path": path} for name, path in (("near", [1.1, 1.5]), ("far", [2, 4]))
    ]
    groups[1]["worlds"] = 1
    Path("suite.yaml").write_text(yaml.safe_dump({"seed": 9, "worlds": 2, "episodes": 6, "groups": groups}))
    spec = {"curriculum": yards(), "suite": "suite.yaml", "arms": ARMS, "seeds": [1, 2], "checkpoints": 2}
    Path("study.yaml").write_text(yaml.safe_dump(spec | changes, sort_keys=False))
    return "study.yaml"


def stored(folder):
    results = json.loads(Path(folder, "experiment.json").read_text())["results"]
    return {(each["arm"], each["seed"]): each for each in results}


def test_an_experiment_gives_a_table_a_csv_and_a_report(capsys):
    assert command(["experiment", study(), "--out", "out", "--workers", "1"]) == 0
    printed, found = capsys.readouterr().out, simgen.load_experiment("out")
    assert found.arms == ("untrained", "random", "<ours>")
    assert found.groups == ("near", "far")
    assert found.compare == "<ours>"
    rows = [row for row in csv.DictReader(Path("out/results.csv").read_text().splitlines()) if row["final"] == "1"]
    assert {(row["group"], row["episodes"]) for row in rows} == {("near", "12"), ("far", "6")}
    rates = {
        arm: np.reshape([float(row["success"]) for row in rows if row["arm"] == arm], (2, 2)) for arm in found.arms
    }
    for arm, rate in rates.items():
        assert found.success(arm).value == pytest.approx(rate.mean(), abs=1e-5)
        assert f"{100 * found.success(arm).value:.1f} (" in printed
    lead = (rates["<ours>"] - rates["random"]).mean(axis=1)
    estimate = found.difference("<ours>", "random")
    assert estimate.value == pytest.approx(lead.mean(), abs=1e-5)
    assert -1 < estimate.low < lead.min() <= lead.max() < estimate.high < 1
    page = Path("out/report.html").read_text()
    assert "<ours>" not in page
    assert all("With 2 seeds, the intervals are wide" in text for text in (page, printed))
    assert page.count("<svg") == 3
    assert page.count("data:image/png") > 1
    assert "generation 1" in page
    assert entered("out/runs/random/1")[:2] == entered("out/runs/ours/1")[:2] != entered("out/runs/ours/2")[:2]


def test_the_routes_of_the_random_teacher_are_those_of_its_worlds_from_the_start():
    arms = {"=1+1": {"teacher": "random", "settings": {"opening": 5}}}
    simgen.run_experiment(study(arms=arms, seeds=[1]), "out")
    run = simgen.load_run("out/runs/1-1/1")
    lengths = [episode.length for world in simgen.load_pack(run.path / "archive") for episode in world.episodes]
    training = stored("out")["=1+1", 1]["training"]
    assert [each["length"] for each in training] == pytest.approx([np.mean(lengths)] * len(training), abs=0.01)
    assert {each["steps"]: each["success"] for each in training} == {
        each.steps: pytest.approx(each.success, abs=1e-3) for each in run.history if each.episodes
    }
    assert run.evaluation.steps == run.steps
    assert {row["arm"] for row in csv.DictReader(Path("out/results.csv").read_text().splitlines())} == {
        "untrained",
        "'=1+1",
    }


def test_the_suites_score_is_that_of_evaluate():
    simgen.run_experiment(study(arms={"random": ARMS["random"]}, seeds=[1]), "out")
    experiment = resolve_experiment("study.yaml")
    cache = WorldCache(Path("out/pool"))
    worlds = [cache.get_or_build(spec).world for _, spec in load_suite("suite.yaml").world_specs(simgen.Body())]
    evaluator = SuiteEvaluator(experiment.suite, simgen.Body(), cache)
    (score,) = evaluator.evaluate(experiment.arm_configs["random"], [0], lambda _: simgen.load_policy("greedy"))
    results = simgen.evaluate("greedy", worlds, max_steps=20).results
    results = sorted(results, key=lambda each: (each.world, each.episode))
    assert "".join(score.solved.values()) == "".join(str(int(each.success)) for each in results)
    assert {"0", "1"} == set("".join(score.solved.values()))
    assert score.spl["far"] == pytest.approx(np.mean([each.spl for each in results[12:]]), abs=1e-4)


def test_it_resumes_with_more_arms_and_seeds_and_gives_what_one_parallel_go_gives(monkeypatch):
    simgen.run_experiment(study(), "whole", workers=2)
    simgen.run_experiment(study(arms={"random": ARMS["random"]}, seeds=[1]), "out")
    done, run_trial = [], trial.run_trial
    monkeypatch.setattr(trial, "run_trial", lambda work: done.append((work.arm, work.config.seed)) or run_trial(work))
    simgen.run_experiment(study(), "out", resume=True)
    assert sorted(done) == [("<ours>", 1), ("<ours>", 2), ("random", 2)]
    assert stored("out") == stored("whole")
    for name in ("runs", "pool", "report.html"):
        shutil.move(Path("out", name), name)
    simgen.run_experiment("study.yaml", "out", resume=True)
    assert len(done) == 3
    assert "Paired differences" in Path("out/report.html").read_text()


def test_an_interrupted_run_goes_on_from_its_last_round(monkeypatch):
    def stop(file, task, done, total, note):
        if done == 512:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trial, "_report_progress", stop)
        simgen.run_experiment(study(seeds=[1]), "out")
    before = simgen.load_run("out/runs/random/1").history
    simgen.run_experiment("study.yaml", "out", resume=True)
    assert simgen.load_run("out/runs/random/1").history[:8][-1].seconds == before[-1].seconds
    assert [score["steps"] for score in stored("out")["random", 1]["scores"]] == [0, 384, 768]


def test_results_cannot_be_dropped_or_mixed_with_others():
    simgen.run_experiment(study(steps=64, checkpoints=1), "out")
    before = stored("out")
    shutil.rmtree("out/runs")
    Path("yard.py").write_text(YARD + "place('barrel')")
    with pytest.raises(simgen.InputError, match="has changed"):
        simgen.run_experiment("study.yaml", "out", resume=True)
    for changes, words in [
        ({"seeds": [1]}, "the seed 2 is gone"),
        ({"arms": {"<ours>": {}}}, "'random' is gone"),
        ({"steps": 128}, "has changed"),
        ({"arms": ARMS | {"random": {"teacher": "plr"}}}, "'random' has changed"),
    ]:
        with pytest.raises(simgen.InputError, match=words):
            simgen.run_experiment(study(**{"steps": 64, "checkpoints": 1, **changes}), "out", resume=True)
    with pytest.raises(simgen.InputError, match="`resume=True`"):
        simgen.run_experiment(study(), "out")
    assert stored("out") == before


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"seed": [1]}, "seed: unknown key; the nearest is 'seeds'"),
        ({"seeds": [1, 1]}, "given twice"),
        ({"arms": {"a": {"teacher": "plrr"}}}, "'plr'"),
        ({"arms": {"a": {"settings": {"aims": 1}}}}, "arms.a.settings.aims: unknown key; the nearest is 'aim'"),
        ({"arms": {"a b": {}, "A-B": {}}}, "names must differ"),
        ({"arms": {"a": {}, "b": {"teacher": "fixed", "settings": {"level": 4}}}}, "from 0 to 0"),
        ({"compare": "randum"}, "'random'"),
        ({"suite": "tset"}, "'test'"),
    ],
)
def test_a_bad_file_is_explained_before_anything_is_written(changes, words):
    with pytest.raises(simgen.InputError, match=words):
        simgen.run_experiment(study(**changes), "out")
    assert not Path("out").exists()


@pytest.mark.parametrize("name", ["teachers", "quick", "levels", "transfer"])
def test_the_built_in_experiments_are_valid_and_their_arms_have_one_learner_and_one_budget(name):
    arms = resolve_experiment(name).arm_configs.values()
    assert len({(repr(each.preset), each.steps, repr(each.env_options)) for each in arms}) == 1
    assert len({each.curriculum.worlds for each in arms}) == (5 if name == "transfer" else 1)
