"""Curricula as files."""

from pathlib import Path

import pytest

import simgen
from simgen.curriculum.spec import load_curriculum


@pytest.mark.slow
def test_the_built_in_ladder_has_eight_levels_of_different_structure():
    levels = load_curriculum("ladder").levels
    worlds = [
        simgen.generate(stage.request, f"out{n}", sampling=stage.sampling(5))[0] for n, stage in enumerate(levels)
    ]
    assert [len(world.rooms) for world in worlds] == [0, 0, 0, 0, 3, 5, 9, 0]
    assert "partition" in worlds[2].object_counts
    assert "dead_end" in worlds[3].object_counts
    assert worlds[7].object_counts["wall"] > 10


def test_the_reference_has_the_published_levels():
    levels = load_curriculum("reference").levels
    assert [stage.path for stage in levels] == [
        (4, 8),
        (6, 10),
        (8, 14),
        (10, 18),
        (12, 22),
        (15, 26),
        (20, 30),
        (25, 35),
    ]
    assert [stage.heading for stage in levels] == [15, 30, 45, 60, 90, 120, 150, 180]
    assert [stage.set["density"] for stage in levels] == [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35]
    assert [stage.threshold for stage in levels] == [0.8, 0.75, 0.7, 0.65, 0.6, 0.55, 0.5, 0.45]


def test_the_references_density_is_the_share_of_the_ground_that_is_covered():
    stage = load_curriculum("reference").levels[4]
    world = simgen.load_family(stage.family).build(0, stage.set)
    covered = sum(item.asset.size[0] * item.asset.size[1] for item in world.objects if not item.fixed)
    assert covered / stage.set["size"] ** 2 == pytest.approx(0.2, abs=0.01)


class Each(simgen.Teacher):
    def orders(self, rng):
        return [self.course.draw(0, source) for source in range(self.course.ordered, len(self.course.names))]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["indoor", "urban", "objectnav", "reference"])
def test_every_source_of_a_built_in_curriculum_gives_a_world(name):
    spec = load_curriculum(name)
    run = simgen.coevolve(name, "run", teacher=f"{__name__}:Each", steps=1)
    assert len(simgen.load_pack(run.path / "archive")) == len(spec.levels) + len(spec.space)


MAZE = "levels: [{request: a maze}]\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("levels: [{request: a maze, treshold: 0.5}]", "levels.0.treshold: unknown key; the nearest is 'threshold'"),
        ("levels:\n  - request: a maze\n    threshold: 80", "levels.0.threshold"),
        ("levels:\n  - request: a maze\n    path: [9, 3]", "low < high"),
        ("levels:\n  - request: a maze\n  - request: a sense of dread", "levels.1.*understood nothing"),
        ("levels:\n  - request: a maze\n  - request: 9999 crates", "Ask for fewer"),
        ("levels: [{name: empty}]", "levels.0.*either a request"),
        ("levels: [{family: mase}]", "levels.0.*'maze'"),
        ("levels: [{family: maze, set: {loop: 0.1}}]", "levels.0.*'loops'"),
        ("levels: [{family: maze, set: {loops: [0, 7]}}]", "levels.0.*loops"),
        ("levels: [{family: maze, set: {loops: [1, 0]}}]", "levels.0.set.loops.*range"),
        (MAZE + "spase: []", "spase: unknown key; the nearest is 'space'"),
        (MAZE + "space: [{family: maze, pat: [1, 2]}]", "space.0.pat: unknown key; the nearest is 'path'"),
        (MAZE + "teachers: {plr: {stalenes: 0}}", "teachers.plr.stalenes: unknown key; the nearest is 'staleness'"),
        (MAZE + "teachers: {fronteer: {}}", "teachers.*'frontier'"),
        (MAZE + "environment: {max_step: 9}", "max_steps"),
        (MAZE + "task: Flying", "Flying"),
        (MAZE + "steps: 1\nsteps: 2", "line 3.*given twice"),
        (MAZE + "learner: huge", "Unknown learner preset"),
        (MAZE + "learner: rules", "`learner_model="),
        ("levels: []", "at least 1"),
        ("levels: [", "not valid YAML"),
        ("", "expected keys"),
    ],
)
def test_a_bad_curriculum_is_explained_before_anything_is_written(text, words):
    Path("bad.yaml").write_text(text)
    with pytest.raises(simgen.InputError, match=words):
        simgen.coevolve("bad.yaml", "run")
    assert [path.name for path in Path().iterdir()] == ["bad.yaml"]
