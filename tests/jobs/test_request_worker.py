"""Many worlds from a few of a model's programs."""

import contextlib
import re
from collections import Counter

import pytest

import simgen
from simgen.coder.config import CoderConfig
from simgen.core.errors import BudgetError
from simgen.core.files import journal
from simgen.jobs.request_worker import programs_for
from tests.jobs.scripted import OVERLAPPING, QUICK, YARD, fenced, hashes
from tests.model_server import Say
from tests.statements import states

KNOBS = (
    "ground(param('width', 8, low=6, high=14), 8)\n"
    "place('barrel', count=param('kegs', 2, low=1, high=5))\n"
    "place('crate', count=param('crates', 3, low=0, high=6))\n"
)
MOODY = YARD + "if random.random() < 0.6:\n    box('lid', size=(1, 1, 0.1), at=(1, 1, 2))\n"


def generate(server, script, request="a table", out="out", **options):
    server.script["coder"] = [fenced(each) if isinstance(each, str) else each for each in script]
    return simgen.generate(request, out, **QUICK | options)


def test_a_thousand_worlds_take_five_programs():
    counts = (1, 10, 11, 40, 41, 1000)
    assert [programs_for(count, CoderConfig("openai:m"), None) for count in counts] == [1, 1, 2, 2, 3, 5]


def test_a_few_programs_share_the_worlds_and_the_later_is_asked_to_differ(server):
    other = "ground(9, 6)\nplace('table')\n"
    pack = generate(server, [YARD, other], count=12)
    assert Counter(world.origin.program for world in pack) == {YARD: 6, other: 6}
    assert len(set(hashes(pack))) == len({world.origin.seed for world in pack}) == 12
    _, second = server.asked("coder")
    assert YARD in second[-1]["content"]
    assert "differs" in second[-1]["content"]
    assert pack.job.outcomes[0].programs == 2
    assert pack.job.outcomes[0].rounds == 2


def test_parameters_vary_as_far_as_the_request_leaves_them_free(server):
    pack = generate(server, [KNOBS], "a yard with two barrels and crates", count=8)
    assert len(server.requests) == 1
    assert {world.object_counts["barrel"] for world in pack} == {2}
    crates = {world.object_counts.get("crate", 0) for world in pack}
    assert len(crates) > 1
    assert min(crates) > 0
    assert len({world.bounds for world in pack}) > 2
    origin = pack[7].origin
    assert simgen.Family(origin.program).build(origin.seed, origin.parameters).hash == pack[7].hash


def test_seeds_that_fail_go_back_as_findings_and_the_repair_takes_over(server):
    pack = generate(server, [MOODY, YARD], count=10)
    _, repair = server.asked("coder")
    assert MOODY in repair[-2]["content"]
    assert "With seed" in repair[-1]["content"]
    assert "lid_1 floats" in repair[-1]["content"]
    assert len(pack) == 10
    assert pack[0].origin.program == MOODY
    assert pack[9].origin.program == YARD
    assert not any("lid" in world.object_counts for world in pack)


def test_a_finding_gives_the_values_that_the_seed_failed_with(server):
    brittle = YARD + "box('lid', size=(1, 1, 0.1), at=(1, 1, param('lift', 0.0, low=0, high=3)))\n"
    generate(server, [brittle, YARD], count=4)
    assert re.search(r"With seed \d+ and lift=[\d.]+: lid_1 floats", server.asked("coder")[1][-1]["content"])


def test_a_program_whose_repair_fails_goes_on_with_its_good_seeds(server, caplog):
    pack = generate(server, [MOODY, OVERLAPPING], count=10, rounds=2)
    assert len(pack) == 10
    assert {world.origin.program for world in pack} == {MOODY}
    assert len(server.requests) == 2
    assert "Going on without a repair" in caplog.text


def test_a_budget_that_pays_for_one_program_still_gives_every_world(server, caplog):
    pack = generate(server, [YARD], count=3, programs=3, budget=simgen.Budget(rounds=1))
    assert len(pack) == 3
    assert len(server.requests) == 1
    assert "Raise `Budget.rounds=`" in caplog.text


@pytest.mark.slow
def test_worlds_that_the_critic_passed_outlive_the_budget_and_resuming_pays_only_for_the_rest(server):
    server.script["critic"] = [Say("pass", usage=(4000, 10))]
    states(server)
    options = {"critic": "openai:critic", "count": 3}
    with pytest.raises(BudgetError, match=r"tokens=`\.\nout is incomplete: it has 2 of 3 worlds.*resume=True"):
        generate(server, [Say(fenced(YARD), usage=(1000, 50))], budget=simgen.Budget(tokens=10_000), **options)
    kept = simgen.load_pack("out")
    before = hashes(kept)
    assert kept.missing == 1
    assert kept.job.tokens == 9170
    with pytest.raises(simgen.InputError, match=r"unfinished job.*resume=True"):
        generate(server, [YARD], **options)
    pack = generate(server, [YARD], resume=True, **options)
    assert hashes(pack)[:2] == before
    assert len(pack) == 3
    assert pack.missing == 0
    assert [(each.purpose, each.calls) for each in pack.job.spending] == [
        ("coder", 1),
        ("critic", 3),
        ("expectations", 1),
    ]
    assert len(server.requests) == 4


def test_an_interrupted_job_resumes_to_the_same_pack(server):
    def interrupt(task, done, total, note):
        if (task, done) == ("Building worlds", 2):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        generate(server, [KNOBS], "a yard", count=5, progress=interrupt)
    assert len(simgen.load_pack("out")) == 2
    resumed = generate(server, [KNOBS], "a yard", count=5, resume=True)
    assert len(server.requests) == 1
    assert hashes(resumed) == hashes(generate(server, [KNOBS], "a yard", "whole", count=5))


@pytest.mark.slow
def test_a_crash_at_any_write_to_the_journal_resumes_to_the_same_pack_and_pays_for_no_call_twice(server, monkeypatch):
    def reply(sent):
        return fenced(YARD if len(sent["messages"]) > 2 else KNOBS if "differs" in str(sent["messages"][1]) else MOODY)

    server.script["critic"] = ["pass"]
    options = {"request": "a yard", "count": 4, "programs": 2, "critic": "openai:critic"}
    whole, calls = hashes(generate(server, [reply], out="whole", **options)), len(server.requests)
    append, seen = journal.append_lines, set()

    def crash_once_at_each(path, values):
        values = list(values)
        if values[-1]["event"] in ("drafted", "adopted", "made") and str(values) not in seen:
            seen.add(str(values))
            raise OSError("No space left on device")
        append(path, values)

    monkeypatch.setattr(journal, "append_lines", crash_once_at_each)
    for _ in range(20):
        with contextlib.suppress(OSError):
            generate(server, [reply], resume=True, **options)
            break
    assert len(seen) >= 6
    assert hashes(simgen.load_pack("out")) == whole
    assert len(server.requests) == 2 * calls


@pytest.mark.slow
def test_workers_change_no_world(server):
    packs = [generate(server, [MOODY, KNOBS], "a yard", f"out{n}", count=11, workers=n) for n in (1, 2)]
    assert hashes(packs[0]) == hashes(packs[1])
