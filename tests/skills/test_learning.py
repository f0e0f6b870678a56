"""The coder learns from its failures, against a scripted server."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import simgen
from simgen.coder.config import CoderConfig
from simgen.coder.loop import RepairLoop
from simgen.coder.protocol import CodingTask
from simgen.coder.request import SceneRequest
from simgen.llm.budget import Budget, BudgetTracker
from simgen.skills.library import default_skill_folder
from tests.model_server import Say
from tests.skills.samples import CRATES, install
from tests.statements import states

REQUEST = "a bare yard for a crate and a barrel"
BROKEN = "ground(8, 8)\nplace('crate', at=(4, 4))\nplace('barrel', at=(4, 4))\n"
REPAIRED = "ground(8, 8)\nplace('crate', at=(4, 4))\nplace('barrel', at=(6, 6))\n"
LESSON = """**Name:** side by side
When: a crate or a barrel would share one spot
Advice: Never give two things the same point.

```python
def side_by_side(names, x, y):
    \"\"\"Places things 2 m apart.\"\"\"
    return [place(name, at=(x + 2 * n, y)) for n, name in enumerate(names)]
```
```python
ground(8, 8)
side_by_side(['crate', 'barrel'], 2, 4)
```"""


def fenced(program):
    return f"```python\n{program}```"


def commission(request=REQUEST, tracker=None, **terms):
    terms = {"skills": default_skill_folder(), "sampling": simgen.Sampling(2), "tools": False, **terms}
    return RepairLoop(
        SceneRequest(request), CoderConfig("openai:m", **terms), (tracker or BudgetTracker()).for_request()
    )


def write(server, replies, request=REQUEST, tracker=None, **terms):
    """One request against these replies. Gives the purposes of its calls, but for the expectations."""
    waiting = iter(replies)
    server.script["m"] = [lambda _: next(waiting, 400)]
    states(server, "m", objects=[{"name": "crate"}] if "crate" in request else [])
    job = commission(request, tracker, **terms)
    try:
        job.write(0)
    except simgen.RejectedError:
        assert len(job.attempts) == job.config.rounds
    return [exchange.purpose for exchange in job.tracker.transcript if exchange.purpose != "expectations"]


def learned():
    library = simgen.load_skills()
    return [skill for skill in library if library.source(skill.name) == "learned"]


def files():
    return {path: path.read_bytes() for path in default_skill_folder().rglob("*") if path.is_file()}


@pytest.mark.slow
def test_a_failure_becomes_a_skill_and_a_later_process_calls_it(server):
    assert write(server, [fenced(BROKEN), fenced(REPAIRED), LESSON]) == ["coder", "coder", "skill"]
    assert "overlaps" in json.dumps(server.asked("m")[2])
    (skill,) = learned()
    assert skill.name == "side_by_side"
    assert skill.provenance.how == "generalised"
    assert skill.provenance.by == "openai:m"

    def caller(request):
        """This model calls the function only if it has been told of it."""
        told = "side_by_side(names, x, y)" in json.dumps(request["messages"])
        return fenced("ground(9, 9)\nside_by_side(['barrel', 'crate'], 3, 3)\n" if told else BROKEN)

    server.script["later"] = [caller]
    command = ["generate", "a barrel and a crate", "--out", "later", "--model", "openai:later", "--rounds", "1"]
    environment = {**os.environ, "PYTHONPATH": str(Path(simgen.__file__).parent.parent)}
    subprocess.run([sys.executable, "-m", "simgen", *command, "--episodes", "2"], env=environment, check=True)
    (world,) = simgen.load_pack("later")
    assert [(item.category, item.position[:2]) for item in world.objects] == [("barrel", (3, 3)), ("crate", (5, 3))]
    assert world.origin.skills == (skill.callable,)
    assert skill.code in Path("later/worlds/0000/skills/side_by_side.py").read_text()
    score = simgen.load_skills().scores()["side_by_side"]
    assert str(score.shown) == "1 of 1"
    assert str(score.called) == "1 of 1"


@pytest.mark.parametrize(
    "answer",
    [
        "I am sorry.",
        pytest.param(Say(LESSON, truncated=True), marks=pytest.mark.slow),
        LESSON.replace("2 * n", "0"),
        pytest.param(
            LESSON.replace("side_by_side(['crate', 'barrel'], 2, 4)", "place('crate')\nplace('barrel')"),
            marks=pytest.mark.slow,
        ),
        pytest.param(LESSON.replace("['crate', 'barrel']", "['bench']"), marks=pytest.mark.slow),
        pytest.param(400, marks=pytest.mark.slow),
    ],
    ids=["prose", "truncated", "fails", "never calls", "ignores the request", "error"],
)
def test_where_the_model_gives_no_usable_skill_the_repair_itself_is_kept(server, answer):
    write(server, [fenced(BROKEN), fenced(REPAIRED), answer])
    (skill,) = learned()
    assert skill.provenance.how == "repair"
    assert skill.request == ""
    assert skill.example == REPAIRED
    assert skill.code == ""
    assert "Wrong: `place('barrel', at=(4, 4))`\n- Right: `place('barrel', at=(6, 6))`" in skill.advice


def test_a_spent_budget_fails_no_finished_world(server):
    replies = [Say(fenced(program), usage=(20_000, 100)) for program in (BROKEN, REPAIRED)]
    assert write(server, replies, tracker=BudgetTracker(Budget(request_tokens=40_200))) == ["coder", "coder"]
    assert [skill.example for skill in learned()] == [REPAIRED]


def test_a_repair_that_was_only_lucky_is_not_kept(server):
    lucky = REPAIRED.replace("(6, 6)", "(6, 6) if random.random() > 0.5 else (4, 4)")
    assert write(server, [fenced(BROKEN), fenced(lucky), "No."]) == ["coder", "coder", "skill"]
    assert learned() == []


def test_a_covered_failure_is_shown_its_skill_and_costs_no_call(server):
    write(server, [fenced(BROKEN), fenced(REPAIRED), "No."])
    assert write(server, [fenced(BROKEN), fenced(REPAIRED)]) == ["coder", "coder"]
    assert len(learned()) == 1

    broken, repaired = (text.replace("crate", "bench").replace("barrel", "statue") for text in (BROKEN, REPAIRED))
    assert write(server, [fenced(broken), fenced(repaired)], "a bench and a statue") == ["coder", "coder"]
    first, second = (json.dumps(messages) for messages in server.asked("m")[-2:])
    assert "barrel', at=(6, 6)" not in first
    assert "barrel', at=(6, 6)" in second
    assert [skill.example for skill in learned()] == [REPAIRED, repaired]


@pytest.mark.slow
def test_a_failure_that_recurs_without_a_repair_is_put_to_the_model_once(server):
    asked = [write(server, [fenced(BROKEN), "No."], rounds=1) for _ in range(4)]
    assert asked == [["coder"], ["coder"], ["coder", "skill"], ["coder"]]
    assert learned() == []
    for _ in range(3):
        write(server, [fenced(BROKEN), LESSON], rounds=1, skills=Path("other"))
    assert simgen.load_skills("other").get("side_by_side").provenance.how == "generalised"


def test_it_learns_when_it_carries_on_from_failed_attempts(server):
    server.script["m"] = [fenced(REPAIRED), LESSON]
    job = commission()
    job.write(0, failed=[job.try_program(simgen.Family(BROKEN), 0)])
    assert [skill.name for skill in learned()] == ["side_by_side"]


def test_a_frozen_library_is_used_and_not_written_and_none_is_none(server):
    install(CRATES)
    before, calling = files(), "ground(8, 8)\ncrates(2)\n"
    assert write(server, [fenced(BROKEN), fenced(calling)], "a yard with two crates", learn=False) == ["coder", "coder"]
    assert "crates(n)" in json.dumps(server.asked("m")[0])
    assert write(server, [fenced(calling)] * 3, CRATES.request, skills=None) == ["coder"] * 3
    assert "crates(n)" not in json.dumps(server.asked("m")[2:])
    assert files() == before


def test_an_edit_keeps_the_skills_of_its_world_whatever_the_library_now_has(server):
    base = simgen.Family(CRATES.example, skills=(CRATES.callable,)).build(sampling=simgen.Sampling(2))
    install(replace(CRATES, code="def crates(n):\n    place('barrel')", version=2))
    job = RepairLoop(
        SceneRequest("add a bench", edited_world=base), CoderConfig("openai:m", skills=default_skill_folder())
    )
    trial = job.try_program(simgen.Family(CRATES.example + "place('bench')\n"), 0).best
    assert trial.world.object_counts == {"bench": 1, "crate": 2}


def test_a_folder_that_cannot_be_written_does_not_stop_the_job(server, caplog):
    Path("file").touch()
    assert write(server, [fenced(BROKEN), fenced(REPAIRED)], skills=Path("file/skills")) == ["coder", "coder"]
    assert "Nothing is learned. Cannot write to the skill folder" in caplog.text


def test_a_cached_run_replays_exactly_although_the_first_one_learned(server):
    # The first program fails only because the function has not been learned yet.
    early = "ground(8, 8)\nside_by_side(['crate', 'barrel'], 2, 4)\n"
    first = write(server, [fenced(early), fenced(REPAIRED), LESSON], tracker=BudgetTracker(cache="cache"))
    assert [skill.name for skill in learned()] == ["side_by_side"]
    before, calls = files(), len(server.requests)
    assert write(server, [], tracker=BudgetTracker(cache="cache")) == first == ["coder", "coder", "skill"]
    assert files() == before
    assert len(server.requests) == calls


def test_a_skill_that_hurts_is_retired_and_is_then_no_longer_shown(server, caplog):
    install(CRATES)
    for _ in range(40):
        job = commission("a depot of crates", rounds=1)
        task = job.skill_memory.recall(CodingTask())
        program = "crates(\n" if task.hints else "ground(4, 4)\n"
        job.skill_memory.score(task, job.try_program(simgen.Family(program), 0))
        if (score := simgen.load_skills().scores()["crates"]).retired:
            break
    assert score.shown.valid == 0
    assert score.withheld.valid == score.withheld.rounds
    assert "The skill crates is retired" in caplog.text
    assert simgen.load_skills().search(CRATES.request) == []
    assert simgen.Family(CRATES.example).attempt(sampling=simgen.Sampling(2)).report.ok
