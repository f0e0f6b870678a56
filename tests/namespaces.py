"""Running a function of the tests in Linux namespaces of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

# It may mount, has no network but its own loopback, and all that it starts ends with it.
_UNSHARE = ["unshare", "--map-root-user", "--mount", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]


def run_apart(module, function, **environment):
    """Call a function in the current folder. The test fails if that raises, and is skipped with no namespaces."""
    probe = "ip link set lo up && mount -t tmpfs none /mnt"
    if sys.platform != "linux" or subprocess.run([*_UNSHARE, "sh", "-c", probe], capture_output=True).returncode:
        pytest.skip("This needs unshare, ip and the right to make namespaces")
    script = (
        f"import subprocess; subprocess.check_call('ip link set lo up'.split()); import {module} as m; m.{function}()"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)} | environment
    done = subprocess.run(
        [*_UNSHARE, sys.executable, "-c", script], env=environment, capture_output=True, text=True, timeout=1500
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-6000:]
