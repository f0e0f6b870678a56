from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import simgen
from simgen.curriculum.teachers import TEACHERS
from simgen.generation.family import Family
from simgen.learn.failures import KINDS
from simgen.learn.ppo import PpoLearner
from tests.curriculum.yards import YARD, entered, episodes, pages, yards


@pytest.mark.parametrize(
    "teacher", [name if name == "frontier" else pytest.param(name, marks=pytest.mark.slow) for name in TEACHERS]
)
def test_every_teacher_keeps_to_the_budgets_and_only_checked_worlds_are_played(teacher):
    run = simgen.coevolve(yards(), "run", teacher=teacher)
    archive = simgen.load_pack("run/archive")
    assert 768 <= run.steps < 768 + 64
    assert sum(len(page.get("orders", ())) for page in pages("run")) == len(archive) == 5
    assert simgen.check(archive).ok
    assert {0, 1} <= {each["world"] for each in episodes("run")} <= set(range(5))
    assert all((each.get("failure") in KINDS) != each["success"] for each in episodes("run"))
    assert simgen.evaluate("run", archive).episodes == 15


def test_steps_spent_on_scoring_come_out_of_the_same_budget():
    run = simgen.coevolve(yards(), "run", teacher="sfl")
    scored = episodes("run", "scored")
    assert sorted(Counter((each["world"], each.get("episode")) for each in scored).values()) == [2, 2, 2]
    assert run.steps == 64 * len(run.history) + sum(each["length"] for each in scored)
    assert len(run.history) < 12


def test_an_episode_longer_than_a_rollout_is_scored_over_all_its_steps(monkeypatch):
    rounds, train_round = [], PpoLearner.train_round
    monkeypatch.setattr(PpoLearner, "train_round", lambda *given: rounds.append(train_round(*given)) or rounds[-1])
    far = [{"request": "a 20 by 20 m yard with a crate", "path": [10, 15]}]
    simgen.coevolve(yards(levels=far), "run", teacher="plr", steps=192)
    assert [len(page.get("results", {}).get("played", ())) for page in pages("run")] == [0, 0, 0, 8]
    advantages = np.concatenate(rounds)[:20]
    found = sorted(episodes("run"), key=lambda each: each["serial"])
    assert [each["value_loss"] for each in found] == pytest.approx(np.abs(advantages).mean(0), rel=1e-4)
    assert [each["positive_value_loss"] for each in found] == pytest.approx(advantages.clip(0).mean(0), rel=1e-4)


@pytest.mark.slow
def test_a_seeded_run_is_the_same_with_worlds_built_beside_it_or_taken_from_a_pool(monkeypatch):
    simgen.coevolve(yards(), "alone", seed=3)
    simgen.coevolve(yards(), "beside", seed=3, workers=2, pool="pool")
    monkeypatch.setattr(Family, "attempt", None)
    simgen.coevolve(yards(), "pooled", seed=3, pool="pool")
    assert any("parent" in order for order in entered("alone"))
    for other in ("beside", "pooled"):
        assert pages(other) == pages("alone")
        assert Path(other, "policy.safetensors").read_bytes() == Path("alone/policy.safetensors").read_bytes()


def test_a_pooled_world_is_not_used_once_the_users_assets_have_changed():
    simgen.coevolve(yards(), "before", steps=1, pool="pool")
    Path("assets/catalogue").mkdir(parents=True)
    design = "{depth: 0.3, width: 0.3, height: 0.3, mass: 1, parts: [{size: [d, w, h], at: [0, 0, 0]}]}"
    Path("assets/catalogue/mine.yaml").write_text(f"crate: {design}")
    simgen.coevolve(yards(), "after", steps=1, pool="pool")
    assert {item.asset.size for item in simgen.load_pack("after/archive")[0].objects} == {(0.3, 0.3, 0.3)}


def test_an_offline_child_is_its_parents_program_with_an_edit():
    simgen.coevolve(yards(), "run")
    archive = simgen.load_pack("run/archive")
    children = {at: order for at, order in enumerate(entered("run")) if "parent" in order}
    assert children
    for at, order in children.items():
        assert order["parent"] < at
        assert archive[at].origin.program == YARD + order["edits"][0] + "\n"


CHILD = YARD + 'place("pillar", count=2)\n'


def test_the_learners_failures_are_in_the_request_and_the_models_child_enters_training(server):
    server.script["coder"] = [YARD + "box('a', (1, 1, 1), (4, 4, 2))", CHILD]
    simgen.coevolve(yards(worlds=3, edits=0), "run", steps=1920, model="openai:coder")
    ordered = next(at for at, page in enumerate(pages("run")) if at and page.get("orders"))
    parent = entered("run")[2]["parent"]
    before = [each for page in pages("run")[1:ordered] for each in page["results"].get("played", ())]
    running = min(serial for serial, _ in pages("run")[ordered - 1]["results"]["running"])
    settled = [each for each in before if each["world"] == parent and each["serial"] < running]
    latest = sorted(settled, key=lambda each: each["serial"])[-60:]
    failures = Counter(each.get("failure") for each in latest)
    first, second = server.asked("coder")
    assert YARD.strip() in first[1]["content"]
    assert f"in {failures.pop(None, 0)} of its last" in first[1]["content"]
    assert failures
    assert all(f"{count} {kind}" in first[1]["content"] for kind, count in failures.items())
    assert "float" in second[-1]["content"]
    child = simgen.load_pack("run/archive")[2]
    assert child.origin.program.strip() == CHILD.strip()
    assert child.object_counts["pillar"] == 2
    assert any(each["world"] == 2 for each in episodes("run"))


@pytest.mark.slow
@pytest.mark.parametrize("reply", ["nonsense(", 500])
def test_a_child_that_never_passes_is_left_out_and_training_goes_on(server, reply):
    server.script["coder"] = [reply]
    run = simgen.coevolve(yards(worlds=3), "run", model="openai:coder")
    assert run.steps == 768
    assert len(simgen.load_pack("run/archive")) == 2
    assert sum("rejected" in each for page in pages("run") for each in page.get("arrivals", ())) == 1


@pytest.mark.slow
def test_a_promotion_asks_the_coder(server, small_curriculum):
    floating = "ground(9, 9)\nbox('a', (1, 1, 1), (4, 4, 2))"
    server.script["coder"] = ["ground(6, 6)\nplace('crate')", floating, "place('chair', room=[room('a'), room('b')])"]
    run = simgen.coevolve(small_curriculum(), "run", teacher="ladder", steps=80_000, model="openai:coder")
    first_lines = [messages[1]["content"].splitlines()[0] for messages in server.asked("coder")]
    # The call that learns a skill from the repair has no request in it.
    requests = [line for line in first_lines if line.startswith("Request: ")]
    assert list(dict.fromkeys(requests)) == ["Request: a 6 by 6 m yard with a crate", "Request: two rooms with a chair"]
    assert "float" in server.asked("coder")[2][-1]["content"]
    assert list(run.promotions) == [1]
    for record, page in zip(run.history, pages("run")[1:], strict=True):
        assert record.level == 1 or all(each["world"] < 3 for each in page["results"].get("played", ()))
    assert {each["world"] for each in episodes("run")} == set(range(6))
    harder = list(simgen.load_pack("run/archive"))[3:]
    assert all(len(world.rooms) == 2 and all(2 <= e.length <= 5 for e in world.episodes) for world in harder)


def test_a_level_that_cannot_be_built_stops_the_run_and_keeps_the_policy(server, small_curriculum):
    server.script["coder"] = ["ground(6, 6)\nplace('crate')", "nonsense("]
    with pytest.raises(simgen.RejectedError):
        simgen.coevolve(small_curriculum(), "run", teacher="ladder", steps=80_000, model="openai:coder")
    assert simgen.load_run("run").steps > 0
