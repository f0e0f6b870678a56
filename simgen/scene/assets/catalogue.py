"""The asset catalogue: the designs in `assets/catalogue/*.yaml` and `assets/meshes/`, and looking them up by name."""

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
from simgen.scene.assets.designs import AssetDesign
from simgen.scene.assets.mesh_designs import HEAD_FILE, MeshDesign, head_files, read_design
from simgen.world.assets import Vec3

SUBCATEGORIES = {
    "tree": ("tree", "oak", "pine", "birch", "dead_tree"),
    "rock": ("boulder",),
    "chair": ("armchair",),
    "crate": ("cardboard_box",),
}
# A dining_table is a table, but a flower_bed is not a bed.
_MISLEADING_NAMES = ("flower_bed", "kitchen_sink", "reception_desk")

IRREGULAR_PLURALS = {"bookshelves": "bookshelf", "shelves": "shelf", "cacti": "cactus"}
# Each rule is a pattern and its replacement. The first is for the nouns that the others would get wrong.
_SINGULAR_RULES = (
    (r"^(beanie|brownie|cookie|emu|hoodie|menu|movie|prairie|smoothie|valve|zombie)s$", r"\1"),
    (r"(?<=\w\w)ies$", "y"),
    (r"lves$", "lf"),
    (r"(?:(?<=ch|sh|ss)|(?<=x))es$", ""),
    (r"(?<=\w[^su])s$", ""),
)


def normalize_name(words: str) -> str:
    """`Dining table` as `dining_table`."""
    return re.sub(r"[\s-]+", "_", words.strip().lower())


def singular(word: str) -> str:
    """The likeliest singular of an English noun."""
    if word in IRREGULAR_PLURALS:
        return IRREGULAR_PLURALS[word]
    for pattern, replacement in _SINGULAR_RULES:
        if re.search(pattern, word):
            return re.sub(pattern, replacement, word)
    return word


def singular_candidates(name: str) -> tuple[str, ...]:
    """A name followed by its possible singular forms, to try in a lookup."""
    return name, name.removesuffix("s"), name.removesuffix("es"), re.sub("ves$", "f", name)


def is_a(category: str, name: str) -> bool:
    """Whether a category counts as a kind of `name`, as an armchair does among chairs."""
    if category == name or category in SUBCATEGORIES.get(name, ()):
        return True
    return category.endswith(f"_{name}") and category not in _MISLEADING_NAMES


class Catalogue:
    """A set of `designs` by category. `names` gives the category that each name or synonym means."""

    def __init__(self, designs: dict[str, AssetDesign]) -> None:
        self.designs = designs
        self.names = {normalize_name(word): name for name, design in designs.items() for word in design.synonyms}
        self.names.update({name: name for name in designs})

    def find(self, name: str) -> str | None:
        """The category that a name or a synonym means, in the singular or the plural. None if there is none."""
        forms = singular_candidates(normalize_name(name))
        return next((self.names[form] for form in forms if form in self.names), None)

    def category(self, name: str) -> str:
        """Like `find`, but an unknown name is an `InputError` that lists the nearest."""
        if (category := self.find(name)) is not None:
            return category
        close = dict.fromkeys(self.names[match] for match in nearest(normalize_name(name), self.names, 8))
        raise InputError(
            f"Unknown asset {name!r}. The nearest are: {', '.join(list(close)[:3])}. "
            f"For something that the catalogue lacks, use box({name!r}, size=(x, y, z))."
        )


def load_catalogue(*libraries: Path) -> Catalogue:
    """The built-in designs, overridden by the user's designs, which any extra `libraries` override in turn."""
    roots = [*(path.resolve() for path in libraries), *library.roots()]
    return _load([path for root in reversed(roots) for path in _yaml_files(root) + head_files(root)])


def built_in_catalogue() -> Catalogue:
    return _load(_yaml_files(library.BUILT_IN.resolve()))


def library_digest() -> str:
    """The SHA-256 of the designs and tables that scenes are built from, the user's included."""
    paths = [
        path
        for root in library.roots()
        for path in (*_yaml_files(root), *head_files(root), *sorted(root.glob("assets/*.yaml")))
    ]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def _yaml_files(root: Path) -> list[Path]:
    return sorted(root.glob("assets/catalogue/*.yaml"))


def _load(paths: list[Path]) -> Catalogue:
    # With the stamps in the key of the cache, a file that has changed is read again.
    return _read_catalogue(tuple((path, file_stamp(path)) for path in paths))


@lru_cache(maxsize=4)
def _read_catalogue(files: tuple[tuple[Path, FileStamp], ...]) -> Catalogue:
    return Catalogue({normalize_name(name): design for file in files for name, design in _read_designs(*file).items()})


@lru_cache(maxsize=4096)
def _read_designs(path: Path, _: FileStamp) -> dict[str, AssetDesign]:
    if path.name == HEAD_FILE:
        return {path.parent.name: read_design(path)}
    # Every worker reads the built-in files. libyaml is several times quicker, but explains mistakes less well.
    if path.is_relative_to(library.BUILT_IN.resolve() / "assets"):
        with suppress(yaml.YAMLError):
            return validate(yaml.load(path.read_bytes(), QuickLoader), dict[str, AssetDesign], path)
    return read_yaml(path, dict[str, AssetDesign])


@dataclass(frozen=True)
class AssetInfo:
    """A summary of an asset that scene programs can `place()`. `list_assets` returns these.

    Attributes:
        name: Its category, such as "dining_table".
        size: Its usual depth, width and height, in metres.
        mass: Its mass at that size, in kg.
        synonyms: Other names that `place()` takes for it.
        origin: "built-in", "design" for one of the user's YAML designs, or "mesh" for one that `add_asset` added.

    Example:
        >>> import simgen
        >>> sofa = next(asset for asset in simgen.list_assets() if asset.name == "sofa")
        >>> sofa.origin, "couch" in sofa.synonyms
        ('built-in', True)
    """

    name: str
    size: Vec3
    mass: float
    synonyms: tuple[str, ...]
    origin: str


def list_assets(library: str | os.PathLike[str] | None = None) -> list[AssetInfo]:
    """List the assets that scene programs can place: the built-in ones and the user's.

    Args:
        library: A folder to look in before the usual ones, as was given to `add_asset`.

    Returns:
        An `AssetInfo` for each, sorted by name.

    Raises:
        InputError: If `library` is not a folder, or one of the user's designs is not valid.

    Example:
        >>> import simgen
        >>> "dining_table" in [asset.name for asset in simgen.list_assets()]
        True
    """
    if library is not None and not Path(library).is_dir():
        raise InputError(f"There is no folder {library}. Give the `library=` that the assets were added to.")
    catalogue = load_catalogue() if library is None else load_catalogue(Path(library))
    built_in = built_in_catalogue().designs
    assets = []
    for name, design in sorted(catalogue.designs.items()):
        if isinstance(design, MeshDesign):
            origin = "mesh"
        elif design is built_in.get(name):
            origin = "built-in"
        else:
            origin = "design"
        assets.append(AssetInfo(name, design.size(), design.mass, design.synonyms, origin))
    return assets
