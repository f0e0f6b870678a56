"""Which files in an output folder are simgen's. Only those are ever replaced or removed.

Each output folder has a record, `.simgen-files.json`, of the checksums of the files that simgen wrote. A file is
simgen's while it matches that record, so one that a user has edited is the user's. A killed run or an older release
leaves no record, and ownership is then inferred from the folder's layout. docs/files.md describes the layouts.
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

Checksums = dict[str, str]
"""The checksum of each file, by its path relative to a folder."""

OWNED_FILES = ".simgen-files.json"
"""The record of the files that simgen wrote in a folder."""
SETTINGS_DIGEST = ".inputs"
"""The file with the digest of the settings of the job that filled a folder."""
PRIVATE = "job"
"""The subfolder of a pack that holds transcripts and input pictures."""
RECORDS = (f"{PRIVATE}/{OWNED_FILES}", OWNED_FILES)
"""The private subfolder has a record of its own, so that deleting it leaves no trace of its files."""
CARRIED_SKILL_MARK = "# simgen skill"
"""The start of each skill file that simgen writes beside a world's program."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FolderLayout:
    """A kind of output folder, and the paths that simgen may write in it.

    Attributes:
        kind: Its name, such as "pack".
        head: The file that marks a folder as one of this kind.
        patterns: Regular expressions for the paths of its other files.
        in_place: Whether it is written in place while its job runs. Otherwise it is published whole.
        max_lag: The most seconds by which a file that simgen wrote can be newer than the head file. None is no limit.
    """

    kind: str
    head: str
    patterns: tuple[str, ...]
    in_place: bool = False
    max_lag: float | None = 60

    @cached_property
    def pattern(self) -> str:
        """One regular expression that matches every path of this layout."""
        names = map(re.escape, (self.head, OWNED_FILES, SETTINGS_DIGEST))
        return f"(?:{'|'.join([*names, *self.patterns])})"

    def includes(self, name: str) -> bool:
        """Return whether simgen may write a file at this path, relative to the folder."""
        return re.fullmatch(self.pattern, name) is not None

    def marks(self, folder: Path) -> bool:
        """Return whether a folder is of this kind, even if it is damaged."""
        return is_marked(folder / self.head, self.kind)


_SHARED = r"meshes/[0-9a-f]{16}\.safetensors|bases/[0-9a-f]{16}\.json"
_PROGRAM = r"scene\.py|skills/[a-z]\w*\.py"
_POLICY = r"\.(?:safetensors|json|bin)"
_POOL = rf"(?:{_SHARED}|worlds/(?:[0-9a-f]{{24}}|\.[0-9a-f]{{32}})/(?:world\.json|info\.json|{_PROGRAM}))"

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
    in_place=True,
    # A run that was killed has written its logs for up to a round since its head file.
    max_lag=300,
)
_OTHERS = (
    FolderLayout("split", "split.json", (rf"(?:train|validation|test)/{PACK.pattern}",)),
    FolderLayout(
        "export",
        "export.json",
        (
            r"\d{4,}/(?:world\.(?:glb|xml|urdf|ply|blend)|map\.(?:yaml|pgm)|(?:episodes|labels)\.json|meshes/\d+\.obj)",
            # Older releases wrote some navigator modules that this one does not.
            r"policy\.(?:onnx|json)|navigator/(?:__init__|driving|memory|route|safety|scans|sketch)\.py",
        ),
    ),
    FolderLayout("asset", "asset.json", (r"parts\.json|mesh\.safetensors",)),
    FolderLayout("demo", "demo.json", (r"report\.html", rf"run/{RUN.pattern}", rf"test/{PACK.pattern}")),
    FolderLayout(
        "experiment",
        "experiment.json",
        (r"report\.html|results\.csv", rf"runs/[\w-]+/\d+/{RUN.pattern}", rf"pool/{_POOL}"),
        in_place=True,
        max_lag=None,
    ),
    FolderLayout("benchmark", "benchmark.json", (r"results\.jsonl|table\.md",), in_place=True, max_lag=None),
    FolderLayout(
        "critic-benchmark", "result.json", (r"\d{3,}-\w+-(?:good|spoiled)\.jpg",), in_place=True, max_lag=None
    ),
)
LAYOUTS = {layout.kind: layout for layout in (PACK, RUN, *_OTHERS)}


def list_files(folder: Path) -> Iterator[str]:
    """Yield the relative path of every file and link below a folder. Links are never followed."""
    for parent, subfolders, files in os.walk(folder):
        prefix = Path(parent).relative_to(folder)
        links = [name for name in subfolders if Path(parent, name).is_symlink()]
        for name in (*files, *links):
            yield (prefix / name).as_posix()


def checksums(folder: Path, names: Iterable[str]) -> Checksums:
    """Return the checksums of some files of a folder, other than its ownership records."""
    return {name: file_checksum(folder / name) for name in names if name not in RECORDS}


def read_owned_record(folder: Path) -> dict[str, list[str]] | None:
    """Return the checksums that each of simgen's files may have, or None if the folder has no readable record."""
    recorded: dict[str, list[str]] = {}
    for name in RECORDS:
        try:
            recorded |= validate(read_json(folder / name), dict[str, list[str]], folder / name)
        except InputError:
            if name == OWNED_FILES:
                return None
    return recorded


def write_owned_record(folder: Path, *versions: Mapping[str, str]) -> None:
    """Record files as simgen's. While one version of a folder replaces another, pass the checksums of both."""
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


def owned_files(folder: Path, layout: FolderLayout) -> Checksums:
    """Return the files that simgen wrote in a folder and that nobody has changed since."""
    recorded = read_owned_record(folder)
    present = list(list_files(folder))
    if recorded is None:
        owned = checksums(folder, _not_edited_later(infer_owned_files(folder, layout), folder, layout))
    else:
        listed = [name for name in present if name in recorded and _is_plain_file(folder / name)]
        owned = {name: found for name, found in checksums(folder, listed).items() if found in recorded[name]}
    # A nested run or pack that a later command has continued belongs to the user as a whole.
    nested_records = [name for name in present if name.endswith(f"/{OWNED_FILES}") and name not in RECORDS]
    taken_over = tuple(name.removesuffix(OWNED_FILES) for name in nested_records if name not in owned)
    return {name: found for name, found in owned.items() if not name.startswith(taken_over)}


def infer_owned_files(folder: Path, layout: FolderLayout) -> list[str]:
    """Return the files at paths that simgen writes, except those known to be a user's."""
    if not layout.marks(folder):
        return []
    names = [name for name in list_files(folder) if layout.includes(name) and _is_plain_file(folder / name)]
    return [name for name in names if not is_edited_code(folder / name) and not _differs_from_nested(name, folder)]


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _not_edited_later(names: list[str], folder: Path, layout: FolderLayout) -> list[str]:
    """Leave out the files that are so much newer than the head file that simgen cannot have written them."""
    if not names or layout.max_lag is None:
        return names
    latest = (folder / layout.head).stat().st_mtime + layout.max_lag
    return [name for name in names if (folder / name).stat().st_mtime <= latest]


def nested_output(name: str, folder: Path) -> Path | None:
    """Return the nested output that contains a file, such as a run within an experiment. It has its own record."""
    for parent in reversed(PurePosixPath(name).parents[:-1]):
        if parent.name != PRIVATE and (folder / parent / OWNED_FILES).is_file():
            return folder / parent
    return None


def _differs_from_nested(name: str, folder: Path) -> bool:
    """Return whether a file lies in a nested output, and does not match that output's record."""
    nested = nested_output(name, folder)
    if nested is None or name.endswith(OWNED_FILES):
        return False
    recorded = _cached_record(nested, file_stamp(nested / OWNED_FILES))
    path = folder / name
    return file_checksum(path) not in recorded.get(path.relative_to(nested).as_posix(), ())


@lru_cache(maxsize=4)
def _cached_record(folder: Path, _stamp: FileStamp) -> dict[str, list[str]]:
    return read_owned_record(folder) or {}


def is_edited_code(path: Path) -> bool:
    """Return whether a file is a world's program or skill, and differs from the original in its `world.json`."""
    is_skill = path.parent.name == "skills"
    if not is_skill and path.name != "scene.py":
        return False
    world_folder = path.parent.parent if is_skill else path.parent
    try:
        origin = json.loads((world_folder / "world.json").read_bytes())["origin"]
        text = path.read_text(encoding="utf-8")
        if not is_skill:
            return bool(text != origin["program"])
        heading, _, code = text.partition("\n")
        return not heading.startswith(CARRIED_SKILL_MARK) or all(code != skill["code"] for skill in origin["skills"])
    except (OSError, ValueError, LookupError, TypeError):
        return True


def remove_files(folder: Path, names: Iterable[str]) -> None:
    """Remove some files of a folder, and the subfolders that this leaves empty."""
    for name in names:
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in PurePosixPath(name).parents[:-1]:
                (folder / parent).rmdir()


def spare_name(path: Path) -> Path:
    """Return an unused backup path for a user's file, outside every layout: NAME.kept, NAME.kept-2 and so on."""
    suffixes = itertools.chain([".kept"], (f".kept-{number}" for number in itertools.count(2)))
    names = (path.with_name(path.name + suffix) for suffix in suffixes)
    return next(name for name in names if not os.path.lexists(name))


def set_aside(path: Path) -> Path:
    """Rename a user's file that is in simgen's way, and return its new path."""
    return path.rename(spare_name(path))


def warn_set_aside(path: Path, kept: Path) -> None:
    _log.warning("%s was not as simgen wrote it, so it is kept as %s.", path, kept.name)
