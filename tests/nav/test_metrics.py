import math

import numpy as np
import pytest

from simgen.nav.metrics import ndtw, path_efficiency, soft_spl

ROUTE = np.array([(0.0, 0.0), (1.0, 0.0)])
ALONG = np.array([(0.25 * step, 0.0) for step in range(5)])


def test_spl_and_soft_spl_by_hand():
    assert path_efficiency(4.0, 8.0) == 0.5
    assert path_efficiency(4.0, 3.0) == 1
    assert path_efficiency(0.0, 0.0) == 1
    assert soft_spl(4, 8, remaining=1) == 0.75 * 0.5
    assert soft_spl(4, 8, remaining=6) == 0


def test_ndtw_by_hand():
    assert ndtw(ALONG, ROUTE, 1.0) == 1
    assert ndtw(ALONG + np.array([0, 0.5]), ROUTE, 2.0) == pytest.approx(math.exp(-5 * 0.5 / (2 * 5)))
    assert ndtw(ALONG[:1], ROUTE, 1.0) == pytest.approx(math.exp(-(0.25 + 0.5 + 0.75 + 1) / 5))


def test_turning_on_the_spot_does_not_change_ndtw():
    aside = ALONG + np.array([0, 0.5])
    assert ndtw(np.repeat(aside, 7, axis=0), ROUTE, 1.0) == ndtw(aside, ROUTE, 1.0)


@pytest.mark.parametrize("points", [2, 41])
def test_the_length_of_a_step_does_not_change_ndtw(points):
    assert ndtw(np.linspace((0, 0.5), (1, 0.5), points), ROUTE, 1.0) == pytest.approx(math.exp(-0.5))
