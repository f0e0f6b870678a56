"""Finding the models and meshes that an SDF file names. Only local files are ever opened."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

from simgen.core.files.readers import read_text
from simgen.core.files.xml import read_xml, without_comments
from simgen.formats.companions import find_companion, is_address, shown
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
# Gazebo's parser takes much that is not XML, such as a bare & in a description, so only this element is looked for.
_CONFIG_ENTRY = re.compile(r"<sdf\b([^>]*)>\s*([^<>]+?)\s*</sdf\s*>")
_GROUND_PLANE = (
    "<model name='ground_plane'><static>true</static>"
    "<link name='link'><collision name='collision'><geometry><plane/></geometry></collision></link></model>"
)
_MOST_LISTED = 100


class ModelFinder:
    """The search for the models and meshes of the world at `path`, in the places where Gazebo would look.

    Each `folder` below is that of the file in which the address stands. What is not found is noted, and
    `require_all_found` then names all of it at once.
    """

    def __init__(self, path: Path) -> None:
        self._roots = _search_path(path.absolute().parent)
        self._models: dict[tuple[str, Path], tuple[Element | None, Path]] = {}
        self._missing: dict[str, None] = {}

    def model(self, uri: str, folder: Path) -> tuple[Element | None, Path]:
        """Its element and its folder. There is no element for a light, an actor or a model that is missing."""
        uri = uri.rstrip("/")
        fuel = _FUEL_ADDRESS.fullmatch(unquote(uri))
        name = _comparable(fuel["name"] if fuel else uri.rpartition("/")[2])
        # Nearly every world includes these two, and Gazebo downloads them.
        if name == "sun":
            return None, folder
        if name == "groundplane":
            return fromstring(_GROUND_PLANE), folder
        if (uri, folder) not in self._models:
            file = self._model_file(uri, folder)
            if file is None:
                self._missing[uri] = None
                return None, folder
            self._models[uri, folder] = read_xml(file).find("model"), file.parent
        return self._models[uri, folder]

    def mesh(self, uri: str, folder: Path) -> Path | None:
        file = self._find(uri, folder)
        if file is None:
            self._missing[uri] = None
        return file

    def require_all_found(self) -> None:
        if not self._missing:
            return
        uris = list(self._missing)
        listed = ", ".join(map(shown, uris[:_MOST_LISTED]))
        if len(uris) > _MOST_LISTED:
            listed += f" and {len(uris) - _MOST_LISTED:,} more"
        verb = "is" if len(uris) == 1 else "are"
        remedy = (
            "Put each model in a folder `models` beside the world, or list its parent folder in GZ_SIM_RESOURCE_PATH."
        )
        if any(uri.startswith(("http:", "https:")) for uri in uris):
            remedy += " A network address is never fetched: run `gz fuel download -u ADDRESS` first."
        raise MapError(f"needs {listed}, which {verb} missing. {remedy}")

    def _model_file(self, uri: str, folder: Path) -> Path | None:
        if Path(uri).suffix.lower() in (".sdf", ".world"):
            return self._find(uri, folder)
        config = self._find(f"{uri}/model.config", folder, exactly=True)
        if config is not None:
            entries = _CONFIG_ENTRY.findall(without_comments(read_text(config)))
            entries.sort(key=lambda entry: [int(part) for part in re.findall(r"\d{1,9}", entry[0])], reverse=True)
            for _, name in entries:
                if (file := find_companion(config.parent, name)) is not None:
                    return file
        return self._find(f"{uri}/model.sdf", folder, exactly=True)

    def _find(self, uri: str, folder: Path, exactly: bool = False) -> Path | None:
        """Unless it must be `exactly` at its path, a file from another machine may lie in the `folder` itself."""
        for root, name in self._places(uri, folder.absolute()):
            if (file := find_companion(root, name, exactly=True)) is not None:
                return file
        scheme, _, path = uri.rpartition("://")
        if exactly or scheme not in ("", "file") or is_address(path):
            return None
        return find_companion(folder, path)

    def _places(self, uri: str, folder: Path) -> Iterator[tuple[Path, str]]:
        """Each folder in which to look, with the path within it."""
        scheme, _, path = uri.rpartition("://")
        if scheme in ("", "file"):
            if path.startswith("/") and not is_address(path):
                yield Path("/"), path.lstrip("/")
            for root in (folder, *self._roots):
                yield root, path
            return
        roots, version = [folder.parent, *self._roots], None
        if (fuel := _FUEL_ADDRESS.fullmatch(unquote(uri))) is not None:
            roots = [*_fuel_caches(fuel["host"], fuel["owner"]), *roots]
            name, version, file = fuel["name"], fuel["version"], fuel["file"] or ""
        else:
            name, _, file = path.partition("/")
            # A model in Fuel's cache lies in NAME/VERSION, and calls its own files model://NAME/...
            if folder.name.isdecimal() and _comparable(folder.parent.name) == _comparable(name):
                yield folder, file
        for root in roots:
            yield root, f"{name}/{file}"
            for cached in _versions(root, name, version):
                yield cached, file


def _search_path(home: Path) -> list[Path]:
    """The world's folder and those above it, with their models, then Gazebo's variables and its own models."""
    package = [home, *home.parents[:_PACKAGE_DEPTH]]
    roots = [folder / name for folder in package for name in ("", "models", "fuel_models")]
    for variable in _PATH_VARIABLES:
        roots += [Path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]
    return [root for root in (*roots, Path.home() / ".gazebo" / "models") if os.access(root, os.R_OK)]


def _fuel_caches(host: str, owner: str) -> list[Path]:
    """The cached models of one owner. Fuel has had several host names, so the others follow the one that was given."""
    caches = [Path(os.environ[variable]) for variable in _FUEL_CACHE_VARIABLES if os.environ.get(variable)]
    caches += [Path.home() / ".gz" / "fuel", Path.home() / ".ignition" / "fuel"]
    found = [folder for cache in caches for folder in sorted(cache.glob("*/*/models"))]
    owned = [folder for folder in found if _comparable(folder.parent.name) == _comparable(owner)]
    return sorted(owned, key=lambda folder: folder.parent.parent.name != host)


def _versions(root: Path, name: str, version: str | None) -> list[Path]:
    """The folders NAME/VERSION of a cached model: that of a numbered `version`, or else all, newest first."""
    models = [folder for folder in root.glob("*") if _comparable(folder.name) == _comparable(name)]
    found = [folder for model in models for folder in model.glob("*") if folder.name.isdecimal()]
    if version is not None and version.isdecimal():
        return [folder for folder in found if folder.name == version]
    return sorted(found, key=lambda folder: int(folder.name), reverse=True)


def _comparable(name: str) -> str:
    """Fuel's cache has names in lower case, and some versions of it write a space as %20."""
    return re.sub(r"[\s_]", "", unquote(name).lower())
