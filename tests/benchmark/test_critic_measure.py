"""The measure of a critic, on scripted critics whose true scores are known."""

import base64
import json
import random
from functools import cache
from pathlib import Path

import pytest
from scipy.stats import binomtest

import simgen
from simgen.apps.cli import main
from simgen.benchmark.critic import JudgedPair, measure_critic, score_pairs
from simgen.benchmark.critic_pairs import CORRUPTIONS, make_pair
from simgen.coder.critic.questions import CriticQuestions, inventory, load_rubric
from simgen.coder.critic.verdicts import Opinion
from simgen.render.pictures import tour_views

pytestmark = pytest.mark.slow

KINDS = len(CORRUPTIONS)
FIGURES = ("ranked_right", "ranked_wrong", "good_passed", "spoiled_failed", "unreadable")
pair, _six_views = cache(make_pair), cache(tour_views)


@pytest.fixture(autouse=True)
def each_world_is_built_and_rendered_once_and_small(monkeypatch):
    monkeypatch.setattr("simgen.benchmark.critic.make_pair", pair)
    monkeypatch.setattr("simgen.coder.critic.questions.tour_views", _six_views)
    monkeypatch.setattr("simgen.coder.critic.questions._SIZE", (64, 48))


def counts(figures):
    return [figures[name]["count"] for name in FIGURES]


@pytest.mark.long
def test_a_perfect_critic_gets_full_marks(server):
    pairs = [pair(0, number) for number in range(KINDS)]
    good = {
        CriticQuestions(each.scene_request, load_rubric(), each.good).with_separate_views().pictures for each in pairs
    }

    def judge(request):
        urls = [part["image_url"]["url"] for part in request["messages"][0]["content"][:-1]]
        return "pass" if tuple(base64.b64decode(url.partition(",")[2]) for url in urls) in good else "fail"

    server.script["m"] = [judge]
    scores = measure_critic("openai:m", KINDS).as_dict()["scores"]
    assert counts(scores["all"]) == [KINDS, 0, KINDS, KINDS, 0]
    assert scores["all"]["chance"] == 0.5
    assert scores["all"]["p"] == 2 / 2**KINDS
    assert [scores[kind]["pairs"] for kind in CORRUPTIONS] == [1] * KINDS


@pytest.mark.parametrize(
    ("reply", "expected"), [("pass", [0, 0, 2, 0, 0]), ("fail", [0, 0, 0, 2, 0]), ("Lovely.", [0, 0, 0, 0, 4])]
)
def test_a_critic_with_one_answer_ranks_nothing(server, reply, expected):
    server.script["m"] = [reply]
    assert counts(measure_critic("openai:m", 2).as_dict()["scores"]["all"]) == expected


def test_a_coin_is_at_chance(server):
    server.script["m"] = ["pass", "pass", "pass", "fail", "fail", "pass", "fail", "fail"]
    every_toss = measure_critic("openai:m", 4).as_dict()["scores"]["all"]
    assert counts(every_toss) == [1, 1, 2, 2, 0]
    assert every_toss["chance"] == 0.25
    assert every_toss["p"] == 1
    rng = random.Random(0)
    tosses = [JudgedPair("k", False, "s", *(Opinion(rng.choice(("pass", "fail"))) for _ in "gs")) for _ in range(400)]
    figures = score_pairs(tosses)["all"]
    right, wrong, *_ = counts(figures)
    low, high = figures["ranked_right"]["interval"]
    assert (low, high) == pytest.approx(binomtest(right, 400).proportion_ci(method="wilson"), abs=1e-4)
    assert low < figures["chance"] < high
    assert figures["p"] == pytest.approx(binomtest(right, right + wrong).pvalue)


@pytest.mark.parametrize(
    ("good", "spoiled", "order"),
    [
        (Opinion("pass", {"a": 9}), Opinion("pass", {"a": 6}), 1),
        (Opinion("fail", {"a": 9}), Opinion("needs_improvement", {"a": 6}), -1),
        (Opinion("fail", {"a": 3}), Opinion("fail"), 0),
        (Opinion("pass"), Opinion("unreadable"), 0),
    ],
)
def test_scores_break_a_tie_and_an_unreadable_verdict_earns_nothing(good, spoiled, order):
    assert JudgedPair("k", False, "s", good, spoiled).order == order


@pytest.mark.parametrize("number", range(KINDS), ids=CORRUPTIONS)
def test_a_fault_is_in_the_list_or_only_in_the_pictures_as_its_kind_says(number):
    made = pair(0, number)
    assert (made.good.report.ok, made.good.report.findings) == (True, ())
    assert made.good.hash != made.spoiled.hash
    assert (inventory(made.good) == inventory(made.spoiled)) == CORRUPTIONS[made.kind].only_in_pictures


@pytest.mark.parametrize(("kind", "check"), [("floating", "support"), ("heaped", "overlap")])
def test_the_physical_faults_are_real(kind, check):
    assert simgen.check(pair(0, list(CORRUPTIONS).index(kind)).spoiled).checks[check] == "failed"


def test_pairs_follow_the_seed():
    assert make_pair(0, 1).spoiled.hash == pair(0, 1).spoiled.hash != make_pair(1, 1).spoiled.hash


@pytest.mark.long
def test_every_pair_of_a_long_run_can_be_made_and_is_new():
    assert len({make_pair(0, number).good.hash for number in range(20 * KINDS)}) == 20 * KINDS


@pytest.fixture
def run(capsys):
    return lambda line: (main.run(["benchmark", "critic", *line.split()]), *capsys.readouterr())


def test_a_run_that_stops_keeps_its_pairs_and_resumes(server, run):
    server.script["m"] = ["pass", "fail", 400]
    assert run("openai:m --pairs 2 --out run")[0] == 1
    assert {path.name for path in Path("run").glob("[!.]*")} == {
        "result.json",
        "000-missing-good.jpg",
        "000-missing-spoiled.jpg",
    }
    for line, remedy in [
        ("openai:m --out run", "--resume"),
        ("openai:other --out run --resume", "model was 'openai:m'"),
        ("openai:m --out run --resume --seed 1", "seed was 0"),
        ("openai:m --resume", "--out"),
        ("offline", "vision model"),
    ]:
        code, _, said = run(line)
        assert code == 2
        assert remedy in said
    assert run("openai:m --out run --force")[0] == 1
    assert Path("run/000-missing-good.jpg").exists()
    server.requests.clear()
    server.script["m"] = ["fail", "pass"]
    code, printed, _ = run("openai:m --pairs 2 --out run --resume --json")
    result = json.loads(printed)
    assert code == 0
    assert len(server.requests) == 2
    assert counts(result["scores"]["all"]) == [1, 1, 1, 1, 0]
    assert result == json.loads(Path("run/result.json").read_text())
    assert "ranked 1 of 2 right and 1 wrong" in run("openai:m --pairs 2 --out run --resume")[1]
    assert len(server.requests) == 2
