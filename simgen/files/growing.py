"""Folders that are written in place for as long as their job runs: runs, experiments and benchmarks."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from simgen.files import ownership
from simgen.files.layouts import OWNED_FILES
from simgen.files.locking import lock_folder
from simgen.files.output import OutputFolder
from simgen.files.staging import clear_leftovers, stage_folder
from simgen.files.writing import sync


class InPlaceWriter:
    """A context in which one job, and no other, writes its output. At the end, its files are recorded as simgen's.

    If it `is_resumed`, call `reopen` before writing in the folder. Otherwise fill the folder that `begin` gives.
    """

    def __init__(self, output: OutputFolder) -> None:
        self.output = output
        self.path = output.path
        self.is_resumed = False
        self._stack = ExitStack()
        self._is_open = False
        self._users_files: ownership.Checksums = {}
        self._copies: dict[str, Path] = {}

    def __enter__(self) -> Self:
        clear_leftovers(self.output)
        with ExitStack() as stack:
            if self.path.is_dir():
                stack.enter_context(lock_folder(self.path, self.output.busy_message))
            self.is_resumed = self.output.resume and (self.path / self.output.layout.head).is_file()
            if not self.is_resumed:
                self.output.check()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        # On a full disk the folder is left with no record, as after a kill, and its layout tells whose files are whose.
        with self._stack, suppress(OSError):
            if self._is_open:
                self._record_files()

    @contextmanager
    def begin(self) -> Iterator[Path]:
        """A hidden folder for the first files. What is at the output stays until the block has finished."""
        with stage_folder(replace(self.output, is_claimed=True)) as staging:
            # If the output does not exist, this folder becomes it, and the lock goes along.
            self._stack.enter_context(lock_folder(staging, self.output.busy_message))
            yield staging
        self.reopen()

    def reopen(self) -> None:
        """Make a copy of each file that a user has edited, or has saved where the job may write."""
        owned = ownership.owned_files(self.path, self.output.layout)
        names = ownership.infer_owned_files(self.path, self.output.layout)
        self._users_files = ownership.checksums(self.path, (name for name in names if name not in owned))
        for name in self._users_files:
            # A run within an experiment does this for itself when it is resumed.
            if ownership.nested_output(name, self.path) is None:
                self._copies[name] = ownership.spare_name(self.path / name)
                shutil.copy2(self.path / name, self._copies[name])
                sync(self._copies[name])
        # The record would soon be out of date.
        (self.path / OWNED_FILES).unlink(missing_ok=True)
        self._is_open = True

    def _record_files(self) -> None:
        """A user's file that the job has left alone is still the user's, and needs no copy."""
        files = ownership.checksums(self.path, ownership.infer_owned_files(self.path, self.output.layout))
        untouched = {name for name, checksum in self._users_files.items() if files.get(name) == checksum}
        ownership.write_owned_record(self.path, {name: files[name] for name in files.keys() - untouched})
        for name, copy in self._copies.items():
            if name in untouched:
                copy.unlink(missing_ok=True)
            else:
                ownership.warn_set_aside(self.path / name, copy)
