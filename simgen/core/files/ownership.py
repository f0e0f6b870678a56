"""The kinds of folder that simgen writes, and the paths that it may write in each. docs/formats.md describes them.

Telling the files that simgen wrote from a user's, so that only the first are ever replaced or removed.

A file is simgen's while it has the checksum that its folder's record gives. One that a user has edited is the user's.
"""

import itertools
import json
import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath

from simgen.core.errors import InputError
from simgen.core.files.checksums import FileStamp, file_checksum, file_stamp
from simgen.core.files.readers import read_json, validate
from simgen.core.files.writers import is_marked, write_json

OWNED_FILES = ".simgen-files.json"
"""The record of the files that simgen wrote in a folder."""
SETTINGS_DIGEST = ".inputs"
"""The digest of the settings of the job that filled a folder."""
PRIVATE = "job"
"""The subfolder of a pack that holds transcripts and input pictures."""


@dataclass(frozen=True)
class FolderLayout:
    """A kind of folder: the `head` file that marks it, and regular expressions for the paths of its other files.

    A folder that `grows` is written in place for as long as its job runs. Any other is written whole.
    """

    kind: str
    head: str
    patterns: tuple[str, ...]
    grows: bool = False

    @cached_property
    def pattern(self) -> str:
        names = map(re.escape, (self.head, OWNED_FILES, SETTINGS_DIGEST))
        return f"(?:{'|'.join([*names, *self.patterns])})"

    def includes(self, name: str) -> bool:
        """Whether simgen may write a file of that path from the folder."""
        return re.fullmatch(self.pattern, name) is not None

    def marks(self, folder: Path) -> bool:
        """Whether a folder is of this kind, even if it is damaged."""
        return is_marked(folder / self.head, self.kind)


_SHARED = r"meshes/[0-9a-f]{16}\.safetensors|bases/[0-9a-f]{16}\.json"
_PROGRAM = r"scene\.py|skills/[a-z]\w*\.py"
_POLICY = r"\.(?:safetensors|json|bin)"

PACK = FolderLayout(
    "pack",
    "manifest.json",
    (
        r"contact-sheet\.jpg|index\.html",
        _SHARED,
        rf"worlds/\d{{4,}}/(?:world\.json|preview\.png|free-space\.png|{_PROGRAM})",
        rf"{PRIVATE}/(?:job\.json|\.gitignore|{re.escape(OWNED_FILES)})",
        rf"{PRIVATE}/[0-9a-f]{{12}}/(?:(?:journal|transcript|replies)\.jsonl|(?:image|overlay)\.png|rejected\.py)",
    ),
)
_POOL = rf"(?:{_SHARED}|worlds/(?:[0-9a-f]{{24}}|\.[0-9a-f]{{32}})/(?:world\.json|info\.json|{_PROGRAM}))"
RUN = FolderLayout(
    "run",
    "run.json",
    (
        rf"(?:policy|optimiser|(?:checkpoints|snapshots)/\d+){_POLICY}",
        r"progress\.csv|tensorboard/events\.out\.tfevents\.\d+\.simgen",
        r"(?:rounds|transcript)\.jsonl|programs\.json",
        rf"(?:archive|levels/\d+)/{PACK.pattern}",
        rf"\.pool/{_POOL}",
    ),
    grows=True,
)
_OTHERS = (
    FolderLayout("split", "split.json", (rf"(?:train|validation|test)/{PACK.pattern}",)),
    FolderLayout(
        "export",
        "export.json",
        (
            r"\d{4,}/(?:world\.(?:glb|xml|urdf|ply|blend)|map\.(?:yaml|pgm)|(?:episodes|labels)\.json|meshes/\d+\.obj)",
            r"policy\.(?:onnx|json)|navigator/(?:__init__|driving|memory|route|safety|scans|sketch)\.py",
        ),
    ),
    FolderLayout("asset", "asset.json", (r"parts\.json|mesh\.safetensors",)),
    FolderLayout("demo", "demo.json", (r"report\.html", rf"run/{RUN.pattern}", rf"test/{PACK.pattern}")),
    FolderLayout(
        "experiment",
        "experiment.json",
        (r"report\.html|results\.csv", rf"runs/[\w-]+/\d+/{RUN.pattern}", rf"pool/{_POOL}"),
        grows=True,
    ),
    FolderLayout("benchmark", "benchmark.json", (r"results\.jsonl|table\.md",), grows=True),
    FolderLayout("critic-benchmark", "result.json", (r"\d{3,}-\w+-(?:good|spoiled)\.jpg",), grows=True),
)
LAYOUTS = {layout.kind: layout for layout in (PACK, RUN, *_OTHERS)}


Checksums = dict[str, str]
"""The checksum of each file, by its path from a folder."""

RECORDS = (f"{PRIVATE}/{OWNED_FILES}", OWNED_FILES)
"""The private subfolder has a record of its own, so that deleting it leaves no trace of its files."""

CARRIED_SKILL_MARK = "# simgen skill"

# In a folder that is written whole, no file of simgen's is so much newer than the head.
_EDITED_AFTER_SECONDS = 60
# A run that was killed has written its logs for up to a round since its head.
_RUN_EDITED_AFTER_SECONDS = 300
_log = logging.getLogger(__name__)


def list_files(folder: Path) -> Iterator[str]:
    """The path from a folder of everything in it but its subfolders. Links are listed, and never followed."""
    for parent, subfolders, files in os.walk(folder):
        prefix = Path(parent).relative_to(folder)
        links = [name for name in subfolders if Path(parent, name).is_symlink()]
        for name in (*files, *links):
            yield (prefix / name).as_posix()


def checksums(folder: Path, names: Iterable[str]) -> Checksums:
    return {name: file_checksum(folder / name) for name in names if name not in RECORDS}


def owned_files(folder: Path, layout: FolderLayout) -> Checksums:
    """The files that simgen wrote and that nobody has changed since."""
    recorded = read_owned_record(folder)
    present = list(list_files(folder))
    if recorded is None:
        owned = checksums(folder, _unedited(infer_owned_files(folder, layout), folder, layout))
    else:
        listed = [name for name in present if name in recorded and _is_plain_file(folder / name)]
        owned = {name: found for name, found in checksums(folder, listed).items() if found in recorded[name]}
    # A run or pack within it that a later command has carried on is the user's as a whole.
    nested = [name for name in present if name.endswith(f"/{OWNED_FILES}") and name not in RECORDS]
    taken_over = tuple(name.removesuffix(OWNED_FILES) for name in nested if name not in owned)
    return {name: found for name, found in owned.items() if not name.startswith(taken_over)}


def read_owned_record(folder: Path) -> dict[str, list[str]] | None:
    """The checksums that each of simgen's files may have. None if the folder has no readable record."""
    recorded: dict[str, list[str]] = {}
    for name in RECORDS:
        try:
            recorded |= validate(read_json(folder / name), dict[str, list[str]], folder / name)
        except InputError:
            if name == OWNED_FILES:
                return None
    return recorded


def write_owned_record(folder: Path, *versions: Mapping[str, str]) -> None:
    """Record files as simgen's. While one version of a folder replaces another, both are given."""
    public: dict[str, list[str]] = {}
    private: dict[str, list[str]] = {}
    for name in sorted(set().union(*versions)):
        record = private if name.startswith(f"{PRIVATE}/") else public
        record[name] = sorted({version[name] for version in versions if name in version})
    if private:
        (folder / PRIVATE).mkdir(exist_ok=True)
        write_json(folder / PRIVATE / OWNED_FILES, private, indent=None)
    elif not (folder / PRIVATE).is_symlink() and (folder / PRIVATE / OWNED_FILES).is_file():
        remove_files(folder, [f"{PRIVATE}/{OWNED_FILES}"])
    write_json(folder / OWNED_FILES, public, indent=None)


def remove_files(folder: Path, names: Iterable[str]) -> None:
    """Remove some files, and the subfolders that this leaves empty."""
    for name in names:
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in PurePosixPath(name).parents[:-1]:
                (folder / parent).rmdir()


def spare_name(path: Path) -> Path:
    """An unused name beside a user's file, at which simgen will never write."""
    suffixes = itertools.chain([".kept"], (f".kept-{number}" for number in itertools.count(2)))
    names = (path.with_name(path.name + suffix) for suffix in suffixes)
    return next(name for name in names if not os.path.lexists(name))


def set_aside(path: Path) -> Path:
    """Rename what is in simgen's way and is not simgen's. Gives its new path."""
    return path.rename(spare_name(path))


def warn_set_aside(path: Path, kept: Path) -> None:
    _log.warning("%s was not as simgen wrote it, so it is kept as %s.", path, kept.name)


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def infer_owned_files(folder: Path, layout: FolderLayout) -> list[str]:
    """The files that look like simgen's. That decides in a folder with no record, as earlier versions wrote them."""
    if not layout.marks(folder):
        return []
    names = [name for name in list_files(folder) if layout.includes(name) and _is_plain_file(folder / name)]
    names = [name for name in names if not is_edited_code(folder / name)]
    names = [name for name in names if not _is_disowned(name, folder)]
    return names if layout.grows else _unedited(names, folder, layout)


def _unedited(names: list[str], folder: Path, layout: FolderLayout) -> list[str]:
    """Those of some files that are not much newer than the head, and so were not changed after simgen's last write."""
    # The runs of an experiment or a benchmark go on for hours after its head was written.
    if not names or (layout.grows and layout.kind != "run"):
        return names
    allowed = _RUN_EDITED_AFTER_SECONDS if layout.grows else _EDITED_AFTER_SECONDS
    latest = (folder / layout.head).stat().st_mtime + allowed
    return [name for name in names if (folder / name).stat().st_mtime <= latest]


def nested_output(name: str, folder: Path) -> Path | None:
    """The subfolder with a record of its own in which a file lies, such as a run of an experiment."""
    parents = (folder / parent for parent in reversed(PurePosixPath(name).parents[:-1]) if parent.name != PRIVATE)
    return next((parent for parent in parents if (parent / OWNED_FILES).is_file()), None)


def _is_disowned(name: str, folder: Path) -> bool:
    """Whether the record of a nested output shows that a file is a user's."""
    nested = nested_output(name, folder)
    if nested is None or name.endswith(OWNED_FILES):
        return False
    recorded = _cached_record(nested, file_stamp(nested / OWNED_FILES))
    return file_checksum(folder / name) not in recorded.get((folder / name).relative_to(nested).as_posix(), ())


@lru_cache(maxsize=4)
def _cached_record(folder: Path, _: FileStamp) -> dict[str, list[str]]:
    return read_owned_record(folder) or {}


def is_edited_code(path: Path) -> bool:
    """Whether a world's program or one of its skills differs from the original in its `world.json`."""
    is_skill = path.parent.name == "skills"
    if not (is_skill or path.name == "scene.py"):
        return False
    world_folder = path.parent.parent if is_skill else path.parent
    try:
        origin = json.loads((world_folder / "world.json").read_bytes())["origin"]
        text = path.read_text(encoding="utf-8")
        if not is_skill:
            return bool(text != origin["program"])
        heading, _, code = text.partition("\n")
        return not heading.startswith(CARRIED_SKILL_MARK) or all(code != each["code"] for each in origin["skills"])
    except (OSError, ValueError, LookupError, TypeError):
        return True
