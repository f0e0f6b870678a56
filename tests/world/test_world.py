from dataclasses import replace

import pytest

import simgen
from tests.scenes import world

SCENE = 'ground(8, 8)\nbox("crate", size=(1, 1, 1), at=(2, 2))\n'


def test_the_hash_ignores_how_the_same_content_was_written_and_sampled():
    reworded = world('# a note\n\nground(8.0, 8)\nbox("crate", (1, 1.0, 1), (2.00000001, 2, -0.0), yaw=360)', seed=5)
    assert reworded.hash == world(SCENE).hash
    assert reworded.episodes != world(SCENE).episodes


@pytest.mark.parametrize(
    ("old", "new"),
    [("(2, 2)", "(2.001, 2)"), ("crate", "chest"), ("(1, 1, 1)", "(1, 1, 2)"), ("8, 8", "8, 9"), ("))", "), 5)")],
)
def test_the_hash_follows_the_content(old, new):
    assert world(SCENE.replace(old, new).replace("size=", "").replace("at=", "")).hash != world(SCENE).hash


def test_a_report_is_ok_only_if_something_ran_and_nothing_failed():
    warning = simgen.Finding("bounds", "hm", severity="warning")
    assert not simgen.Report().ok
    assert simgen.Report().add("bounds", [warning]).ok
    assert not simgen.Report().add("code").add("bounds", [replace(warning, severity="error")]).ok
    assert simgen.Report().add("request", complete=False).checks["request"] == "not_run"


@pytest.mark.parametrize(
    "make",
    [
        lambda: simgen.Body(radius=-1),
        lambda: simgen.Body(height=float("nan")),
        lambda: simgen.Sampling(0),
        lambda: simgen.Sampling(length=(5, 3)),
        lambda: simgen.Sampling(heading=200),
    ],
)
def test_impossible_bodies_and_samplings_are_refused(make):
    with pytest.raises(simgen.InputError):
        make()
