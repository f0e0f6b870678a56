"""The runner, against a scripted model whose table is worked out by hand."""

import json
import re
import signal
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest
import yaml
from PIL import Image

from simgen.apps.cli.main import run
from tests.model_server import NO_TOOLS, OVERFLOW, STALL, Fail, Say, call
from tests.statements import exactly, states

pytestmark = pytest.mark.slow

YARD = "ground(6, 6)\n"
RIGHT = YARD + 'place("barrel", at=(3, 3))\n'
MISPLACED = YARD + 'place("barrel", at=(1, 1))\n'
CRASHES = YARD + "oops_{}\n"
OVERLAPS = RIGHT + 'place("crate", at=(3, 3))\n'

# What the model writes for each plot: its draws of the first prompt, and then what it writes when it has findings.
PLOTS = {
    "alpha": ([RIGHT], RIGHT),
    "bravo": ([CRASHES.format(1), CRASHES.format(2), CRASHES.format(3)], RIGHT),
    "charlie": ([OVERLAPS, OVERLAPS + "\n# again\n", RIGHT], OVERLAPS),
    "delta": ([MISPLACED, RIGHT], RIGHT),
    "echo": ([CRASHES.format(4), MISPLACED, RIGHT], RIGHT),
}
FAITHFUL = {
    "one-shot": {"alpha"},
    "blind": {"alpha", "charlie"},
    "verification": {"alpha", "bravo", "echo"},
}
VALID = {"one-shot": 2, "blind": 4, "verification": 4}
CALLS = {"one-shot": 5, "blind": 1 + 3 + 3 + 1 + 2, "verification": 1 + 2 + 3 + 1 + 2}
ALL_CALLS = CALLS["blind"] + CALLS["verification"] - CALLS["one-shot"]
PLAIN = ("--arms", "one-shot,blind,verification", "--no-tools")


def write_split(name, plots, request="a yard with a barrel, plot {}", **more):
    Path("agents/benchmark").mkdir(parents=True, exist_ok=True)
    case = {"level": "easy", "facts": ["barrel middle 1"], "reference": RIGHT, **more}
    cases = {plot: {**case, "request": request.format(plot)} for plot in plots}
    Path(f"agents/benchmark/{name}.yaml").write_text(yaml.safe_dump(cases))


def plot_of(request):
    return re.findall(r"plot (\w+)", json.dumps(request["messages"]))[-1]


def has_findings(request):
    return "was rejected" in json.dumps(request["messages"])


def fenced(program, **more):
    return Say(f"```python\n{program}```", usage=(100, 10), **more)


@pytest.fixture
def model(server, tmp_path, monkeypatch):
    """Like a real server, it gives the same draw for the same seed."""
    monkeypatch.chdir(tmp_path)
    write_split("test", PLOTS)
    seeds = {plot: [] for plot in PLOTS}

    def answer(request):
        draws, repair = PLOTS[plot := plot_of(request)]
        if has_findings(request):
            return fenced(f"{repair}# draw {request['seed']}\n")
        if request["seed"] not in seeds[plot]:
            seeds[plot].append(request["seed"])
        return fenced(draws[seeds[plot].index(request["seed"])])

    server.script["m"] = [answer]
    states(server, "m", objects=[{"name": "barrel"}])
    return answer


def command(*options):
    return ["benchmark", "coder", "--model", "openai:m", "--out", "out", "--kinds", "text", *options]


@pytest.fixture
def bench(capsys):
    def benchmark(*options, code=0):
        assert run(command("--json", *options)) == code, capsys.readouterr()
        return json.loads(capsys.readouterr().out)

    return benchmark


def outcomes():
    return [json.loads(line) for line in Path("out/results.jsonl").read_text().splitlines()]


def assert_the_true_table(summary):
    for arm, plots in FAITHFUL.items():
        row = summary["arms"][arm]
        assert {each["case"] for each in outcomes() if each["arm"] == arm and each["faithful"]} == plots
        assert row["n"] == 5
        assert row["valid"]["hits"] == VALID[arm]
        assert row["faithful"]["hits"] == len(plots)
        # Each request also has one call for its expectations, which reads 90 tokens.
        assert (row["calls"], row["input_tokens"]) == pytest.approx((1 + CALLS[arm] / 5, 90 + 100 * CALLS[arm] / 5))
    assert len(outcomes()) == 15


def test_the_table_is_the_one_worked_out_by_hand(server, model, bench):
    summary = bench(*PLAIN)
    assert_the_true_table(summary)
    gaps = {(each["arm"], each["minus"]): (each["wins"], each["losses"], each["p"]) for each in summary["differences"]}
    assert gaps == {("verification", "one-shot"): (2, 0, 0.5), ("verification", "blind"): (2, 1, 1)}
    assert len(server.requests) == ALL_CALLS
    assert len(server.structured_requests) == len(PLOTS)
    assert "barrel middle" not in json.dumps([server.requests, server.structured_requests])
    assert re.search(
        r"With verification +\| 5 +\| 4, 80% \(38 to 96\) +\| 3, 60% \(23 to 88\)", Path("out/table.md").read_text()
    )
    blind = next(each for each in outcomes() if (each["case"], each["arm"]) == ("bravo", "blind"))
    assert [each["program"] for each in blind["rounds"]] == PLOTS["bravo"][0]
    assert "oops_3" in blind["rounds"][2]["findings"][0]["message"]


def test_suggested_lines_are_counted_and_one_arm_goes_without_them(server, model, bench):
    write_split("test", ["alpha"], request="a yard with two barrels", facts=["barrel = 2"])
    states(server, "m", objects=[exactly(2, "barrel")])

    def copy_what_is_offered(request):
        offered = re.findall(r"^place\(.barrel.*$", request["messages"][-1]["content"], re.MULTILINE)
        return fenced("\n".join([YARD, *offered, 'place("crate")\n' * bool(offered)]))

    server.script["m"] = [copy_what_is_offered]
    summary = bench("--arms", "findings,verification", "--no-tools")
    assert {arm: row["faithful"]["hits"] for arm, row in summary["arms"].items()} == {"findings": 0, "verification": 1}
    assert (
        "In the verification arm, 1 of the 2 new lines in 1 successful repair had been suggested." in summary["notes"]
    )


def test_blind_draws_have_the_first_prompt_and_the_same_reply_limit(server, model, bench):
    bench("--arms", "blind", "--no-tools", "--reply-tokens", "77", "--limit", "2")
    draws = [request for request in server.requests if plot_of(request) == "bravo"]
    assert len({request.pop("seed") for request in draws}) == 3
    assert all(draw | {"headers": 0} == draws[0] | {"headers": 0} for draw in draws)
    assert 77 in draws[0].values()


def test_arms_can_be_run_apart_and_a_torn_line_costs_no_call(server, model, bench):
    first = bench("--arms", "one-shot,blind", "--no-tools", "--limit", "3")
    assert list(first["arms"]) == ["one-shot", "blind"]
    results = Path("out/results.jsonl")
    results.write_bytes(results.read_bytes()[:-40])
    bench("--arms", "verification", "--no-tools", "--resume")
    assert_the_true_table(bench(*PLAIN, "--resume"))
    assert len(server.requests) == ALL_CALLS


def test_a_failed_call_is_not_scored_and_costs_only_its_own_request(server, model, bench):
    server.script["m"] = [lambda request: Fail(400) if plot_of(request) == "bravo" else model(request)]
    assert "3 of 15 results are missing. Pass --resume" in bench(*PLAIN, code=1)["error"]
    assert "has only 4 of the 5" in Path("out/table.md").read_text()
    server.script["m"] = [model]
    assert_the_true_table(bench(*PLAIN, "--resume"))


def test_a_refused_key_stops_the_run_and_an_overflow_is_the_arms_failure(server, model, bench):
    server.script["m"] = [401]
    bench(*PLAIN, "--concurrency", "1", code=1)
    assert len(server.requests) == 1
    server.script["m"] = [OVERFLOW]
    summary = bench(*PLAIN, "--resume", "--limit", "1")
    assert summary["arms"]["blind"]["valid"]["hits"] == 0
    assert "In the blind arm, an error ended 1 of the requests. It counts as a failure." in summary["notes"]


def test_a_critic_that_gives_no_verdict_is_not_held_against_the_coder(server, model, bench):
    server.script["eye"] = ["Lovely weather."]
    assert "no verdict on alpha" in bench(*PLAIN, "--limit", "1", "--critic", "openai:eye", code=1)["error"]
    assert not Path("out/results.jsonl").exists()


def test_a_resume_refuses_whatever_would_spoil_the_comparison(server, model, bench):
    options = ("--arms", "one-shot", "--no-tools", "--limit", "1")
    bench(*options)
    assert "Pass --resume" in bench(*options, code=2)["error"]
    assert "rounds was 3, and is now 2" in bench(*options, "--resume", "--rounds", "2", code=2)["error"]
    assert "reply_tokens was" in bench(*options, "--resume", "--reply-tokens", "99", code=2)["error"]
    Path("agents/coder.md").write_text("Another prompt.")
    server.script["m"] = [fenced(MISPLACED)]
    assert "no longer the one" in bench(*options, "--resume", "--arms", "blind", code=2)["error"]
    write_split("test", PLOTS, facts=["barrel = 1"])
    assert "requests have changed" in bench(*options, "--resume", code=2)["error"]
    assert len(outcomes()) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--arms", "blnd"), "Did you mean 'blind'"),
        (("--kinds", ","), "Choose from: edit, image, text"),
        (("--out", "agents"), "is not a benchmark"),
        (("--model", "offline", "--arms", "blind"), "need a language model"),
    ],
)
def test_bad_input_is_named_before_any_call(server, model, bench, options, message):
    assert message in bench(*options, code=2)["error"]
    assert not server.requests


def test_only_one_shot_is_forgiven_the_request_checks_objection(server, model, bench):
    write_split("test", ["alpha"], request="a yard with two barrels")
    states(server, "m", objects=[exactly(2, "barrel")])
    server.script["m"] = [fenced(RIGHT)]
    arms = bench(*PLAIN, "--rounds", "2")["arms"]
    assert [(row["valid"]["hits"], row["faithful"]["hits"]) for row in arms.values()] == [(1, 1), (1, 0), (1, 0)]
    assert "drew one program every time for 1 of the 1" in Path("out/table.md").read_text()


def test_so_many_calls_are_in_flight(server, model, bench):
    together = threading.Barrier(2, timeout=20)
    server.script["m"] = [lambda request: (together.wait(), model(request))[1]]
    bench("--arms", "one-shot", "--no-tools", "--limit", "4", "--concurrency", "2")
    assert server.peak == 2


def test_the_offline_coder_has_its_own_row_and_never_stands_in(server, model, bench):
    write_split("test", ["alpha"], request="a yard with a barrel in the middle")
    server.script["m"] = [""]
    arms = bench("--arms", "verification,offline", "--no-tools")["arms"]
    assert arms["verification"]["valid"]["hits"] == 0
    assert arms["offline"]["faithful"]["hits"] == 1
    assert arms["offline"]["calls"] == 0
    assert list(bench("--model", "offline", "--out", "alone")["arms"]) == ["offline"]


@pytest.mark.parametrize("trial", [NO_TOOLS, "I cannot."], ids=["refused", "unheeded"])
def test_what_a_model_cannot_do_is_left_out_with_a_note(server, model, bench, trial):
    Image.new("RGB", (9, 9)).save("agents/benchmark/plan.png")
    with Path("agents/benchmark/test.yaml").open("a") as split:
        split.write("plan: {level: easy, request: this, image: plan.png, facts: [bent], reference: ''}")

    def answer(request):
        said = json.dumps(request["messages"])
        if "tools" in request:
            return trial
        if "image_url" in said:
            return Fail(400, "no pictures") if trial is NO_TOOLS else "Blue."
        return model(request) if "plot" in said else "White."

    server.script["m"] = [answer]
    summary = bench("--arms", "one-shot,tools", "--kinds", "text,image", "--limit", "2")
    assert list(summary["arms"]) == ["one-shot"]
    assert set(summary["arms"]["one-shot"]["parts"]) == {"text", "easy"}
    assert [note.partition(" left out")[0] for note in summary["notes"]] == ["The tools arm is", "Image requests are"]


def test_the_later_arms_of_a_model_with_tools_share_the_attempt_that_it_made_with_them(server, model, bench):
    write_split("test", ["alpha"])

    def answer(request):
        said = json.dumps(request["messages"])
        if "ring_bell" in said:
            return call("ring_bell")
        if "tools" not in request:
            return fenced(CRASHES.format(1))
        if "error (overlap" in said:
            return fenced(RIGHT)
        has_run = request["messages"][-1]["role"] == "tool"
        return fenced(OVERLAPS) if has_run else call("run_program", program=OVERLAPS)

    server.script["m"] = [answer]
    arms = bench("--arms", "one-shot,tools,blind,verification", "--rounds", "2")["arms"]
    assert [(row["faithful"]["hits"], row["calls"]) for row in arms.values()] == [(0, 2), (0, 3), (0, 5), (1, 4)]
    assert [each["rounds"][0]["program"] for each in outcomes()] == [CRASHES.format(1), *[OVERLAPS] * 3]
    assert len(server.requests) == 1 + 1 + 2 + 2 + 1


def test_skills_are_learned_on_the_learning_split_and_then_frozen(server, model, bench):
    write_split("learning", ["foxtrot", "hotel"])
    write_split("test", ["golf"])
    taught = RIGHT + "trick = 1\n"

    def answer(request):
        said = json.dumps(request["messages"])
        knows = has_findings(request) and ("plot golf" not in said or "trick" in said)
        return fenced(taught if knows else CRASHES.format(1))

    server.script["m"] = [answer]
    options = ("--arms", "verification,skills", "--no-tools", "--rounds", "2")
    summary = bench(*options, "--learning-limit", "1")
    assert [row["faithful"]["hits"] for row in summary["arms"].values()] == [0, 1]
    assert [row["calls"] for row in summary["arms"].values()] == [3, 3]
    assert sum("plot golf" in json.dumps(request["messages"]) for request in server.requests) == 3
    (skill,) = Path("out/skills").rglob("*.md")
    assert "trick = 1" in skill.read_text()
    assert "foxtrot" not in skill.read_text()
    assert "frozen after 1 request" in bench(*options, "--resume", code=2)["error"]


@pytest.mark.long
def test_a_killed_run_carries_on_and_asks_nothing_twice(server, model, bench):
    stalled = threading.Event()

    def answer(request):
        if len(server.requests) < 7:
            return model(request)
        stalled.set()
        return STALL

    server.script["m"] = [answer]
    with subprocess.Popen([sys.executable, "-m", "simgen", *command(*PLAIN, "--concurrency", "1")]) as process:
        try:
            assert stalled.wait(120)
        finally:
            process.send_signal(signal.SIGKILL)
    server.script["m"] = [model]
    assert_the_true_table(bench(*PLAIN, "--resume"))
    asked = Counter(json.dumps([request["messages"], request["seed"]]) for request in server.requests)
    assert sorted(asked.values())[-2:] == [1, 2]
    assert len(server.requests) == ALL_CALLS + 1


def test_a_program_that_was_all_suggested_is_no_success_of_the_model(server, model, bench):
    write_split("test", ["alpha"], request="a 6 by 6 m yard with two barrels", facts=["barrel = 2"])
    states(server, "m", size=[6, 6], objects=[exactly(2, "barrel")])
    server.script["m"] = [fenced("oops\n"), lambda request: request["messages"][-1]["content"].split("\n\n")[-1]]
    summary = bench("--arms", "verification", "--no-tools")
    row, (outcome,) = summary["arms"]["verification"], outcomes()
    assert row["valid"]["hits"] == 1
    assert outcome["untrue"] == []
    assert row["faithful"]["hits"] == 0
    assert "1 more came right from suggested lines alone" in summary["notes"][-1]
