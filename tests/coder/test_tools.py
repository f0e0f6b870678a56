"""The tools, called as a model would call them."""

import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import simgen
from simgen.coder.tools import toolbox
from simgen.coder.tools.context import external_context

STUDY = """
room("study", size=(5, 4))
desk = place("desk", at=(2, 2))
place("laptop", on=desk)
box("safe", size=(0.5, 0.5, 0.5), at=(4, 1))
box("tin", size=(0.4, 0.4, 0.3), at=(4, 1.75))
""".lstrip()
CLASH = 'ground(6, 5)\nbox("a", (1, 1, 1), at=(2, 2))\nbox("b", (1, 1, 1), at=(2.5, 2))\n'
YARD = 'ground(6, 5)\nplace("crate", count=param("crates", 2, low=0, high=5))\n'


@pytest.fixture
def bench(tmp_path):
    (tmp_path / "work").mkdir()
    return external_context(tmp_path / "work", simgen.Body(), simgen.Sampling(2), tmp_path / "skills", True)


@pytest.fixture
def use(bench):
    def call(tool, /, fails=False, **arguments):
        result = toolbox.run_tool(bench, tool, json.dumps(arguments))
        assert result.failed == fails, result.text
        return result if result.pictures else result.text

    return call


def test_the_manual_lists_every_tool_and_argument():
    rows = dict(re.findall(r"^\| `(\w+)` \|(.*)", (Path(__file__).parents[2] / "docs/models.md").read_text(), re.M))
    for tool in toolbox.TOOLS:
        spec = tool.spec(external=True)
        assert spec.description
        assert "$ref" not in json.dumps(spec.schema)
        assert set(spec.schema["properties"]) <= set(re.findall(r"`(\w+)`", rows[tool.name]))


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("couch", "sofa"),
        ("Dining Tables", "dining_table"),
        ("benches", "bench"),
        ("shelves", "bookshelf"),
        ("wardrob", "wardrobe"),
        ("a red armchair", "armchair"),
    ],
)
def test_assets_are_found_by_synonym_plural_and_near_spelling(use, query, first):
    assert use("search_assets", query=query).splitlines()[2].startswith(f"- {first}: ")


def test_plurals_that_keep_their_y_or_f_are_known(use):
    assert "nothing has that name" not in use("search_assets", query="trolleys, produce displays, poufs")


def test_assets_come_with_sizes_and_habits(use):
    text = use("search_assets", query="dining_table, wardrobe, kitchen, zeppelin")
    assert "- dining_table: 0.9 x 1.55 x 0.75; " in text
    assert "things can go on it" in text
    assert re.search("- wardrobe: .*stands against a wall", text)
    assert re.search(r'room\("kitchen"\).*fridge', text)
    assert "zeppelin: nothing has that name.\nFor what is lacking, use box(" in text


def test_the_reference_is_read_whole_by_call_or_as_an_example(use):
    whole = use("read_reference")
    assert "`lots(block" in whole
    assert "warehouse" in whole.splitlines()[-1]
    assert len(use("read_reference", topic="lots")) < 600
    assert simgen.load_family("maze").program in use("read_reference", topic="maze")


def test_findings_quote_their_line_and_a_small_edit_repairs(use):
    text = use("run_program", program=CLASH)
    assert text.startswith("Run 1, seed 0: rejected.\n1. error (overlap")
    assert re.search(r'The line is: box\("[ab]", \(1, 1, 1\)', text)
    assert "occurs 2 times" in use("run_program", old="box(", new="", fails=True)
    text = use("run_program", old="2.5", new="4")
    assert text.startswith("Run 2, seed 0: valid.")
    assert "Objects: 1 a, 1 b." in text
    assert "Checks not run: request, critic." in text
    assert "1 a, 1 b, 1 stool" in use("run_program", new='place("stool")')


def test_parameters_and_the_request_are_honoured(use):
    assert "4 crate" in use("run_program", program=YARD, parameters={"crates": 4})
    assert "crates" in use("run_program", parameters={"crate": 4}, fails=True)
    assert "error (request" in use(
        "run_program", request="a yard with three bicycles", expectations={"objects": [{"name": "bicycle", "min": 3}]}
    )
    assert "error (request" in use("run_program")
    assert "compare the world with it yourself" in use("run_program", request="a yard fit for a zeppelin")
    assert ": valid." in use("run_program", request="")


def test_of_several_seeds_a_failing_one_is_shown(use):
    program = 'ground(6, 5)\nbox("a", (1, 1, 1), at=(2, 2, random.choice([0, 0.5])))\n'
    text = use("run_program", program=program, seeds=6)
    seeds = [int(seed) for seed in re.findall(r"[Ss]eed (\d+):", text)]
    valid = sum(simgen.Family(program).attempt(seed, sampling=simgen.Sampling(2)).report.ok for seed in seeds)
    assert len(set(seeds)) == 6
    assert 0 < valid < 6
    assert f"Of 6 seeds, {valid} valid" in text
    assert "floats 0.500 m" in text.splitlines()[1]


def test_objects_are_told_with_support_and_neighbours(use):
    use("run_program", program=STUDY)
    assert use("inspect_objects", category="safes").splitlines()[1:] == [
        "safe_1: safe at (4, 1, 0), yaw 0; 0.5 x 0.5 x 0.5; study_1; line 4; on the ground; "
        "near tin_1 0.30 m, study_1.east_wall 0.70 m, study_1.south_wall 0.70 m"
    ]
    assert "; line 3; on desk_1" in use("inspect_objects", id="laptop")
    whole = use("inspect_objects")
    assert "4 found" in whole
    assert "study_1: from (0, 0) to (5, 4), 20.0 m²" in whole
    assert "4 found" in use("inspect_objects", room="study")
    assert "desk" in use("inspect_objects", category="dsk", fails=True)


def test_long_lists_come_in_pages(use):
    use(
        "run_program",
        program='ground(12, 6)\nfor n in range(35):\n    box("tin", (0.2, 0.2, 0.2), at=(0.5 + 0.3 * n, 0.5))',
    )
    assert use("inspect_objects").endswith("There are 5 more. Give skip=30, or a filter.")
    assert len(use("inspect_objects", skip=30).splitlines()) == 6


def test_each_view_is_drawn_even_of_a_rejected_world(use):
    use("run_program", program=CLASH)
    asked = [{}, {"view": "overview"}, {"view": "top"}, {"view": "findings"}, {"pose": [5, 2, 180]}]
    pictures = [Image.open(io.BytesIO(*use("look", **arguments).pictures)) for arguments in asked]
    assert len({picture.tobytes() for picture in pictures}) == 5
    assert all(picture.format == "PNG" and np.asarray(picture).std() > 10 for picture in pictures)
    assert "Give x from 0 to 6" in use("look", pose=[50, 2, 0], fails=True)
    use("run_program", program="ground(")
    assert "built no world" in use("look", fails=True)
    assert use("look", run=1, view="top").pictures


def test_the_eye_can_be_put_in_a_room(use):
    use(
        "run_program", program='a, b = room("study", size=(4, 4)), room("hall", size=(3, 4), corner=(4, 0))\ndoor(a, b)'
    )
    xs = [float(re.search(r"from \((.*?),", use("look", room=room).text)[1]) for room in ("study", "hall_1")]
    assert 0 < xs[0] < 4 < xs[1] < 7


def test_a_pack_holds_the_world_that_was_run_and_is_replaced_only_by_force(bench, use):
    use("run_program", program=YARD, seed=5, parameters={"crates": 3}, request="a yard")
    assert "Wrote 2 valid worlds" in use("write_pack", out="packs/yard", count=2)
    pack = simgen.load_pack("work/packs/yard")
    assert pack[0].hash == bench.runs[0].trials[0].world.hash
    assert pack[1].object_counts == {"crate": 3}
    assert pack[0].origin.request == "a yard"
    assert "force=true" in use("write_pack", out="packs/yard", fails=True)
    use("run_program", program=CLASH)
    assert "overlap" in use("write_pack", out="packs/yard", force=True, fails=True)
    assert len(simgen.load_pack("work/packs/yard")) == 2
    use("write_pack", out="packs/yard", force=True, run=1)
    assert len(simgen.load_pack("work/packs/yard")) == 1


def test_packs_stay_inside_the_workspace(use, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "work/link").symlink_to(tmp_path / "elsewhere")
    use("run_program", program=YARD)
    for out in ("../beside", str(tmp_path / "beside"), "link/pack", ".", ".git/pack", "a\0b"):
        assert "inside the workspace" in use("write_pack", out=out, force=True, fails=True)
    assert not list(tmp_path.rglob("manifest.json"))


def test_a_saved_skill_is_found_and_can_be_called(use):
    skill = {"name": "cairns", "description": "For a cairn of stones.", "advice": "Call cairn()."}
    code = 'def cairn(x):\n    box("cairn", (0.5, 0.5, 0.5), at=(x, 1))\n'
    assert "bounds" in use("save_skill", **skill, code=code, example="ground(6, 5)\ncairn(9)", fails=True)
    assert "cairns" not in use("search_skills", query="a moor with a cairn of stones")
    assert "version 1 of cairns" in use("save_skill", **skill, code=code, example="ground(6, 5)\ncairn(2)")
    assert "cairn(x)" in use("search_skills", query="a moor with a cairn of stones")
    assert "2 cairn" in use("run_program", program="ground(6, 5)\ncairn(1)\ncairn(4)")


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("run", "{}", "Unknown tool 'run'"),
        ("run_program", '{"program": "grou', "not valid JSON"),
        ("run_program", "[1]", "one JSON object"),
        ("run_program", '{"progam": "x"}', "Did you mean 'program'?"),
        ("run_program", '{"program": 3, "seeds": 99}', "seeds: Input should be less than or equal to 16"),
        ("run_program", "", "Give the program"),
        ("search_assets", "{}", "query: Field required"),
        ("look", '{"view": "side"}', "'overview'"),
        ("look", '{"pose": [1, 2, NaN]}', "finite"),
        ("look", '{"run": null}', "Call run_program first"),
        ("read_reference", '{"topic": "\\u001b[2J"}', "The topics are"),
        ("save_skill", '{"name": "../x", "description": "d", "advice": "a", "example": "e"}', "name"),
    ],
)
def test_a_bad_call_gets_a_helpful_result(bench, tool, arguments, said):
    result = toolbox.run_tool(bench, tool, arguments)
    assert result.failed
    assert said in result.text
    assert "\x1b" not in result.text
    assert "fault" not in result.text


def test_only_the_latest_runs_are_kept(use):
    for _ in range(10):
        use("run_program", program="ground(")
    assert "Runs 3 to 10 are kept" in use("look", run=2, fails=True)
