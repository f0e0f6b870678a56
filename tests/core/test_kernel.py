import logging
import os
import subprocess
import sys
from pathlib import Path

import simgen
from simgen.core.kernel import kernel
from simgen.core.parallel.pool import Pool
from tests.apps.studio.running import until

NOTICE = "Compiling the kernels of simgen.nav"


def compile_one(_):
    """A new kernel, as if of `simgen.nav`. It has no file, so it is never cached."""
    names = {"__name__": "simgen.nav.sample"}
    exec("def double(x):\n    return 2 * x", names)
    return kernel(names["double"])(21)


def test_a_command_says_that_it_compiles_only_while_the_cache_is_empty(tmp_path):
    Path("sample.py").write_text(
        "from simgen.core.kernel import kernel\n"
        "def double(x):\n    return 2 * x\n"
        "double.__module__ = 'simgen.nav.geodesic'\n"
    )
    script = (
        "import sample, simgen.nav.geodesic; from simgen.apps.cli.display import progress_display\n"
        "with progress_display(): sample.kernel(sample.double)(1)"
    )
    environment = {**os.environ, "PYTHONPATH": str(Path(simgen.__file__).parent.parent)}
    command = [sys.executable, "-c", script]
    cold, warm = (subprocess.run(command, env=environment, capture_output=True, text=True, check=True) for _ in "12")
    assert NOTICE in cold.stderr
    assert warm.stderr == ""


def test_a_cached_kernel_outlives_the_renaming_of_an_argument_class():
    Path("sample.py").write_text(
        "from simgen.core.kernel import kernel\n@kernel\ndef first(pair):\n    return pair.a\n"
    )
    environment = {**os.environ, "PYTHONPATH": str(Path(simgen.__file__).parent.parent)}
    for name in ("Before", "After"):
        Path("pairs.py").write_text(f"from collections import namedtuple\n{name} = namedtuple('{name}', 'a b')\n")
        script = f"import pairs, sample; print(sample.first(pairs.{name}(1, 2)))"
        assert subprocess.check_output([sys.executable, "-B", "-c", script], env=environment, text=True) == "1\n"


def test_a_worker_that_compiles_tells_its_parent(caplog):
    with caplog.at_level(logging.INFO, "simgen"), Pool(1, apart=True) as pool:
        assert list(pool.map(compile_one, [None])) == [42]
        until(lambda: NOTICE in caplog.text, 10)
