"""A simgen command that sends itself a signal just before its Nth change to a file, and otherwise prints their number.

python victim.py N SIGNAL ARGUMENTS...
"""

import itertools
import os
import signal
import sys

from simgen.apps.cli.main import main
from simgen.jobs import generation_job

CHANGES = ("os.rename", "os.mkdir", "os.link", "os.remove", "os.rmdir", "os.truncate")

if __name__ == "__main__":
    fatal, how, counter = int(sys.argv.pop(1)), int(sys.argv.pop(1)), itertools.count(1)

    def count(event, arguments):
        is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        is_cache = any(part in str(arguments[:1]) for part in ("__pycache__", ".cache"))
        if (event in CHANGES or is_write) and not is_cache and next(counter) == fatal:
            os.kill(os.getpid(), how)

    # A short job then publishes its pack several times, as a long one does.
    generation_job._CHECKPOINT_SECONDS, generation_job._WORK_PER_CHECKPOINT = 0.5, 2
    # A shell starts its background jobs deaf to Ctrl-C, and the tests may be one.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.addaudithook(count)
    try:
        main()
    finally:
        sys.stdout.write(f"{next(counter)}\n")
