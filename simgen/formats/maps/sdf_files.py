"""Finding the models and meshes that an SDF file names. Only local files are ever opened."""

import os
import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from simgen.files.xml import read_xml
from simgen.formats.companions import find_companion, is_address, shown
from simgen.formats.maps.found import MapError

_SEARCHED = ("GZ_SIM_RESOURCE_PATH", "IGN_GAZEBO_RESOURCE_PATH", "GAZEBO_MODEL_PATH")
# What nearly every world includes, and a simgen world has anyway.
_GIVEN = ("sun", "ground_plane", "ground plane")


class Library:
    """For the world at `path`. Each `folder` below is that of the file in which the address stands."""

    def __init__(self, path: Path) -> None:
        self._home = path.absolute().parent
        self._models: dict[tuple[str, Path], tuple[Element | None, Path]] = {}

    def model(self, uri: str, folder: Path) -> tuple[Element | None, Path]:
        """Its element and its folder. There is none for the sun and the ground."""
        if _local(uri).rpartition("/")[2].lower() in _GIVEN:
            return None, folder
        if (uri, folder) not in self._models:
            file = self._model_file(uri.rstrip("/"), folder)
            self._models[uri, folder] = read_xml(file).find("model"), file.parent
        return self._models[uri, folder]

    def file(self, uri: str, folder: Path) -> Path:
        if (file := self._located(uri, folder)) is None:
            cause = "is a network address, which is never fetched" if re.match("https?:", uri) else "is missing"
            raise MapError(
                f"needs {shown(uri)}, which {cause}. Put the model in a folder `models` beside the world, "
                "or list its parent folder in GZ_SIM_RESOURCE_PATH."
            )
        return file

    def _model_file(self, uri: str, folder: Path) -> Path:
        if Path(uri).suffix.lower() in (".sdf", ".world"):
            return self.file(uri, folder)
        if (config := self._located(f"{uri}/model.config", folder)) is not None:
            listed = (each for each in read_xml(config).iterfind("sdf") if each.text)
            newest = max(
                listed, key=lambda each: [*map(int, re.findall(r"\d{1,9}", each.get("version", "")))], default=None
            )
            if newest is not None and (file := find_companion(config.parent, str(newest.text).strip())):
                return file
        return self.file(f"{uri}/model.sdf", folder)

    def _located(self, uri: str, folder: Path) -> Path | None:
        scheme, name = uri.rpartition("://")[0], _local(uri)
        if scheme in ("", "file") and not is_address(name):
            return Path(name) if name.startswith("/") and os.path.isfile(name) else find_companion(folder, name)  # noqa: PTH113
        listed = [Path(entry) for key in _SEARCHED for entry in os.environ.get(key, "").split(os.pathsep) if entry]
        home = self._home
        roots = [home, home / "models", home.parent / "models", folder.absolute().parent, home.parent.parent, *listed]
        return next((file for root in roots if (file := find_companion(root, name, exactly=True))), None)


def _local(uri: str) -> str:
    """A model from the network goes by its own name, with no version."""
    scheme, _, rest = uri.rstrip("/").rpartition("://")
    if not scheme.startswith("http"):
        return rest
    return re.sub(r"^([^/]+)/(?:\d+|tip)(?:/files)?(?=/|$)", r"\1", unquote(rest).partition("/models/")[2])
