import csv
import shutil
from pathlib import Path

import pytest

import simgen
from simgen.curriculum import journal
from simgen.learn.runs import sole_writer
from simgen.studio.watching import _curve, run_details, run_list
from tests.curriculum.yards import yards

STORED = Path(__file__).parent.parent / "stored"


def test_curves_and_reasons_are_those_of_the_runs_files(workspace):
    run = simgen.coevolve(yards(), workspace.root / "run")
    shown = run_details(workspace, "run")
    with (run.path / "progress.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["success"]]
    pages = list(journal.read(run.path, len(run.history)))
    rewards = [each.reward for page in pages for each in page.results.played]
    assert len(rewards) < 100
    assert [steps for steps, _ in shown["curves"]["reward"]] == [float(row["steps"]) for row in rows]
    assert shown["curves"]["reward"][-1][1] == pytest.approx(sum(rewards) / len(rewards), abs=1e-4)
    assert shown["curves"]["settled_success"][0] == (64, pytest.approx(run.history[0].success))
    orders = [arrival.order for page in pages for arrival in page.arrivals if arrival.order]
    newest = shown["archive"]["newest"]
    assert [card["world"] for card in newest] == list(range(len(orders)))[::-1][:8]
    assert any(card["parent"] is not None for card in newest)
    for card in newest:
        assert card["reason"] == (orders[card["world"]].request or card["reason"])
        assert card["played"] == sum(each.world == card["world"] for page in pages for each in page.results.played)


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
    with sole_writer(workspace.root / "2"):
        found = {each["name"]: each["status"] for each in run_list(workspace)}
    assert found == {"1": "finished", "2": "training", "3": "finished", "bad": "damaged"}
    assert [run_details(workspace, name)["steps"] for name in "123"] == [
        simgen.load_run(STORED / name / "run").steps for name in "123"
    ]


def test_a_curve_is_the_mean_of_the_latest_hundred_episodes_or_more():
    rounds = [(1, 1.0, 10), (2, None, 0), (3, 0.0, 90), (4, 1.0, 30), (5, 0.5, 200)]
    assert _curve(rounds) == [(1, 1), (3, 0.1), (4, 0.25), (5, 0.5)]
    assert _curve([]) == []
    long = _curve([(steps, 0.5, 1) for steps in range(10_000)])
    assert (200 < len(long) <= 300, long[-1]) == (True, (9999, 0.5))
