import itertools
import os

import pytest

import simgen
from simgen.core.parallel.pool import Pool


def test_results_come_in_order_and_an_endless_supply_is_read_lazily():
    with Pool(2) as pool:
        assert list(itertools.islice(pool.map(abs, itertools.count(-5)), 8)) == [5, 4, 3, 2, 1, 0, 1, 2]


def test_a_dead_worker_is_an_error_and_not_a_hang():
    with Pool(2) as pool, pytest.raises(simgen.SimgenError, match="worker process died"):
        list(pool.map(os._exit, [1]))
