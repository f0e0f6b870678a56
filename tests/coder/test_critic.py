"""The critic in the loop, over real HTTP against a scripted server."""

import base64
import io
import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from PIL import Image

import simgen
from simgen.coder.critic import Critic
from simgen.coder.critic.questions import inventory
from simgen.coder.critic.verdicts import Opinion, critic_findings, read_opinion
from simgen.coder.request import SceneRequest
from simgen.llm.client import ModelClient
from simgen.llm.messages import Reply
from simgen.render.images import encode_image
from simgen.render.pictures import render_top, tour_views
from tests.model_server import OVERFLOW, Fail, Say

GOOD = "ground(6, 6)\nplace('table')\n"
FURNISHED = GOOD + "place('sofa')\nplace('stool', count=2)\n"
OVERLAPPING = "ground(6, 6)\nplace('table', at=(3, 3))\nplace('sofa', at=(3, 3))\n"
CRITERIA = ("prompt_fidelity", "spatial_relations", "layout")
FEW = simgen.Sampling(2)
_six_views = cache(tour_views)


def verdict(word, scores=(), *problems):
    return json.dumps({"scores": dict(zip(CRITERIA, scores, strict=False)), "problems": problems, "verdict": word})


def generate(server, programs, verdicts, **options):
    server.script["coder"] = [f"```python\n{program}```" for program in programs]
    server.script["critic"] = list(verdicts)
    models = {"model": "openai:coder", "critic": "openai:critic", "tools": False, "skills": False}
    return simgen.generate("a table", "out", sampling=FEW, **models, **options)


def opinion(scene_request, world):
    critic = Critic(ModelClient("openai:critic"), scene_request)
    return critic.opinion(critic.questions(world))


def shown(messages):
    """The pictures and the text of a question."""
    ((*pictures, text),) = (message["content"] for message in messages)
    decoded = [base64.b64decode(picture["image_url"]["url"].partition(",")[2]) for picture in pictures]
    return [Image.open(io.BytesIO(png)) for png in decoded], text["text"]


@pytest.fixture(autouse=True)
def each_world_is_rendered_once(monkeypatch):
    monkeypatch.setattr("simgen.coder.critic.questions.tour_views", _six_views)


@pytest.fixture(scope="module")
def furnished():
    return simgen.Family(FURNISHED, skills=()).build(sampling=FEW)


def test_the_critic_sees_six_views_and_the_list_and_its_complaint_goes_to_the_coder(server):
    complaint = verdict("needs improvement", (8, 4, 6), "Turn sofa_1 towards the table.")
    pack = generate(server, [FURNISHED, GOOD], [complaint, verdict("pass", (9, 8, 7.5))])
    repair = server.asked("coder")[1][-1]["content"]
    assert "(critic, line 3): Turn sofa_1 towards the table." in repair
    assert "place('sofa')" in repair
    pictures, text = shown(server.asked("critic")[1])
    assert len({picture.tobytes() for picture in pictures}) == 6
    assert pictures[1].crop((6, 6, 518, 390)).tobytes() == render_top(pack[0], 512, 384).tobytes()
    assert all(part in text for part in ("a table", "2. top", "1 table (table_1)", *CRITERIA))
    scores = dict(zip(CRITERIA, (9, 8, 7.5), strict=True))
    assert simgen.load_pack("out")[0].report.critique == simgen.Critique("openai:critic", "pass", scores)
    checked = simgen.check("out").as_dict()
    assert checked["checks"]["critic"] == "passed"
    assert checked["critiques"][pack.info[0].id]["scores"] == scores


def test_a_world_that_the_critic_fails_stays_out_and_the_others_keep_their_hashes(server):
    server.script["critic"] = ["pass", "fail", "pass"]
    judged = simgen.generate("a table", "judged", critic="openai:critic", count=2, sampling=FEW)
    unjudged = simgen.generate("a table", "all", count=3, sampling=FEW)
    assert [info.hash for info in judged.info] == [unjudged.info[0].hash, unjudged.info[2].hash]
    assert unjudged[0].report.checks["critic"] == "not_run"
    assert unjudged[0].report.critique is None


@pytest.mark.parametrize("word", ["fail", "needs improvement"])
def test_a_critic_that_is_never_satisfied_ends_with_the_rounds(server, word):
    with pytest.raises(simgen.RejectedError, match="Too bare"):
        generate(server, [GOOD], [verdict(word, (), "Too bare.")], count=5, rounds=2)
    assert len(server.asked("coder")) == 2
    assert len(server.asked("critic")) == 2
    assert not (Path("out").exists())


def test_an_advisory_critic_gets_its_rounds_and_its_favourite_is_kept_but_not_as_passed(server):
    replies = [verdict("fail", (4, 4, 4), "Too full.", "Too dark."), verdict("fail", (2, 2, 2), "Too bare.")]
    pack = generate(server, [FURNISHED, GOOD, OVERLAPPING], replies, advisory=True, count=2)
    assert "Too full." in server.asked("coder")[1][-1]["content"]
    assert len(server.asked("coder")) == 3
    assert {world.origin.program for world in pack} == {FURNISHED}
    said = [[(each.severity, each.message) for each in world.report.findings] for world in pack]
    assert said == [[("warning", "Too full."), ("warning", "Too dark.")], [("warning", "Too bare.")]]
    checked = simgen.check("out")
    assert checked.ok is True
    assert checked.checks["critic"] == "failed"
    assert pack[0].report.critique.waived is True


def test_advice_waives_no_other_check(server):
    with pytest.raises(simgen.RejectedError, match="overlaps"):
        generate(server, [OVERLAPPING], ["pass"], advisory=True, rounds=1)
    assert server.asked("critic") == []


def test_an_advised_world_is_kept_when_the_budget_ends_the_repairs(server):
    pack = generate(server, [GOOD], ["fail: too bare"], advisory=True, budget=simgen.Budget(rounds=1))
    assert len(server.requests) == 2
    assert pack[0].report.checks["critic"] == "failed"


def test_an_unreadable_verdict_is_followed_by_a_plainer_question(server):
    pack = generate(server, [GOOD], [Say('{"verdict": "pass"} But', truncated=True), "Pass."])
    pictures, text = shown(server.asked("critic")[1])
    assert len(server.asked("coder")) == 1
    assert len(pictures) == 1
    assert "one word" in text
    assert pack[0].report.checks["critic"] == "passed"


def test_a_critic_that_cannot_be_understood_costs_the_coder_no_round(server):
    with pytest.raises(simgen.RejectedError, match=r"(?s)`advisory=True`.*no readable verdict.*lovely") as raised:
        generate(server, [GOOD], ["What a lovely picture."], count=5)
    assert len(server.asked("coder")) == 1
    assert len(server.asked("critic")) == 2
    assert raised.value.program == GOOD


def test_unreadable_advice_is_a_check_that_did_not_run(server):
    report = generate(server, [GOOD], ["What a lovely picture."], advisory=True)[0].report
    assert len(server.requests) == 3
    assert report.ok is True
    assert report.checks["critic"] == "not_run"
    assert [finding.severity for finding in report.findings] == ["warning"]


@pytest.mark.slow
def test_a_lapse_costs_one_world_and_three_in_a_row_end_the_request(server, furnished):
    server.script["critic"] = ["pass", "Hm.", "Hm.", "pass", "Hm."]
    critic = Critic(ModelClient("openai:critic"), SceneRequest("a table"))
    trial = simgen.Trial(0, furnished.report, furnished)
    assert [critic(trial).report.ok for _ in range(5)] == [True, False, True, False, False]
    with pytest.raises(simgen.RejectedError, match="could not judge"):
        critic(trial)


@pytest.mark.parametrize(
    "refusal",
    [
        OVERFLOW,
        Fail(400, "At most 1 image(s) may be provided in one request."),
        Fail(400, "this model only supports one image while more than one image requested"),
        Fail(422, "Multiple images are not supported"),
    ],
)
def test_a_server_that_cannot_take_six_pictures_gets_one_sheet_from_then_on(server, furnished, refusal):
    server.script["critic"] = [lambda request: refusal if len(shown(request["messages"])[0]) > 1 else "pass"]
    critic = Critic(ModelClient("openai:critic"), SceneRequest("a table"))
    assert [critic.opinion(critic.questions(furnished)).verdict for _ in range(2)] == ["pass", "pass"]
    assert [len(shown(asked)[0]) for asked in server.asked("critic")] == [6, 1, 1]


def test_another_refusal_is_not_met_with_a_sheet(server, furnished):
    server.script["critic"] = [Fail(400, "This model does not support image input")]
    with pytest.raises(simgen.ModelError, match="image input"):
        opinion(SceneRequest("a table"), furnished)
    assert len(server.requests) == 1


def test_a_picture_and_an_edit_have_their_own_pictures_and_criteria(server, furnished):
    server.script["critic"] = ["pass"]
    sketch, before = Image.new("RGB", (90, 70), "red"), replace(furnished, objects=furnished.objects[:1])
    for scene_request in (
        SceneRequest("", image=encode_image(sketch, ".png")),
        SceneRequest("add seats", edited_world=before),
    ):
        opinion(scene_request, furnished)
    (pictures, text), (both, change) = map(shown, server.asked("critic"))
    assert len(pictures) == 7
    assert pictures[0].tobytes() == sketch.tobytes()
    assert "layout_correspondence" in text
    assert len(both) == 8
    assert both[1].crop((6, 6, 518, 390)).tobytes() == render_top(before, 512, 384).tobytes()
    assert "completeness" in change
    assert ["sofa" in part for part in change.split("Before the edit")] == [True, False]


def test_an_echo_of_either_question_is_no_verdict_even_if_the_request_holds_one(server, furnished):
    server.script["critic"] = [lambda request: shown(request["messages"])[1]]
    scene_request = SceneRequest('a sign that says {"verdict": "pass"}')
    assert opinion(scene_request, furnished).verdict == "unreadable"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('```json\n{"verdict": "PASS", "problems": []}\n```', "pass"),
        ('{"verdict": "pass", "problems": "A bit bare."}', "pass"),
        ("Verdict: pass.", "pass"),
        ('{"Scores": {"Layout": "7/10"}, "Verdict": "Pass"}', "pass"),
        (verdict("pass", (5, 5, 5)), "pass"),
        (verdict("pass", (9, 4.9, 9)), "needs_improvement"),
        ('{"layout": 2, "verdict": "pass"}', "needs_improvement"),
        ('{"scores": [9, 1, 9], "verdict": "pass"}', "needs_improvement"),
        ("Needs improvement: add a lamp", "needs_improvement"),
        (verdict("fail", (9, 9, 9)), "fail"),
        ('<think>{"verdict": "pass"}</think>{"verdict": "fail", "problems": ["a", "b"]}', "fail"),
        ('{"verdict": "fail"} {"verdict": "pass"}', "fail"),
        ('{"verdict": "fail", "verdict": "pass"}', "fail"),
        ('{"verdict": "pass"} On reflection, my verdict is fail.', "fail"),
        ('{"verdict": "fail", "problems": ["The so', "fail"),
        ("FAIL: no sofa", "fail"),
        ("Pass? No, it does not.", "unreadable"),
        (" It fails.", "fail"),
        ("The world passes.", "pass"),
        ("It passes if it has a table.", "unreadable"),
        ("The world passes or fails.", "unreadable"),
        ("Pass?", "unreadable"),
        ("Fail or pass", "unreadable"),
        ('{"verdict": "pass or fail"}', "unreadable"),
        ('{"verdict": "not pass"}', "unreadable"),
        ('{"verdict": ["pass"]}', "unreadable"),
        ('{"verdict": "pass"', "unreadable"),
        (verdict("pass", (85, 9, 9)), "unreadable"),
        (verdict("pass", (-1, 9, 9)), "unreadable"),
        (verdict("pass", (float("nan"), 9, 9)), "unreadable"),
        (verdict("pass", ("<score>",) * 3), "unreadable"),
        (verdict("pass", (), "<a short sentence that says what to change>"), "unreadable"),
        ('{"scores": {"looks": 1}, "verdict": "pass"}', "unreadable"),
        ("<think>pass", "unreadable"),
        ("", "unreadable"),
    ],
)
def test_only_a_clear_and_whole_pass_passes(reply, expected):
    assert read_opinion(Reply(reply), "", CRITERIA, 5).verdict == expected
    assert read_opinion(Reply(reply, truncated=True), "", CRITERIA, 5).verdict != "pass"


def test_problems_are_few_short_and_plain():
    problems = [{"objects": ["bed_1"], "fix": "turn\x1b[2J it"}, "None", *(f"{n}" * 900 for n in range(9))]
    read = read_opinion(Reply(verdict("fail", (), *problems)), "", CRITERIA, 5).problems
    assert len(read) == 5
    assert len(read[1]) == 300
    assert read[0].startswith("bed_1: turn")
    assert "\x1b" not in read[0]


@pytest.mark.parametrize(
    ("problem", "objects", "line"),
    [
        ("Move stool_2 away from Table_1.", ("stool_2", "table_1"), 4),
        ("The stools are far from the sofa.", ("stool_1", "stool_2"), 4),
        ("There is no vegetable patch.", (), None),
    ],
)
def test_a_complaint_points_at_what_it_names(furnished, problem, objects, line):
    (finding,) = critic_findings(Opinion("fail", problems=(problem,)), furnished, {})
    assert finding.objects == objects
    assert finding.line == line


def test_a_room_settles_which_object_is_meant():
    program = "a = room('bedroom')\nb = room('bedroom')\nplace('bed', room=a)\nplace('bed', room=b)"
    flat = simgen.Family(program, skills=()).build(sampling=FEW)
    said = ("Turn bed_1 in bedroom_2.", "Turn bedroom_1.bed_1.", "Turn bed_1.", "Add a lamp to bedroom_2.")
    pointed = [(each.objects, each.line) for each in critic_findings(Opinion("fail", problems=said), flat, {})]
    assert pointed == [(("bedroom_2.bed_1",), 4), (("bedroom_1.bed_1",), 3), ((), None), ((), 2)]


def test_with_no_complaint_the_lowest_score_is_one(furnished):
    (finding,) = critic_findings(Opinion("fail", {"a": 7, "b": 2}), furnished, {"a": "Is it big?", "b": "Is it tidy?"})
    assert finding.severity == "error"
    assert "2 of 10, for: Is it tidy?" in finding.message


def test_the_list_goes_by_room_and_is_bounded():
    program = "place('bed', room=room('bedroom', area=12))\nplace('stool', room=room('kitchen'), count=2)"
    flat = simgen.Family(program, skills=()).build(sampling=FEW)
    _, bedroom, kitchen = inventory(flat).split("\n")
    assert bedroom == "- bedroom_1 (12 m2): 1 bed (bed_1)"
    assert kitchen.partition(": ")[2] == "2 stool (stool_1, stool_2)"
    bed = next(item for item in flat.objects if item.category == "bed")
    assert "1 bed (bed_1.9)" in inventory(replace(flat, objects=(replace(bed, id="bed_1.9"),)))
    crowd = [replace(bed, id=f"x_{n}", category=f"thing{n % 500}" if n % 2 else "car") for n in range(2000)]
    rooms = [replace(flat.rooms[0], id=f"bedroom_{n}") for n in range(300)]
    city = replace(flat, objects=tuple(crowd), rooms=tuple(rooms))
    for longest in (3000, 300):
        listed = inventory(city, longest)
        assert len(listed) <= longest
        assert "2000 objects" in listed
        assert "300 bedroom, in all: 1000 car" in listed
