import csv
import shutil
from pathlib import Path

import pytest

import simgen
from simgen.apps.studio.run_status import _pooled, _thinned, run_details, run_list
from simgen.core.files.locks import lock_folder
from simgen.curriculum import journal
from simgen.learn.runs import TrainingRound
from tests.curriculum.yards import yards
from tests.presets import small_preset

STORED = Path(__file__).parents[2] / "stored"


def test_curves_and_reasons_are_those_of_the_runs_files(workspace):
    run = simgen.coevolve(yards(), workspace.root / "run")
    shown = run_details(workspace, "run")
    with (run.path / "progress.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["success"]]
    pages = list(journal.read_rounds(run.path, len(run.history)))
    evaluated = (*pages[-1].results.evaluated, *pages[-1].results.level_evaluated)
    rewards = [each.reward for each in pages[-1].results.evaluated]
    assert [steps for steps, _ in shown["curves"]["reward"]] == [float(row["steps"]) for row in rows]
    assert shown["curves"]["reward"][-1][1] == pytest.approx(sum(rewards) / len(rewards), abs=1e-4)
    assert shown["curves"]["success"][-1] == (run.steps, pytest.approx(run.evaluation.success))
    assert shown["evaluation"] == str(run.evaluation)
    orders = [arrival.order for page in pages for arrival in page.arrivals if arrival.order]
    newest = shown["archive"]["newest"]
    assert [card["world"] for card in newest] == list(range(len(orders)))[::-1][:8]
    assert any(card["parent"] is not None for card in newest)
    for card in newest:
        assert card["reason"] == (orders[card["world"]].request or card["reason"])
        assert card["evaluated"] == sum(each.world == card["world"] for each in evaluated)


def test_a_run_that_is_replaced_is_read_afresh(workspace):
    for teacher, words in (("random", "A random"), ("fixed", "only ever")):
        simgen.coevolve(yards(), workspace.root / "run", teacher=teacher, steps=256, force=True)
        archive = run_details(workspace, "run")["archive"]
        assert archive["worlds"] == len(archive["newest"]) == len(simgen.load_pack(workspace.root / "run" / "archive"))
        assert all(words in card["reason"] for card in archive["newest"])


def test_runs_of_every_format_are_listed_with_how_they_stand(workspace):
    for version in "123":
        shutil.copytree(STORED / version / "run", workspace.root / version)
    shutil.copytree(STORED / "3" / "run", workspace.root / "bad")
    (workspace.root / "bad" / "run.json").write_text('{"format": "simgen-run"')
    with lock_folder(workspace.root / "2", "busy"):
        found = {each["name"]: each["status"] for each in run_list(workspace)}
    assert found == {"1": "finished", "2": "training", "3": "finished", "bad": "damaged"}
    assert [run_details(workspace, name)["steps"] for name in "123"] == [
        simgen.load_run(STORED / name / "run").steps for name in "123"
    ]


def test_a_run_that_was_stored_without_an_evaluation_shows_its_own_rounds(workspace):
    run = simgen.load_run(shutil.copytree(STORED / "3" / "run", workspace.root / "old"))
    shown = run_details(workspace, "old")
    assert not shown["is_evaluated"]
    assert shown["evaluation"] is None
    assert shown["curves"]["success"][0] == (run.history[0].steps, run.history[0].success)
    scored = [each for each in run.history if each.episodes and each.steps <= shown["curves"]["success"][-1][0]]
    successes = sum(each.success * each.episodes for each in scored)
    assert shown["curves"]["success"][-1][1] == pytest.approx(successes / sum(each.episodes for each in scored))


def test_stored_rounds_are_pooled_over_the_latest_hundred_episodes_or_more():
    figures = [(1, 10, 1.0), (3, 90, 0.0), (4, 30, 1.0), (5, 200, 0.5)]
    rounds = [TrainingRound(steps, 0, episodes, success, success) for steps, episodes, success in figures]
    assert _pooled(rounds, "success") == [(1, 1), (3, 0.1), (4, 0.25), (5, 0.5)]


def test_a_long_curve_is_thinned_and_keeps_its_last_point():
    thinned = _thinned([(steps, 0.5) for steps in range(10_000)])
    assert 200 < len(thinned) <= 300
    assert thinned[-1] == (9999, 0.5)


def test_a_run_is_watched_in_the_pack_that_it_was_trained_on(workspace, varied):
    def trained_in():
        workspace.contents(fresh=True)
        return run_details(workspace, "run")["trained_in"]

    simgen.train(varied[2:4], workspace.root / "run", steps=64, learner=small_preset())
    simgen.write_pack(varied[:1], workspace.root / "other")
    assert trained_in() is None
    simgen.write_pack(varied[1:4], workspace.root / "larger")
    assert trained_in() == {"pack": "larger", "world": 1}
    simgen.write_pack(varied[2:4], workspace.root / "same")
    assert trained_in() == {"pack": "same", "world": 0}
