"""Closing the terminal saves a run, as Ctrl-C does."""

import os
import pty
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import simgen
from simgen.apps.cli import main
from tests.presets import small_preset

# The terminal becomes that of the command, so closing it sends SIGHUP and makes printing fail.
IN_TERMINAL = """import fcntl, signal, sys, termios
from simgen.apps.cli.main import main
from simgen.learn import trainer
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
trainer._CHECKPOINT_SECONDS = 1e9
main()
"""


def rounds_logged():
    log = Path("run/progress.csv")
    return len(log.read_text().splitlines()) - 1 if log.exists() else 0


@pytest.mark.slow
def test_a_run_is_saved_when_its_terminal_closes(divided):
    simgen.write_pack([divided], "pack")
    words = ["train", "pack", "--out", "run", "--steps", "100000000", "--learner", small_preset()]
    terminal, its_end = pty.openpty()
    arguments = [sys.executable, "-c", IN_TERMINAL, *words]
    with subprocess.Popen(arguments, stdin=its_end, stdout=its_end, stderr=its_end, start_new_session=True) as training:
        try:
            while rounds_logged() < 4:
                assert training.poll() is None
                if select.select([terminal], [], [], 0.05)[0]:
                    os.read(terminal, 1 << 16)
            os.close(its_end)
            os.close(terminal)
            training.wait(60)
        finally:
            training.kill()
    assert simgen.load_run("run").steps >= 3 * 64


def test_under_nohup_the_signal_stays_ignored(monkeypatch):
    handlers = {}
    monkeypatch.setattr(signal, "getsignal", lambda number: signal.SIG_IGN)
    monkeypatch.setattr(signal, "signal", handlers.__setitem__)
    monkeypatch.setattr(sys, "argv", ["simgen", "--version"])
    with pytest.raises(SystemExit):
        main.main()
    assert list(handlers) == [signal.SIGTERM]
