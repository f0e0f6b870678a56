import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import stats

import simgen
from simgen.core.statistics import clustered_interval
from simgen.packs.pack import Pack
from tests.scenes import world

GAP = "ground(12, 6)\nwall((6, 0), (6, 2.6))\nwall((6, 3.4), (6, 6))\nepisode((2, 3, 0), (10, 3))\n"
WIDE = simgen.Robot(simgen.Body(0.5))


def test_independent_episodes_get_wilsons_interval():
    expected = stats.binomtest(4000, 5000).proportion_ci(method="wilson")
    assert clustered_interval(np.arange(5000) < 4000, np.zeros(5000), 0.95) == pytest.approx(expected, abs=1e-5)
    expected = stats.binomtest(5000, 5000).proportion_ci(method="wilson")
    assert clustered_interval(np.ones(5000), np.arange(5000), 0.95) == pytest.approx(expected, abs=1e-5)


def test_copies_of_an_episode_add_no_certainty():
    outcomes, worlds = np.arange(40) < 30, np.arange(40)
    copied = clustered_interval(outcomes.repeat(20), worlds.repeat(20), 0.95)
    assert copied == pytest.approx(clustered_interval(outcomes, worlds, 0.95))


def test_the_interval_covers_the_truth_when_worlds_differ_and_a_plain_one_does_not():
    rng, worlds = np.random.default_rng(0), np.arange(30).repeat(20)
    samples = rng.random((600, 600)) < rng.beta(2, 0.5, (600, 30))[:, worlds]

    def coverage(clusters):
        return np.mean([low < 0.8 < high for low, high in (clustered_interval(s, clusters, 0.95) for s in samples)])

    assert 0.92 < coverage(worlds) < 0.98
    assert coverage(worlds * 0) < 0.65


def test_the_csv_by_hand():
    built = world("ground(12, 4)\nepisode((1, 2, 0), (5, 2))\nepisode((1, 2, 180), (5, 2))")
    scores = simgen.evaluate(lambda observation: 0, [built], success_distance=1.1, max_steps=20, csv="out/each.csv")
    arrives, leaves = csv.DictReader(Path("out/each.csv").read_text().splitlines())
    keys = ("episode", "success", "steps", "collisions", "shortest", "walked", "distance")
    assert [float(arrives[key]) for key in keys] == [0, 1, 12, 0, 4, 3, 1]
    # Three whole steps back, and the fourth meets the edge 0.82 m from the start.
    assert [float(leaves[key]) for key in keys] == pytest.approx([1, 0, 20, 17, 4, 0.82, 4.82], abs=0.01)
    assert scores.as_dict()["success_low"] == scores.interval()[0] < 0.5 < scores.interval("success", 0.5)[1]
    for options, words in [({"csv": "out/each.csv"}, "`force=True`"), ({"gif": "a.png"}, "ends in .gif")]:
        with pytest.raises(simgen.InputError, match=words):
            simgen.evaluate("random", [built], **options)


def test_the_gif_shows_each_step_of_the_first_episodes_and_changes_no_score(divided):
    scores = simgen.evaluate("random", [divided] * 3, max_steps=4, gif="a.gif", gif_episodes=2)
    assert scores.as_dict() == simgen.evaluate("random", [divided] * 3, max_steps=4).as_dict()
    with Image.open("a.gif") as film:
        assert film.n_frames == 10
        assert film.width == 768
        assert len(film.convert("RGB").crop((0, 0, 384, 384)).getcolors()) > 2


def test_episodes_that_a_robot_cannot_play_are_counted_and_left_out():
    worlds = [world(GAP), world(GAP + "episode((1, 1, 0), (4, 5))")]
    scores = simgen.evaluate("oracle", worlds, robot=WIDE)
    assert [(each.world, each.episode) for each in scores.results] == [(1, 1)]
    assert scores.left_out == 2
    with pytest.raises(simgen.InputError, match="no episode of PointNav"):
        simgen.evaluate("oracle", worlds[:1], robot=WIDE)


def test_each_world_is_read_once_however_small_the_cache(pack, monkeypatch):
    read, original = [], Pack.__getitem__
    monkeypatch.setattr(Pack, "__getitem__", lambda self, index: read.append(index) or original(self, index))
    monkeypatch.setattr("simgen.learn.evaluation._MAX_ENVS", 4)
    assert simgen.evaluate("greedy", pack, cache_mb=0.001, max_steps=30).episodes == 48
    assert read == list(range(6))


def test_flatten_reaches_a_function_and_leaves_built_in_policies_alone(divided):
    shapes = set()
    simgen.evaluate(lambda flat: shapes.add(flat.shape) or 0, [divided], flatten=True, sensors="lidar", max_steps=2)
    assert shapes == {(67,)}
    assert simgen.evaluate("oracle", [divided], flatten=True).success == 1
