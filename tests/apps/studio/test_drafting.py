"""The tasks of the Create screen, run in this process."""

import shutil
from pathlib import Path

import pytest

import simgen
from simgen.apps.studio.create import (
    AdoptTask,
    ChangeTask,
    DescribeTask,
    RewriteTask,
    SaveTask,
    TuneTask,
    without_overrides,
)
from simgen.apps.studio.drafts import WorldDraft, WorldRef
from simgen.apps.studio.server import _version_data
from simgen.apps.studio.task import StudioConfig, TaskContext
from simgen.core.parallel.progress import no_progress
from tests.coder.test_critic import FURNISHED, GOOD, OVERLAPPING, verdict

ID = "0123456789ab"
YARD = "side = param('side', 6, low=4, high=9)\nn = param('crates', 2, low=0, high=5)\nground(side, side)\n"
YARD += "place('crate', count=n)\n"


def do(setup, task, **given):
    """The draft's latest version after a task."""
    made = task(kind=task.__name__.removesuffix("Task").lower(), draft=ID, **given)
    made.check(setup.workspace)
    made.run(TaskContext(setup, no_progress))
    draft = WorldDraft(setup.workspace, ID)
    return draft.version(draft.numbers()[-1])


@pytest.fixture
def yard(setup):
    """A draft whose second version is of `YARD`."""
    do(setup, DescribeTask, request="a 6 by 6 m yard with a crate")
    do(setup, RewriteTask, version=1, program=YARD)
    return setup


def test_a_request_and_a_change_give_the_worlds_that_the_commands_give(setup):
    first = do(setup, DescribeTask, request="two rooms with a table")
    second = do(setup, ChangeTask, version=1, change="add two plants")
    pack = simgen.generate("two rooms with a table", "generated")
    edited = simgen.edit(pack, "add two plants", "edited")
    assert first.info.hash == pack.info[0].hash
    assert second.info.hash == edited.pack.info[0].hash
    assert second.parent == 1
    assert second.changes[0] == str(edited.differences["0000"])


def test_a_change_to_an_earlier_version_starts_from_that_one(yard):
    do(yard, ChangeTask, version=2, change="add a bench")
    last = do(yard, ChangeTask, version=2, change="add a barrel")
    assert last.number == 4
    assert last.parent == 2
    assert last.info.objects == {"barrel": 1, "crate": 2}


def test_each_round_is_kept_before_the_next_is_asked_for(workspace, server):
    seen = []

    def reply(program):
        return lambda _: seen.append(len(WorldDraft(workspace, ID).numbers())) or f"```python\n{program}```"

    server.script["coder"] = [reply(each) for each in ("ground(6, 6)\nnonsense(", OVERLAPPING, FURNISHED, GOOD)]
    server.script["critic"] = [verdict("fail", (2, 3, 4), "Remove sofa_1."), verdict("pass", (9, 8, 7))]
    coding = {"model": "openai:coder", "critic": "openai:critic", "tools": False, "rounds": 4}
    do(StudioConfig.confined(workspace, simgen.Robot(), simgen.Sampling(2), coding), DescribeTask, request="a table")
    draft = WorldDraft(workspace, ID)
    crashed, overlapping, criticised, valid = map(draft.version, draft.numbers())
    assert seen == [0, 1, 2, 3]
    assert crashed.info is None
    assert crashed.report.checks["code"] == "failed"
    assert set(overlapping.report.errors[0].objects) == {item.id for item in draft.world(2).objects}
    assert criticised.report.critique.verdict == "fail"
    assert criticised.report.errors[0].objects == ("sofa_1",)
    assert valid.round == 4
    assert valid.report.ok is True
    assert valid.family.program.strip() == GOOD.strip()


def test_settings_carry_over_while_the_code_declares_them_as_it_did(yard):
    do(yard, TuneTask, version=2, seed=7, values={"side": 8, "crates": 4})
    again = do(yard, TuneTask, version=3, seed=7, values={"crates": 5})
    assert again.info.hash == simgen.Family(YARD).build(7, {"side": 8, "crates": 5}).hash
    rewritten = do(yard, RewriteTask, version=4, program=YARD.replace("'crates', 2", "'crates', 1"))
    assert rewritten.seed == 7
    assert rewritten.values == {"side": 8, "crates": 1}


def test_a_setting_out_of_range_says_so_and_adds_nothing(yard):
    with pytest.raises(simgen.InputError, match="'side' must be between 4 and 9"):
        do(yard, TuneTask, version=2, seed=0, values={"side": 10})
    assert WorldDraft(yard.workspace, ID).numbers() == [1, 2]


def test_a_rejected_world_can_be_seen_and_cannot_be_saved(yard):
    walled = "ground(8, 4)\nwall((4, 0), (4, 4))\nepisode(start=(1, 1), goal=(7, 1))\n"
    assert do(yard, RewriteTask, version=2, program=walled).report.checks["navigation"] == "failed"
    assert WorldDraft(yard.workspace, ID).world(3).object_counts == {"wall": 1}
    with pytest.raises(simgen.InputError, match="has not passed the checks"):
        do(yard, SaveTask, version=3, name="walled", count=1)


def test_a_saved_pack_begins_with_the_world_that_was_shown_and_can_be_edited_again(yard):
    shown = do(yard, TuneTask, version=2, seed=3, values={"crates": 4})
    do(yard, SaveTask, version=3, name="yards", count=3)
    pack = simgen.load_pack(yard.workspace.root / "packs" / "yards")
    assert pack.info[0].hash == shown.info.hash
    assert len({each.hash for each in pack.info}) == 3
    assert [each.objects for each in pack.info] == [{"crate": 4}] * 3
    adopted = do(yard, AdoptTask, place=WorldRef(pack="packs/yards", world=2))
    assert do(yard, TuneTask, version=adopted.number, seed=adopted.seed).info.hash == pack.info[2].hash


def test_a_version_that_was_cut_short_is_not_there(yard):
    draft = WorldDraft(yard.workspace, ID)
    (draft.folder / "worlds" / "0002" / "version.json").unlink()
    assert draft.numbers() == [1]
    assert do(yard, RewriteTask, version=1, program=GOOD).info.objects == {"table": 1}


def test_a_format_1_draft_opens_whole(setup):
    shutil.copytree(Path(__file__).parents[2] / "stored" / "draft-1", setup.workspace.own("drafts", ID))
    draft = WorldDraft(setup.workspace, ID)
    assert [draft.version(n).how for n in draft.numbers()] == ["request", "code", "settings", "change", "code"]
    assert draft.world(4).object_counts == {"bench": 1, "crate": 4}
    assert draft.version(5).report.errors[0].line == 2
    assert do(setup, TuneTask, version=3, seed=3, values={"crates": 1}).values == {"side": 6, "crates": 1}


def test_a_damaged_version_is_named_and_the_others_open(yard):
    (draft := WorldDraft(yard.workspace, ID)).folder.joinpath("worlds/0001/version.json").write_text("{")
    (version,), (damage,) = draft.read_versions()
    assert version.number == 2
    assert "0001/version.json is damaged" in damage


def test_the_time_and_fog_controls_work_after_an_edit_has_set_them(setup):
    do(setup, DescribeTask, request="a 6 by 6 m yard with a crate")
    do(setup, ChangeTask, version=1, change="make it night")
    edited = do(setup, ChangeTask, version=2, change="make it foggy and make it 3pm")
    assert _version_data(edited)["values"]["time"] == 15
    assert _version_data(edited)["values"]["fog"] == "thick"
    draft = WorldDraft(setup.workspace, ID)

    at_dawn = do(setup, TuneTask, version=3, seed=0, values={"time": "dawn"})
    assert at_dawn.report.ok
    assert draft.world(4).ambience.hour == 6.5
    assert draft.world(4).ambience.fog == 0.7
    assert _version_data(at_dawn)["values"]["time"] == "dawn"

    do(setup, TuneTask, version=4, seed=0, values={"fog": "none"})
    assert draft.world(5).ambience.hour == 6.5
    assert draft.world(5).ambience.fog == 0

    do(setup, TuneTask, version=2, seed=0, values={"time": "any"})
    assert draft.world(6).hash == draft.world(1).hash
    do(setup, TuneTask, version=2, seed=1)
    assert draft.world(7).ambience.hour == 23


def test_only_the_overriding_argument_is_taken_out_of_a_program():
    start = "style(time='dusk')  # é\nground(6, 6)\nkeep()\n"
    program = start + "name = 'é'; style(\n  time='night',\n  fog=0.5)  # dark\nstyle(time=hour)\n"
    freed = without_overrides(simgen.Family(program), ["time"])
    assert freed.program == start + "name = 'é'; style(fog=0.5)  # dark\nstyle(time=hour)\n"
    assert without_overrides(simgen.Family(program), ["width"]).program == program
    assert without_overrides(simgen.Family("style("), ["time"]).program == "style("


def test_the_time_can_be_changed_in_a_copy_of_a_world_that_was_edited_to_night(setup):
    pack = simgen.generate("a 6 by 6 m yard with a crate", "day")
    simgen.edit(pack, "make it night", setup.workspace.root / "night")
    adopted = do(setup, AdoptTask, place=WorldRef(pack="night"))
    assert do(setup, TuneTask, version=1, seed=adopted.seed, values={"time": "dawn"}).report.errors == ()
    assert WorldDraft(setup.workspace, ID).world(2).ambience.hour == 6.5


def test_a_partial_world_stays_partial_when_it_is_edited_tuned_and_saved(setup):
    (lacking,) = do(setup, DescribeTask, request="an 8 by 8 m yard with a crate and a trebuchet").report.unmet
    assert do(setup, ChangeTask, version=1, change="add a barrel").report.unmet == (lacking,)
    assert do(setup, TuneTask, version=2, seed=1).report.checks["request"] == "partial"
    do(setup, SaveTask, version=3, name="yards", count=2)
    pack = simgen.load_pack(setup.workspace.root / "packs" / "yards")
    assert [info.unmet for info in pack.info] == [(lacking,), (lacking,)]


def test_a_setting_that_an_edit_has_made_idle_says_so(yard):
    do(yard, ChangeTask, version=2, change="remove the crates")
    idle = do(yard, TuneTask, version=3, seed=0, values={"crates": 1})
    assert idle.notes == ("That setting has no effect here: the world is the same as in version 3.",)
    assert do(yard, TuneTask, version=3, seed=0, values={"side": 7}).notes == ()


@pytest.mark.parametrize("name", [skill.name for skill in simgen.load_skills(Path(__file__).parent / "no skills")])
def test_the_example_of_a_listed_skill_runs_in_the_editor(yard, name):
    assert do(yard, RewriteTask, version=2, program=simgen.load_skills().get(name).example).report.errors == ()


def test_the_editor_can_call_the_skills_of_the_folder_that_studio_was_given(workspace):
    folder = shutil.copytree(Path(__file__).parents[2] / "stored" / "skills-1" / "folder", Path("mine"))
    setup = StudioConfig.confined(workspace, simgen.Robot(), simgen.Sampling(2), {"skills": folder})
    do(setup, DescribeTask, request="a 6 by 6 m yard with a crate")
    assert (
        do(setup, RewriteTask, version=1, program=simgen.load_skills(folder).get("crates").example).report.errors == ()
    )
    assert [skill.name for skill in WorldDraft(workspace, ID).world(2).origin.skills] == ["crates"]


def test_deleting_a_draft_deletes_all_that_studio_wrote_and_nothing_else(yard):
    do(yard, RewriteTask, version=2, program=simgen.load_skills().get("maze").example)
    draft = WorldDraft(yard.workspace, ID)
    names = [
        "NOTES.md",
        "worlds/0001/mine.py",
        "worlds/0002/scene.py",
        "worlds/0003/skills/mine.py",
        "copy/worlds/0001/scene.py",
    ]
    mine = [draft.folder / name for name in names]
    for path in mine:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    draft.delete()
    assert {path for path in draft.folder.rglob("*") if path.is_file()} == set(mine)
    assert draft.numbers() == []


def test_a_deleted_draft_leaves_no_folder(yard):
    WorldDraft(yard.workspace, ID).delete()
    assert list(yard.workspace.own("drafts").iterdir()) == []


def test_a_new_version_deletes_nothing_that_lies_in_its_way(yard):
    mine = WorldDraft(yard.workspace, ID).folder / "worlds" / "0003" / "scene.py"
    mine.parent.mkdir()
    mine.write_text("mine")
    assert do(yard, RewriteTask, version=2, program=GOOD).info.objects == {"table": 1}
    assert mine.read_text() == "mine"
