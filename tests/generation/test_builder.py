import pickle
from dataclasses import replace

import pytest

import simgen
from simgen.generation.builder import Recipe
from tests.scenes import family

SOMETIMES = "ground(8, 8)\nbox('a', (1, 1, 1), (random.uniform(1, 7), 4, 0 if random.random() < {} else 1))"


def hashes(pack):
    return [info.hash for info in pack.info]


@pytest.mark.slow
def test_count_means_valid_worlds_and_workers_do_not_change_them():
    notes = []
    alone = simgen.build(family(SOMETIMES.format(0.5)), "one", count=8, progress=lambda *report: notes.append(report))
    assert len(set(hashes(alone))) == 8
    assert simgen.check(alone).ok
    assert notes[-1][1:3] == (8, 8)
    assert "rejected" in notes[-1][3]
    assert list(simgen.build(family(SOMETIMES.format(0.5)), "three", count=8, workers=3)) == list(alone)


def test_packs_with_neighbouring_seeds_share_no_world():
    first, second = (simgen.build("maze", f"out{seed}", count=4, seed=seed) for seed in (0, 1))
    assert not set(hashes(first)) & set(hashes(second))
    assert second[0].hash == simgen.load_family("maze").build(1).hash


@pytest.mark.parametrize(
    ("code", "most"),
    [
        ("x = (", 1),
        ("ground(8, 8)\nbox('a', (1, 1, 1), (4, 4, 1))", 2),
        (SOMETIMES.format(0), 12),
        pytest.param(SOMETIMES.format(0.14), 92, marks=pytest.mark.slow),
    ],
    ids=["crashes", "always the same", "never valid", "seldom valid"],
)
def test_retries_are_bounded(code, most, monkeypatch, tmp_path):
    tried, attempt = [], Recipe.attempt
    monkeypatch.setattr(Recipe, "attempt", lambda self, n: tried.append(n) or attempt(self, n))
    with pytest.raises(simgen.RejectedError) as raised:
        simgen.build(family(code), "out", count=20, seed=2, sampling=simgen.Sampling(1))
    assert len(tried) == most
    assert pickle.loads(pickle.dumps(raised.value)).report.errors
    assert list(tmp_path.iterdir()) == []


def test_warnings_and_skipped_crashes_are_told_once(caplog):
    simgen.build(family("ground(12, 8)\nwall((9, 0), (9, 8))\nx = 1 / random.randint(0, 3)"), "out", count=9)
    assert caplog.text.count("is cut off") == 1
    assert caplog.text.count("was skipped: error (code, line 3)") == 1


def test_identical_worlds_are_pointed_out(caplog):
    assert len(simgen.build(family("ground(8, 8)"), "out", count=3)) == 3
    assert "Only 1 of the 3 worlds differ" in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name == "maze" else pytest.mark.long) for name in simgen.list_families()]
)
def test_built_in_families_are_valid_at_the_ends_of_their_parameters(name):
    loaded = simgen.load_family(name)
    assert loaded.parameters
    for parameter in loaded.parameters.values():
        for value in {parameter.low, parameter.high} - {None}:
            trials = (loaded.attempt(seed, {parameter.name: value}, sampling=simgen.Sampling(2)) for seed in range(3))
            assert any(trial.report.ok for trial in trials), (parameter.name, value)


def test_a_users_family_is_found_first_and_a_wrong_name_gets_a_hint(tmp_path, monkeypatch):
    (tmp_path / "lab" / "assets" / "families").mkdir(parents=True)
    (tmp_path / "lab" / "assets" / "families" / "maze.py").write_text("ground(5, 6)")
    monkeypatch.setenv("SIMGEN_PATH", str(tmp_path / "lab"))
    assert simgen.load_family("maze").build().bounds == (0, 0, 5, 6)
    with pytest.raises(simgen.InputError, match="Did you mean 'flat'"):
        simgen.load_family("flats")


def test_checking_a_pack_measures_again_and_does_not_trust_its_report(divided):
    moved = replace(divided.objects[0], position=(6, 6.5, 0))
    outcome = simgen.check(simgen.write_pack([divided, replace(divided, objects=(moved,))], "out"))
    assert not outcome.ok
    assert outcome.checks["bounds"] == "failed"
    assert outcome.checks["critic"] == "not_run"
    assert [finding["world"] for finding in outcome.as_dict()["findings"]] == ["0001"]
