import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

import simgen
from tests.scenes import attempt, world


def test_worlds_come_back_whole_from_a_moved_pack(pack, varied, tmp_path):
    moved = simgen.load_pack(shutil.copytree(pack.path, tmp_path / "é moved"))
    assert list(moved) == varied
    assert moved[-2:] == varied[-2:]
    assert [(info.hash, info.objects) for info in moved.info] == [(w.hash, w.object_counts) for w in varied]
    with Image.open(moved.preview(0)) as picture:
        assert picture.size == (640, 480)


def test_a_worlds_origin_builds_it_again(pack):
    stored = pack[0]
    program = (pack.preview(0).parent / "scene.py").read_text()
    assert simgen.Family(program).build(stored.origin.seed, stored.origin.parameters).hash == stored.hash


def test_loading_runs_no_code(divided):
    booby = replace(divided, origin=replace(divided.origin, program="open('ran', 'w')"))
    assert simgen.check(simgen.write_pack([booby], "out")).ok
    assert not Path("ran").exists()


def edit(path, change):
    data = json.loads(path.read_text())
    # With it, every change would be refused for that one reason.
    del data["checksum"]
    change(data)
    path.write_text(json.dumps(data))


@pytest.mark.parametrize(
    ("file", "change", "words"),
    [
        ("manifest.json", lambda data: data.update(version=4), "Upgrade simgen"),
        ("manifest.json", lambda data: data["body"].update(radius=2), "does not match the manifest"),
        ("manifest.json", lambda data: data["worlds"][0]["objects"].update(wall=9), "does not match the manifest"),
        ("manifest.json", lambda data: data.pop("format"), "not a pack"),
        ("manifest.json", lambda data: data["worlds"][0].update(id="../.."), "worlds.0.id"),
        ("manifest.json", lambda data: data["body"].update(radius=-1), "not a usable body"),
        ("worlds/0000/world.json", lambda data: data["objects"][0].update(yaw=1), "edited or damaged"),
        ("worlds/0000/world.json", lambda data: data["episodes"].clear(), "edited or damaged"),
        ("worlds/0000/world.json", lambda data: data["episodes"][0].update(goal=[float("nan"), 1]), "finite"),
        ("worlds/0000/world.json", lambda data: data["assets"].clear(), "assets are missing"),
    ],
)
def test_damage_is_named(divided, file, change, words):
    edit(simgen.write_pack([divided], "out").path / file, change)
    with pytest.raises(simgen.InputError, match=words):
        simgen.load_pack("out")[0]


def test_a_truncated_or_missing_file_is_named(divided):
    stored = simgen.write_pack([divided], "out").preview(0).with_name("world.json")
    stored.write_bytes(stored.read_bytes()[:99])
    with pytest.raises(simgen.InputError, match=r"world\.json is damaged"):
        simgen.load_pack("out")[0]
    stored.unlink()
    with pytest.raises(simgen.InputError, match=r"Cannot read .*world\.json"):
        simgen.load_pack("out")[0]


def test_a_failure_midway_leaves_the_old_pack_and_no_litter(divided, varied, tmp_path):
    def interrupted():
        yield varied[0]
        raise KeyboardInterrupt

    simgen.write_pack([divided], "out")
    with pytest.raises(KeyboardInterrupt):
        simgen.write_pack(interrupted(), "out", force=True)
    assert list(simgen.load_pack("out")) == [divided]
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_force_replaces_a_pack_and_nothing_else(divided, varied, tmp_path):
    simgen.write_pack(varied[:2], "out")
    with pytest.raises(simgen.InputError, match="force=True"):
        simgen.write_pack([divided], "out")
    assert list(simgen.write_pack([divided], "out", force=True)) == [divided]
    assert not Path("out/worlds/0001").exists()
    (tmp_path / "thesis").mkdir()
    (tmp_path / "thesis" / "manifest.json").write_text("{}")
    for precious in ("thesis", "thesis/manifest.json", ".", "thesis/manifest.json/inside"):
        with pytest.raises(simgen.InputError):
            simgen.write_pack([divided], precious, force=True)
    assert (tmp_path / "thesis" / "manifest.json").read_text() == "{}"


def test_only_valid_worlds_for_one_body_go_in(divided):
    broken = attempt("ground(8, 8)\nbox('a', (1, 1, 1), (4, 4, 3))").world
    for worlds in ([], [broken], [divided, world("ground(8, 8)", body=simgen.Body(0.3))]):
        with pytest.raises(simgen.InputError):
            simgen.write_pack(worlds, "out")
    assert not Path("out").exists()
