"""Finding the worlds that a run was trained in. A run records their hashes, and no path."""

from contextlib import suppress
from pathlib import Path

from simgen.errors import InputError
from simgen.learn import runs
from simgen.studio.places import WorldRef, open_pack
from simgen.studio.workspace import StudioWorkspace


def training_hashes(run: Path, record: runs.RunRecord) -> set[str]:
    """The hashes of a run's training worlds: those of its pack, or for a co-evolution those of its archive."""
    if "worlds" in record.source:
        return set(record.source["worlds"])
    return set(_hashes(run / runs.ARCHIVE))


def training_place(workspace: StudioWorkspace, name: str, record: runs.RunRecord) -> WorldRef | None:
    """A training world of the run `name`, in the workspace's pack that is most like what it was trained on."""
    packs = workspace.contents().packs
    archive = (Path(name) / runs.ARCHIVE).as_posix()
    if "worlds" not in record.source:
        return WorldRef(pack=archive) if archive in packs else None
    trained = set(record.source["worlds"])
    folders = {pack: path for pack, path in packs.items() if path.is_dir()}
    # A zip file is unpacked to be read, so those come only if no folder will do.
    zipped = {pack: path for pack, path in packs.items() if pack not in folders}
    return _best_place(folders, trained) or _best_place(zipped, trained)


def _best_place(packs: dict[str, Path], trained: set[str]) -> WorldRef | None:
    best, best_overlap = None, 0.0
    for name, path in packs.items():
        hashes = _hashes(path)
        shared = trained.intersection(hashes)
        overlap = len(shared) / max(1, len(trained.union(hashes)))
        if overlap > best_overlap:
            best_overlap = overlap
            best = WorldRef(pack=name, world=next(index for index, each in enumerate(hashes) if each in shared))
    return best


def _hashes(pack: Path) -> list[str]:
    """A pack that cannot be opened has none."""
    with suppress(InputError):
        return [info.hash for info in open_pack(pack).info]
    return []
