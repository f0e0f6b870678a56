"""The names of added assets, and the built-in asset that a name suggests."""

import re
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

from simgen.core.errors import InputError
from simgen.scene.assets.catalogue import built_in_catalogue, normalize_name
from simgen.scene.assets.designs import AssetDesign

_LONGEST = 40


def checked(name: str) -> str:
    """`name` as scene code will spell it."""
    if not isinstance(name, str) or not re.fullmatch(rf"[a-z][a-z0-9_]{{0,{_LONGEST - 1}}}", normalize_name(name)):
        raise InputError(
            f"{name!r} cannot name an asset. Give --name a letter from a to z, "
            f"then letters, digits and underscores, {_LONGEST} at most."
        )
    return normalize_name(name)


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", text).lower())


def names_for(paths: Sequence[Path], prefix: str | None = None) -> list[str]:
    """A different name for each file: `loungeSofa.glb` gives `lounge_sofa`, or `lounge_sofa_glb` if that is taken."""
    names: dict[str, None] = {}
    for path in paths:
        # Downloads often come as a folder with a telling name and a `scene.gltf` in it.
        stem = path.absolute().parent.name if path.stem.lower() in ("scene", "model", "mesh") else path.stem
        words = [*([prefix] if prefix else []), *_words(stem)]
        name = "_".join(words if words and words[0][0].isalpha() else ["mesh", *words])[: _LONGEST - 10].rstrip("_")
        typed = "_".join([name, *_words(path.suffix)])
        choices = chain((name, typed), (f"{typed}_{n}" for n in count(2)))
        names[next(choice for choice in choices if choice not in names)] = None
    return list(names)


def namesake(*texts: str) -> tuple[str, AssetDesign] | None:
    """The built-in asset that the longest run of words names, in the first of `texts` that names one."""
    catalogue = built_in_catalogue()
    for words in ([word.rstrip("0123456789") for word in _words(text)] for text in texts):
        for length in range(len(words), 0, -1):
            for start in reversed(range(len(words) - length + 1)):
                run = words[start : start + length]
                if category := catalogue.names.get("_".join(run)) or catalogue.names.get("_".join(run[::-1])):
                    return category, catalogue.designs[category]
    return None
