"""`simgen.edit` with the offline coder. What changed is read from the saved worlds, and not from its own report."""

import json
import math
from dataclasses import replace
from pathlib import Path

import pytest
import shapely

import simgen
from simgen.apps.cli.main import run
from simgen.world.origin import ImportOrigin
from tests.edited import FEW, HOME, YARD, base, changes, saved


@pytest.fixture(scope="module")
def packs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bases")
    worlds = {"home": [base(HOME)], "yard": [base(YARD)], "mixed": [base(YARD), base(HOME), base(YARD, 2)]}
    return {name: simgen.write_pack(some, folder / name).path for name, some in worlds.items()}


def room_at(world, name):
    spot = shapely.Point(next(item for item in world.objects if item.id == name).position)
    return next(room.kind for room in world.rooms if shapely.Polygon(room.outline).covers(spot))


def size(world, category):
    return next(item.asset.size for item in world.objects if item.category == category)


def edited(pack, change, out="out"):
    """It also holds the report to the files, and has the saved program build the saved world again."""
    result = simgen.edit(pack, change, out)
    found = changes(pack, out)
    report = result.differences["0000"]
    world = result.pack[0]
    assert set(report.preserved) == found.same
    assert {each.id for each in report.added} == found.added
    assert {each.id for each in report.removed} == found.removed
    assert {new.id for _, new in (*report.moved, *report.resized)} == found.changed
    again = simgen.load_family(f"{out}/worlds/0000/scene.py").build(
        world.origin.seed, world.origin.parameters, sampling=FEW
    )
    assert again.hash == world.hash
    return found, world


def test_add_indoors(packs):
    found, world = edited(packs["home"], "add two plants to the study, and put a mug on the desk")
    assert found.kinds == (["mug", "plant", "plant"], [], [])
    assert {room_at(world, name) for name in found.added} == {"study"}
    assert found.new["study_1.mug_1"]["position"][2] == pytest.approx(size(world, "desk")[2], abs=0.01)


def test_remove_indoors_takes_what_stood_on_it(packs):
    found, _ = edited(packs["home"], "remove the desk and the chair in the study")
    assert found.removed == {"study_1.desk_1", "study_1.laptop_1", "study_1.chair_1"}
    assert not found.added | found.changed


def test_move_indoors(packs):
    found, world = edited(packs["home"], "move the bin to the study")
    assert found.kinds == ([], [], ["bin"])
    assert room_at(world, "living_room_1.bin_1") == "study"
    assert found.new["living_room_1.bin_1"]["asset"] == found.old["living_room_1.bin_1"]["asset"]


def test_resize_indoors(packs):
    found, world = edited(packs["home"], "make the sofa 1.5 m long")
    assert found.kinds == ([], [], ["sofa"])
    assert size(world, "sofa") == pytest.approx((size(base(HOME), "sofa")[0], 1.5, size(base(HOME), "sofa")[2]))


def test_edits_of_edits_outdoors(packs):
    found, _ = edited(packs["yard"], "add a statue at (4, 14)", "a")
    assert found.kinds == (["statue"], [], [])
    assert found.new["statue_1"]["position"] == [4, 14, 0]
    found, _ = edited("a", "remove all the rocks and the bench closest to the fountain", "b")
    assert found.kinds == ([], ["bench", *["rock"] * 6], [])
    assert "bench_1" in found.removed
    found, _ = edited("b", "move the statue 2 m south and the shed 50 cm west", "c")
    assert {name: found.new[name]["position"] for name in found.changed} == {
        "statue_1": [4, 12, 0],
        "shed_1": [19.5, 14, 0],
    }
    found, world = edited("c", "make the statue twice as tall", "d")
    assert found.kinds == ([], [], ["statue"])
    assert size(world, "statue")[2] == pytest.approx(2 * size(simgen.load_pack("c")[0], "statue")[2], abs=1e-3)
    assert changes(packs["yard"], "d").same == {"fountain_1", "bench_2", "bush_1", "bush_2", "bush_3"}
    assert simgen.check("d").ok


def test_parameters_body_and_episodes_carry_over_and_the_source_is_untouched():
    body = simgen.Body(radius=0.3)
    simgen.build(simgen.Family(YARD), "in", parameters={"rocks": 11}, body=body, sampling=simgen.Sampling(3))
    files = {path: path.read_bytes() for path in Path("in").rglob("*") if path.is_file()}
    world = simgen.edit("in", "remove the shed", "out").pack[0]
    assert world.object_counts["rock"] == 11
    assert world.body == body
    assert len(world.episodes) == 3
    assert files == {path: path.read_bytes() for path in Path("in").rglob("*") if path.is_file()}


def test_a_generated_world_still_passes_its_request_check_after_an_edit():
    simgen.generate("a 10 by 8 m yard with three crates and a bench", "in", sampling=FEW)
    assert simgen.edit("in", "remove one crate", "in", force=True).pack[0].object_counts["crate"] == 2
    assert simgen.check("in").checks["request"] == "passed"


def test_the_command_reports_in_words_and_in_json(packs, capsys):
    change = "remove the shed, add a wooden stool and move a bush to (2, 16)"
    assert run(["edit", str(packs["yard"]), change, "--out", "out"]) == 0
    said = capsys.readouterr().out
    found = changes(packs["yard"], "out")
    assert "0000: 11 preserved, 1 added, 1 removed, 1 moved, 0 resized" in said
    assert all(words in said for words in ("removed shed_1", "added stool_1", "to (2.00, 16.00)", "words: wooden"))
    assert run(["edit", str(packs["yard"]), change, "--out", "out", "--force", "--json"]) == 0
    (world,) = json.loads(capsys.readouterr().out)["worlds"]
    assert set(world["preserved"]) == found.same
    assert [each["id"] for each in world["removed"]] == ["shed_1"]
    (moved,) = world["moved"]
    assert moved["before"]["position"] == found.old[moved["id"]]["position"]
    assert moved["position"] == [2, 16, 0]
    assert world["hash"] == simgen.load_pack("out")[0].hash


def test_a_world_that_cannot_take_the_change_is_copied_and_named(packs, capsys):
    assert run(["edit", str(packs["mixed"]), "remove the shed", "--out", "out", "--json"]) == 1
    document = json.loads(capsys.readouterr().out)
    assert document["ok"] is False
    assert [world["edited"] for world in document["worlds"]] == [True, False, True]
    assert "There is no shed" in document["worlds"][1]["error"]
    assert [changes(packs["mixed"], "out", i).kinds for i in range(3)] == [
        ([], ["shed"], []),
        ([], [], []),
        ([], ["shed"], []),
    ]


def test_only_the_chosen_worlds_change(packs):
    result = simgen.edit(packs["mixed"], "remove the shed", "out", worlds=[2])
    assert result.ok is True
    assert list(result.differences) == ["0002"]
    assert [saved("out", i) == saved(packs["mixed"], i) for i in range(3)] == [True, True, False]


def test_a_change_that_breaks_the_world_is_rejected_and_its_program_kept(packs, capsys):
    assert run(["edit", str(packs["yard"]), "move the shed to (40, 40)", "--out", "out"]) == 1
    assert "shed_1" in capsys.readouterr().err
    assert not Path("out").exists()
    assert "at=(40, 40)" in Path("out.rejected.py").read_text()


def test_what_is_pushed_aside_is_reported(packs):
    result = simgen.edit(packs["yard"], "add a statue at (5, 3)", "out")
    found = changes(packs["yard"], "out")
    distance = math.dist(found.new["bench_2"]["position"], (5, 3, 0))
    assert found.changed == {"bench_2"}
    assert result.warnings["0000"] == (f"bench_2 moved {distance:.2f} m to make room.",)


def test_a_world_with_no_program_is_refused():
    simgen.write_pack([replace(base(YARD), origin=ImportOrigin("yard.pgm", "ros", "0" * 64))], "in")
    with pytest.raises(simgen.InputError, match=r"imported from yard\.pgm, so it has no program"):
        simgen.edit("in", "remove the shed", "out")


@pytest.mark.parametrize("program", [YARD.replace("(5, 3)", "(6, 3)"), YARD.replace("shed", "lost_mesh_asset")])
def test_a_world_that_its_program_no_longer_builds_is_refused(program):
    simgen.write_pack([replace(base(YARD), origin=replace(base(YARD).origin, program=program))], "in")
    with pytest.raises(simgen.InputError, match="no longer builds the world that was saved"):
        simgen.edit("in", "remove the fountain", "out")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["{yard}", " ", "--out", "out"], "The change is empty"),
        (["nowhere", "remove the shed", "--out", "out"], "nowhere"),
        (["{yard}", "remove the piano", "--out", "out"], "There is no piano"),
        (["{mixed}", "make it prettier", "--out", "out"], "--model"),
        (["{yard}", "remove the shed", "--out", "{yard}"], "--force"),
        (["{yard}", "remove the shed", "--out", "{yard}/worlds/new"], "inside the pack"),
        (["{yard}", "remove the shed", "--out", "out", "--world", "1"], "no world 1"),
        (["{yard}", "remove the shed", "--out", "out", "--model", "nonsense"], "nonsense"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(packs, capsys, arguments, message):
    assert run(["edit", *(each.format(**packs) for each in arguments), "--json"]) == 2
    assert message in json.loads(capsys.readouterr().out)["error"]
    assert not list(Path().iterdir())
    assert "shed_1" in saved(packs["yard"])


@pytest.mark.slow
@pytest.mark.parametrize("family", ["flat", pytest.param("park", marks=pytest.mark.long)])
def test_built_in_families_are_edited_alike_by_any_number_of_workers(family):
    simgen.build(family, "in", count=3, sampling=FEW)
    for workers in (1, 2):
        assert simgen.edit("in", "add a suitcase", f"out{workers}", workers=workers).ok
    for index in range(3):
        assert changes("in", "out1", index).kinds == (["suitcase"], [], [])
        assert saved("out1", index) == saved("out2", index)


def test_each_object_moves_back_along_its_own_axis():
    program = 'ground(10, 8)\nplace("chair", at=(3, 4), yaw=0)\nplace("chair", at=(7, 4), yaw=90)'
    pack = simgen.write_pack([base(program)], "chairs").path
    _, world = edited(pack, "move the chairs back 1 m")
    assert sorted(item.position[:2] for item in world.objects) == [pytest.approx((2, 4)), pytest.approx((7, 3))]


def test_a_turn_backwards_is_refused_and_not_taken_for_west(packs):
    with pytest.raises(simgen.InputError, match="does not say which way"):
        simgen.edit(packs["home"], "turn the sofa to face backwards", "out")
