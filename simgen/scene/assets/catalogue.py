"""English nouns in the singular.

The asset catalogue: the designs in `assets/catalogue/*.yaml` and `assets/meshes/`, by category and synonym.

What the catalogue holds, for people to read.
"""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import yaml

from simgen.core.errors import InputError, nearest
from simgen.core.files import library
from simgen.core.files.checksums import FileStamp, file_stamp
from simgen.core.files.readers import QuickLoader, read_yaml, validate
from simgen.scene.assets import mesh_designs
from simgen.scene.assets.designs import AssetDesign
from simgen.scene.assets.mesh_designs import MeshDesign
from simgen.world.assets import Vec3

IRREGULAR_PLURALS = {"bookshelves": "bookshelf", "shelves": "shelf", "cacti": "cactus"}
_ADD_ONLY_S = (
    "beanie",
    "brownie",
    "cookie",
    "emu",
    "hoodie",
    "menu",
    "movie",
    "prairie",
    "smoothie",
    "valve",
    "zombie",
)
_ENDINGS = ((r"(?<=\w\w)ies$", "y"), (r"lves$", "lf"), (r"(?:(?<=ch|sh|ss)|(?<=x))es$", ""), (r"(?<=\w[^su])s$", ""))


def singular(word: str) -> str:
    """The likeliest singular of a word that is in no list."""
    if word in IRREGULAR_PLURALS:
        return IRREGULAR_PLURALS[word]
    if word.removesuffix("s") in _ADD_ONLY_S:
        return word.removesuffix("s")
    for ending, replacement in _ENDINGS:
        if (changed := re.sub(ending, replacement, word)) != word:
            return changed
    return word


def singular_candidates(name: str) -> tuple[str, ...]:
    """A name, and then each that it could be the plural of, to look up in a list."""
    return name, name.removesuffix("s"), name.removesuffix("es"), re.sub("ves$", "f", name)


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


@dataclass(frozen=True)
class AssetInfo:
    """An asset that `place` knows: its usual depth, width and height in metres, and its mass in kg.

    `origin` is "built-in", "design" for one of the user's YAML designs, or "mesh".
    """

    name: str
    size: Vec3
    mass: float
    synonyms: tuple[str, ...]
    origin: str


def list_assets(library: str | os.PathLike[str] | None = None) -> list[AssetInfo]:
    """The built-in assets and the user's, by name. `library` is a folder to look in before the usual ones."""
    if library is not None and not Path(library).is_dir():
        raise InputError(f"There is no folder {library}. Give the one that `simgen assets add --library` was given.")
    built_in, found = built_in_catalogue().designs, []
    for name, design in sorted(load_catalogue(*([] if library is None else [Path(library)])).designs.items()):
        origin = "mesh" if isinstance(design, MeshDesign) else "built-in" if design is built_in.get(name) else "design"
        found.append(AssetInfo(name, design.size(), design.mass, design.synonyms, origin))
    return found
