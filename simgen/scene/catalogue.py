"""The asset catalogue: the designs in `assets/catalogue/*.yaml` and `assets/meshes/`, by category and synonym."""

import hashlib
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import yaml

from simgen.errors import InputError, nearest
from simgen.files import library
from simgen.files.reading import QuickLoader, read_yaml, validate
from simgen.files.stamps import FileStamp, file_stamp
from simgen.scene import mesh_designs
from simgen.scene.designs import AssetDesign
from simgen.scene.plurals import singular_candidates

_TREES = ("tree", "oak", "pine", "birch", "dead_tree")
SUBCATEGORIES = {"tree": _TREES, "rock": ("boulder",), "chair": ("armchair",), "crate": ("cardboard_box",)}


class Catalogue:
    """Designs by category, and the category that each name or synonym means."""

    def __init__(self, designs: dict[str, AssetDesign]) -> None:
        self.designs = designs
        self.names = {normalize_name(word): name for name, design in designs.items() for word in design.synonyms}
        self.names.update({name: name for name in designs})

    def find(self, name: str) -> str | None:
        """The category that a name or a synonym means, in the singular or the plural."""
        return next(
            (self.names[form] for form in singular_candidates(normalize_name(name)) if form in self.names), None
        )

    def category(self, name: str) -> str:
        if (found := self.find(name)) is not None:
            return found
        close = dict.fromkeys(self.names[match] for match in nearest(normalize_name(name), self.names, 8))
        raise InputError(
            f"Unknown asset {name!r}. The nearest are: {', '.join(list(close)[:3])}. "
            f"For something that the catalogue lacks, use box({name!r}, size=(x, y, z))."
        )


def normalize_name(words: str) -> str:
    """`Dining table` as `dining_table`."""
    return re.sub(r"[\s-]+", "_", words.strip().lower())


def is_a(category: str, name: str) -> bool:
    """Whether whoever asks for some of `name` would count this among them, as an armchair among chairs."""
    ends_alike = category.endswith(f"_{name}") and category not in ("flower_bed", "kitchen_sink", "reception_desk")
    return ends_alike or category in (name, *SUBCATEGORIES.get(name, ()))


def load_catalogue(*libraries: Path) -> Catalogue:
    """The built-in designs, with the user's laid over them, and those of any other `libraries` over all."""
    roots = reversed([*(path.resolve() for path in libraries), *library.roots()])
    return _read(_stamped([path for root in roots for path in _yaml_files(root) + mesh_designs.heads(root)]))


def library_digest() -> str:
    """Of the designs and tables that scenes are built from now, the user's included."""
    files = [
        path
        for root in library.roots()
        for path in (*_yaml_files(root), *mesh_designs.heads(root), *sorted(root.glob("assets/*.yaml")))
    ]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def built_in_catalogue() -> Catalogue:
    return _read(_stamped(_yaml_files(library.BUILT_IN.resolve())))


def _yaml_files(root: Path) -> list[Path]:
    return sorted(root.glob("assets/catalogue/*.yaml"))


def _stamped(paths: list[Path]) -> tuple[tuple[Path, FileStamp], ...]:
    return tuple((path, file_stamp(path)) for path in paths)


@lru_cache(maxsize=4)
def _read(files: tuple[tuple[Path, FileStamp], ...]) -> Catalogue:
    return Catalogue({normalize_name(name): design for file in files for name, design in _designs(*file).items()})


@lru_cache(maxsize=4096)
def _designs(path: Path, _: FileStamp) -> dict[str, AssetDesign]:
    if path.name == mesh_designs.HEAD:
        return {path.parent.name: mesh_designs.read_design(path)}
    # Every worker reads the built-in files. libyaml is several times quicker, but explains mistakes less well.
    if path.is_relative_to(library.BUILT_IN.resolve() / "assets"):
        with suppress(yaml.YAMLError):
            return validate(yaml.load(path.read_bytes(), QuickLoader), dict[str, AssetDesign], path)
    return read_yaml(path, dict[str, AssetDesign])
