"""Where a job writes, what it may do with what is there, and the refusals that protect a user's files."""

import os
from dataclasses import dataclass
from pathlib import Path

from simgen.errors import InputError
from simgen.files import ownership
from simgen.files.layouts import LAYOUTS, FolderLayout


@dataclass(frozen=True)
class OutputFolder:
    """The folder that a job writes, and its `kind`: a key of `LAYOUTS`, such as "pack" or "run".

    If one of that kind is there, `force` replaces simgen's files in it, and `resume` carries on with it.
    `inputs` are the files and folders that the job reads, which it must not replace. A folder that holds only
    a user's files is refused, unless it `is_claimed` by a job that began before they were saved.
    """

    path: Path
    kind: str
    force: bool = False
    resume: bool = False
    inputs: tuple[Path, ...] = ()
    is_claimed: bool = False

    def __post_init__(self) -> None:
        if self.force and self.resume and self.layout.grows:
            raise InputError(f"--resume goes on with the {self.kind}, and --force replaces it. Pass one of them.")
        if self.force and self.resume:
            raise InputError("--force starts again, and --resume carries on. Leave one out.")

    @property
    def layout(self) -> FolderLayout:
        return LAYOUTS[self.kind]

    @property
    def exists(self) -> bool:
        """Whether a folder of this kind is there, even a damaged one."""
        return self.layout.marks(self.path)

    @property
    def busy_message(self) -> str:
        return f"{self.path} is being written by another process. Wait for it, or choose another --out."

    def beside(self, purpose: str) -> Path:
        """A hidden folder beside it, for work in progress."""
        real = self.path.resolve()
        return real.with_name(f".{real.name}.{purpose}")

    def check(self) -> None:
        """Refuse a destination at which a job may not begin."""
        self.require_writable()
        self.require_own_kind()
        self.require_replaceable()

    def require_writable(self) -> None:
        out = self.path
        if any(path.is_symlink() and not path.exists() for path in (out, *out.parents)):
            raise InputError(f"{out} goes through a link that leads nowhere. Choose another --out.")
        if out.suffix.lower() == ".zip" and not out.is_dir():
            raise InputError(
                f"This writes a folder, so {out} would be no zip file. To zip a pack, use `simgen pack strip`."
            )
        if out.exists() and not out.is_dir():
            raise InputError(f"{out} is a file, and a {self.kind} is a folder. Choose another --out.")
        if Path.cwd().is_relative_to(out.resolve()):
            raise InputError(f"{out} holds the current folder. Give the {self.kind} a folder of its own with --out.")
        parent = next(folder for folder in out.resolve().parents if folder.exists())
        if not parent.is_dir() or not os.access(parent, os.W_OK):
            raise InputError(f"Cannot write {out}: {parent} is not a writable folder. Choose another --out.")

    def require_own_kind(self) -> None:
        """Refuse a folder that is in use for something else."""
        if not self.is_claimed and self.path.is_dir() and any(self.path.iterdir()) and not self.exists:
            raise InputError(
                f"{self.path} already exists and is not a {self.kind}, so even --force will not write in it. "
                "Choose another --out, such as a new folder within it."
            )

    def require_replaceable(self) -> None:
        """Refuse to replace an earlier result without `force`, or if the job reads from it."""
        if not self.exists:
            return
        if not self.force:
            carry_on = "--resume to go on with it, " if self.layout.grows else ""
            raise InputError(
                f"{self.path} already exists. Pass {carry_on}--force to replace it, or choose another --out."
            )
        self.require_inputs_safe()

    def require_inputs_safe(self) -> None:
        """A user's own file in the folder is safe, unless it lies where simgen writes."""
        folder = self.path.resolve()
        for given in self.inputs:
            real = given.resolve()
            if not real.is_relative_to(folder):
                continue
            files = [real / name for name in ownership.list_files(real)] if real.is_dir() else [real]
            if any(self.layout.includes(file.relative_to(folder).as_posix()) for file in files):
                raise InputError(
                    f"{given} is being read, and replacing {self.path} would replace it. Choose another --out."
                )
