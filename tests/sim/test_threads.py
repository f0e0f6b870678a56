import threading

import pytest

from simgen.sim.threads import run_parallel


def test_a_helper_works_beside_the_caller_and_its_error_is_raised():
    caller, both = threading.current_thread(), threading.Barrier(2, timeout=60)

    def work():
        both.wait()
        if threading.current_thread() is not caller:
            raise KeyError("from the helper")

    with pytest.raises(KeyError, match="from the helper"):
        run_parallel(work, 2, work)
