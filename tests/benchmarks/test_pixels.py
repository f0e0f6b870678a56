import pytest

import simgen
from benchmarks import pixels
from tests.presets import small_preset
from tests.scenes import world

pytestmark = pytest.mark.slow


def test_an_untrained_policy_misses_the_target_on_paths_of_the_stated_lengths(divided, capsys, monkeypatch):
    monkeypatch.setitem(pixels.PRESETS, "PointNav", small_preset("depth"))
    simgen.write_pack([divided], "train")
    simgen.write_pack([world("ground(30, 9)\nepisode((1, 1, 180), (19, 8))\nepisode((1, 1, 0), (3, 1))")], "test")
    assert not pixels.main(["--tasks", "PointNav", "--train", "train", "--test", "test", "--steps", "1"])
    out = capsys.readouterr().out
    assert "(1 of other lengths left out)" in out
    assert "64 steps" in out
    assert "MISSED" in out
    with pytest.raises(simgen.InputError, match="training worlds too"):
        pixels.main(["--train", "train", "--test", "train"])
