import json
import os
import pickle
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import gymnasium
import pytest

import simgen
from simgen.packs.conditions import matching_indices
from tests.maps import command, ros_map
from tests.scenes import DIVIDED, family, world

PLAN = Path(__file__).parents[2] / "examples" / "floor_plan.png"


def hashes(pack):
    return [info.hash for info in pack.info]


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    """Five requests, with 6, 3, 1, 1 and 1 worlds. The last world is the first again, under another request."""
    counts = {"a yard <b>with</b> crates": 6, "two crates": 3, "Two  crates.": 1, "a crate": 1}
    worlds = [
        replace(family(f"ground(6, 6)\nplace('crate', count={n + 1})"), request=request, coder="offline").build(
            seed, sampling=simgen.Sampling(2)
        )
        for n, (request, count) in enumerate(counts.items())
        for seed in range(count)
    ]
    again = replace(worlds[0], origin=replace(worlds[0].origin, request="one crate"))
    return simgen.write_pack([*worlds, again], tmp_path_factory.mktemp("asked") / "pack")


def test_merging_keeps_the_order_and_leaves_out_repeats(asked, pack):
    merged = simgen.merge_packs([asked, pack.path, asked], "merged")
    assert hashes(merged) == hashes(asked)[:-1] + hashes(pack)
    assert merged[11] == pack[0]
    assert merged.preview(11).read_bytes() == pack.preview(0).read_bytes()
    small = simgen.write_pack([world(DIVIDED, body=simgen.Body(0.1))], "small")
    with pytest.raises(simgen.InputError, match="same `body=`"):
        simgen.merge_packs([pack, small], "mixed")
    with pytest.raises(simgen.InputError, match="which is being read"):
        simgen.merge_packs([merged, pack], "merged", force=True)


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        (["objects.crate>=3"], [9, 10]),
        (["request~TWO", "id != 7"], [6, 8, 9]),
        (["request!~crates", "coder=offline"], [10, 11]),
        (["objects.piano>0"], []),
        (["reachable_area>99"], []),
        (["verdict=none", "rooms==0", "id<2"], [0, 1]),
    ],
)
def test_conditions_choose_worlds(asked, conditions, expected):
    assert matching_indices(asked, conditions) == expected


def test_filtering_by_function_index_or_command(asked, capsys):
    assert hashes(simgen.filter_pack(asked, "some", lambda each: len(each.objects) == 2)) == hashes(asked)[6:9]
    assert hashes(simgen.filter_pack(asked, "two", [5, 1])) == [hashes(asked)[5], hashes(asked)[1]]
    for condition, cause in (
        ("objects.crat>1", "objects.crate"),
        ("id>99", "None of the 12"),
        ("rooms", "a sign"),
        ("request>2", "is text"),
    ):
        assert command("pack", "filter", asked.path, "--where", condition, "--out", "none") == 2
        assert cause in capsys.readouterr().err
    assert not Path("none").exists()


@pytest.mark.parametrize("seed", range(4))
def test_a_split_shares_no_world_and_if_asked_no_request(asked, seed):
    parts = simgen.split_pack(asked, "sets", (2, 1, 1), seed=seed)
    assert [len(part) for part in parts.values()] == [6, 3, 3]
    assert sum(len(set(hashes(part))) for part in parts.values()) == 11
    parts = simgen.split_pack(asked, "sets", (2, 1, 1), by="request", seed=seed, force=True)
    requests = sorted(sorted({each.origin.request for each in part}) for part in parts.values())
    assert requests == [["Two  crates.", "two crates"], ["a crate"], ["a yard <b>with</b> crates", "one crate"]]
    assert len(parts["train"]) == 7


def test_a_split_that_cannot_be_made_says_why(asked):
    one = simgen.filter_pack(asked, "one", range(6))
    with pytest.raises(simgen.InputError, match="falls into 1 group"):
        simgen.split_pack(one, "sets", by="request")
    assert list(simgen.split_pack(one, "sets", (5, 0, 1))) == ["train", "test"]
    assert command("pack", "split", "one", "--out", "other", "--shares", "80,20") == 2


def test_variations_stay_with_their_map():
    maps = simgen.import_maps(
        [ros_map(f"m{n}", origin=[n, 0, 0]) for n in range(2)], "maps", sampling=simgen.Sampling(2)
    )
    made = simgen.generate("3 crates", "made", base=maps, count=4, sampling=simgen.Sampling(2))
    again = simgen.import_maps("m0", "again", start=(3, 3), goal=(5, 5))
    parts = simgen.split_pack(simgen.merge_packs([maps, made, again], "all"), "sets", (1, 0, 1), by="map")
    assert [len({each.bounds for each in part}) for part in parts.values()] == [1, 1]
    assert [len(part) for part in parts.values()] == [4, 3]


def test_stripping_leaves_the_worlds_and_no_picture_or_transcript(server):
    server.script["test"] = [f"```python\n{DIVIDED}```\nA private remark."]
    made = simgen.generate("a yard", "made", image=PLAN, model="openai:test", tools=False)
    assert {"image.png", "transcript.jsonl"} <= {path.name for path in made.path.rglob("*")}
    assert command("pack", "strip", "made", "--out", "shared.zip") == 0
    with zipfile.ZipFile("shared.zip") as archive:
        assert not [name for name in archive.namelist() if "job" in name or b"private remark" in archive.read(name)]
    assert list(simgen.load_pack("shared.zip")) == list(made)


def test_the_gallery_shows_every_world_and_needs_no_network(asked):
    page = (asked.path / "index.html").read_text()
    assert page.count("<figure>") == 12
    assert page.count("offline") == 12
    assert page.count("passed code") == 12
    assert "a yard &lt;b&gt;with&lt;/b&gt; crates" in page
    assert "http" not in page
    assert "<script" not in page
    assert 'src="worlds/0011/preview.png"' in page


@pytest.mark.parametrize("nested", [False, True])
def test_a_zipped_pack_loads_as_it_is(pack, nested, capsys):
    root = (pack.path.parent, pack.path.name) if nested else (pack.path,)
    archive = Path(shutil.make_archive("pack", "zip", *root)).rename("Mes données.ZIP")
    with zipfile.ZipFile(archive, "a") as opened:
        opened.writestr("__MACOSX/manifest.json", "x")
    zipped = simgen.load_pack(archive)
    assert list(pickle.loads(pickle.dumps(zipped))) == list(pack)
    assert zipped.source == archive.absolute()
    gymnasium.make("simgen/PointNav-v0", pack=archive).reset(seed=0)
    assert command("verify", archive, "--json") == 0
    assert json.loads(capsys.readouterr().out)["ok"]


@pytest.mark.parametrize(
    "name", ["../outside", "/tmp/simgen-outside", "worlds/../../outside", "..\\outside", "C:/outside", "link"]
)
def test_no_member_of_an_archive_leads_outside(pack, name):
    with zipfile.ZipFile(shutil.make_archive("pack", "zip", pack.path), "a") as archive:
        member = zipfile.ZipInfo(name)
        member.external_attr = (0o120777 if name == "link" else 0o100644) << 16
        archive.writestr(member, "..")
    with pytest.raises(simgen.InputError, match="is a link or leads outside"):
        simgen.load_pack("pack.zip")


def test_a_bomb_a_cut_archive_and_an_archive_of_no_pack_are_refused(pack):
    with zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", bytes(80 << 20))
    whole = Path(shutil.make_archive("pack", "zip", pack.path)).read_bytes()
    Path("cut.zip").write_bytes(whole[: len(whole) // 2])
    shutil.make_archive("worlds", "zip", pack.path / "worlds")
    for name, cause in (("bomb", "would unzip to 80 MB"), ("cut", "cut short"), ("worlds", "must hold one pack")):
        with pytest.raises(simgen.InputError, match=rf"{name}\.zip .*{cause}"):
            simgen.load_pack(f"{name}.zip")


@pytest.mark.parametrize("name", ["worlds/0000/world.json", "worlds/0000/preview.png", "worlds/0000", "manifest.json"])
def test_no_link_in_a_pack_is_followed_outside_it(pack, name):
    shutil.copytree(pack.path, "linked")
    Path("linked", name).rename("secret")
    Path("linked", name).symlink_to(Path("secret").absolute())
    with pytest.raises(simgen.InputError, match="leads outside its pack"):
        simgen.strip_pack("linked", "copy")
    assert sorted(os.listdir()) == ["linked", "secret"]  # noqa: PTH208


def test_a_merge_keeps_worlds_that_differ_only_in_their_episodes():
    family = simgen.Family('ground(6, 6)\nbox("crate", (1, 1, 1), at=(3, 3))')
    first, second = (family.build(seed, sampling=simgen.Sampling(2)) for seed in (1, 2))
    assert first.hash == second.hash
    assert first.episodes != second.episodes
    packs = [simgen.write_pack([first], "a"), simgen.write_pack([second, first], "b")]
    assert list(simgen.merge_packs(packs, "merged")) == [first, second]
