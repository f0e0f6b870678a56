"""Finding the models and meshes that an SDF file refers to. Only local files are ever opened.

`model://`, `file://`, `package://` and Fuel addresses are looked for in these places, in order:

1. For a Fuel address, its cache: `GZ_FUEL_CACHE_PATH`, `~/.gz/fuel` or `~/.ignition/fuel`.
2. The world's folder and the three above it, and `models/` and `fuel_models/` in each.
3. The folders in Gazebo's environment variables, such as `GZ_SIM_RESOURCE_PATH`.
4. `~/.gazebo/models`.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

from simgen.core.files.readers import read_text
from simgen.core.files.xml import read_xml, without_comments
from simgen.core.text import join_limited
from simgen.formats.companions import find_companion, is_network_address, quote
from simgen.formats.maps.map_data import MapError

_PATH_VARIABLES = (
    "GZ_SIM_RESOURCE_PATH",
    "IGN_GAZEBO_RESOURCE_PATH",
    "GAZEBO_MODEL_PATH",
    "GAZEBO_RESOURCE_PATH",
    "SDF_PATH",
)
_FUEL_CACHE_VARIABLES = ("GZ_FUEL_CACHE_PATH", "IGN_FUEL_CACHE_PATH")
_PACKAGE_DEPTH = 3
"""A world may lie this many folders below the root of its package."""
_FUEL_ADDRESS = re.compile(
    r"https?://(?P<host>[^/]+)/(?:[\d.]+/)?(?P<owner>[^/]+)/models/(?P<name>[^/]+)"
    r"(?:/(?P<version>\d+|tip))?(?:/files)?(?:/(?P<file>.*))?"
)
# Gazebo's parser accepts invalid XML in a model.config, such as a bare &, so this element is found by a pattern.
_CONFIG_ENTRY = re.compile(r"<sdf\b([^>]*)>\s*([^<>]+?)\s*</sdf\s*>")
_GROUND_PLANE = (
    "<model name='ground_plane'><static>true</static>"
    "<link name='link'><collision name='collision'><geometry><plane/></geometry></collision></link></model>"
)
_MAX_LISTED = 100


class SdfResolver:
    """A resolver for the URIs in the world at `path`, which looks where Gazebo would.

    In each method, `folder` is the folder of the file that contains the URI. Missing URIs are recorded, and
    `check_all_found` reports them all at once.
    """

    def __init__(self, path: Path) -> None:
        self._roots = _search_path(path.absolute().parent)
        self._models: dict[tuple[str, Path], tuple[Element | None, Path]] = {}
        self._missing: dict[str, None] = {}

    def find_model(self, uri: str, folder: Path) -> tuple[Element | None, Path]:
        """Return a model's element and its folder. There is no element for a light, an actor or a missing model."""
        uri = uri.rstrip("/")
        fuel = _FUEL_ADDRESS.fullmatch(unquote(uri))
        name = _normalize(fuel["name"] if fuel else uri.rpartition("/")[2])
        # Nearly every world includes these two, and Gazebo downloads them.
        if name == "sun":
            return None, folder
        if name == "groundplane":
            return fromstring(_GROUND_PLANE), folder
        if (uri, folder) not in self._models:
            file = self._find_model_file(uri, folder)
            if file is None:
                self._missing[uri] = None
                return None, folder
            self._models[uri, folder] = read_xml(file).find("model"), file.parent
        return self._models[uri, folder]

    def find_mesh(self, uri: str, folder: Path) -> Path | None:
        """Return the file of a mesh, or None if it is missing."""
        file = self._find_file(uri, folder)
        if file is None:
            self._missing[uri] = None
        return file

    def check_all_found(self) -> None:
        """Raise a `MapError` that lists every URI which was not found."""
        if not self._missing:
            return
        uris = list(self._missing)
        listed = join_limited(map(quote, uris), _MAX_LISTED)
        verb = "is" if len(uris) == 1 else "are"
        remedy = (
            "Put each model in a folder `models` beside the world, or list its parent folder in GZ_SIM_RESOURCE_PATH."
        )
        if any(uri.startswith(("http:", "https:")) for uri in uris):
            remedy += " A network address is never fetched: run `gz fuel download -u ADDRESS` first."
        raise MapError(f"needs {listed}, which {verb} missing. {remedy}")

    def _find_model_file(self, uri: str, folder: Path) -> Path | None:
        """Return a model's file: the entry with the newest SDF version in its model.config, or else model.sdf."""
        if Path(uri).suffix.lower() in (".sdf", ".world"):
            return self._find_file(uri, folder)
        config = self._find_file(f"{uri}/model.config", folder, exact=True)
        if config is not None:
            entries = _CONFIG_ENTRY.findall(without_comments(read_text(config)))
            entries.sort(key=lambda entry: [int(part) for part in re.findall(r"\d{1,9}", entry[0])], reverse=True)
            for _, name in entries:
                if (file := find_companion(config.parent, name)) is not None:
                    return file
        return self._find_file(f"{uri}/model.sdf", folder, exact=True)

    def _find_file(self, uri: str, folder: Path, *, exact: bool = False) -> Path | None:
        """Return the file of a URI. Unless `exact` is set, fall back on a file of the same name in `folder`."""
        for root, name in self._candidates(uri, folder.absolute()):
            if (file := find_companion(root, name, exact=True)) is not None:
                return file
        scheme, _, path = uri.rpartition("://")
        if exact or scheme not in ("", "file") or is_network_address(path):
            return None
        return find_companion(folder, path)

    def _candidates(self, uri: str, folder: Path) -> Iterator[tuple[Path, str]]:
        """Yield each folder in which to look, with the path within it."""
        scheme, _, path = uri.rpartition("://")
        if scheme in ("", "file"):
            if path.startswith("/") and not is_network_address(path):
                yield Path("/"), path.lstrip("/")
            for root in (folder, *self._roots):
                yield root, path
            return
        roots = [folder.parent, *self._roots]
        version = None
        if fuel := _FUEL_ADDRESS.fullmatch(unquote(uri)):
            roots = [*_fuel_caches(fuel["host"], fuel["owner"]), *roots]
            name = fuel["name"]
            version = fuel["version"]
            file = fuel["file"] or ""
        else:
            name, _, file = path.partition("/")
            # A model in Fuel's cache lies in NAME/VERSION, and calls its own files model://NAME/...
            if folder.name.isdecimal() and _normalize(folder.parent.name) == _normalize(name):
                yield folder, file
        for root in roots:
            yield root, f"{name}/{file}"
            for cached in _cached_versions(root, name, version):
                yield cached, file


def _search_path(world_folder: Path) -> list[Path]:
    """Return the readable folders among places 2 to 4 of the module's docstring, in that order."""
    package = [world_folder, *world_folder.parents[:_PACKAGE_DEPTH]]
    roots = [folder / name for folder in package for name in ("", "models", "fuel_models")]
    for variable in _PATH_VARIABLES:
        roots += [Path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]
    roots.append(Path.home() / ".gazebo" / "models")
    return [root for root in roots if os.access(root, os.R_OK)]


def _fuel_caches(host: str, owner: str) -> list[Path]:
    """Return the folders of one owner's cached models. Fuel has had several host names, and `host` comes first."""
    caches = [Path(os.environ[variable]) for variable in _FUEL_CACHE_VARIABLES if os.environ.get(variable)]
    caches += [Path.home() / ".gz" / "fuel", Path.home() / ".ignition" / "fuel"]
    folders = [folder for cache in caches for folder in sorted(cache.glob("*/*/models"))]
    owned = [folder for folder in folders if _normalize(folder.parent.name) == _normalize(owner)]
    return sorted(owned, key=lambda folder: folder.parent.parent.name != host)


def _cached_versions(root: Path, name: str, version: str | None) -> list[Path]:
    """Return the folders NAME/VERSION of a cached model: only `version` if it is a number, else all, newest first."""
    models = [folder for folder in root.glob("*") if _normalize(folder.name) == _normalize(name)]
    folders = [folder for model in models for folder in model.glob("*") if folder.name.isdecimal()]
    if version is not None and version.isdecimal():
        return [folder for folder in folders if folder.name == version]
    return sorted(folders, key=lambda folder: int(folder.name), reverse=True)


def _normalize(name: str) -> str:
    """Fuel's cache has names in lower case, and some versions of it write a space as %20."""
    return re.sub(r"[\s_]", "", unquote(name).lower())
