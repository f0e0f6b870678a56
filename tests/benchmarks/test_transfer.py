from types import SimpleNamespace

import pytest

import simgen
from benchmarks import transfer

pytestmark = pytest.mark.slow


def played(*worlds):
    rows = [SimpleNamespace(world=world, success=bool(won)) for world, row in enumerate(worlds) for won in row]
    return SimpleNamespace(results=rows)


def test_the_loss_is_paired_and_its_interval_is_over_worlds():
    # The worlds lose 50, 0 and 100 points: a deviation of 50, and Student's t for two degrees of freedom is 4.303.
    lost, spread = transfer.loss(played([1, 1], [1, 0], [1, 1]), played([1, 0], [0, 1], [0, 0]))
    assert (lost, spread) == pytest.approx((50, 4.303 * 50 / 3**0.5), abs=0.05)


@pytest.mark.parametrize(("most", "status", "verdict"), [(5, 0, ": met"), (-1, 1, ": NOT met")])
def test_it_prints_a_row_for_each_engine_and_a_verdict(divided, tmp_path, monkeypatch, capsys, most, status, verdict):
    monkeypatch.setattr(transfer, "MOST_LOST", most)
    simgen.write_pack([divided], tmp_path / "pack")
    assert transfer.main(["--policy", "oracle", "--test", str(tmp_path / "pack")]) == status
    shown = capsys.readouterr().out
    assert all(f"| {engine} | 1 | 100.0" in shown for engine in ("fast", "mujoco", "pybullet"))
    assert verdict in shown
