"""What the Browse screen lists: packs and their worlds, assets and skills."""

import threading
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from simgen.errors import InputError, unknown
from simgen.files.reading import read_bytes
from simgen.packs.labels import Label, label_of
from simgen.render.files import encoded
from simgen.render.portraits import render_portrait
from simgen.render.preview import preview_png
from simgen.scene.catalogue import load_catalogue
from simgen.skills.library import SkillLibrary, described
from simgen.studio.places import Place, open_pack, pack_stamp
from simgen.studio.workspace import STARTER, Workspace
from simgen.world.findings import Report
from simgen.world.origin import ProgramOrigin

PAGE = 24

# A gallery asks for many pictures at once, and drawing them side by side would leave no core for anything else.
_drawing = threading.Lock()


def packs(workspace: Workspace) -> list[dict[str, Any]]:
    """The newest comes first. One that cannot be opened is listed with the reason."""
    found = workspace.contents(fresh=True).packs
    names = sorted(found, key=lambda name: (name != STARTER, pack_stamp(found[name])), reverse=True)
    return [{"name": name, **_pack(found[name])} for name in names]


def _pack(path: Path) -> dict[str, Any]:
    # A zip file is unpacked to be read, so that waits until it is chosen.
    if path.is_file():
        return {"zipped": True}
    try:
        pack = open_pack(path)
        return {"worlds": len(pack), "missing": pack.missing, "first": _card(label_of(pack, 0), 0)}
    except InputError as error:
        return {"error": str(error)}


def gallery(workspace: Workspace, place: Place) -> dict[str, Any]:
    """The page of a pack on which a world is, and all about that world."""
    pack, first = place.opened(workspace), place.world // PAGE * PAGE
    cards = [{"world": index, "hash": pack.info[index].hash} for index in range(first, min(first + PAGE, len(pack)))]
    found = {"worlds": len(pack), "missing": pack.missing, "page": PAGE, "cards": cards}
    try:
        return found | {"chosen": _world(label_of(pack, place.world), place.world)}
    except InputError as error:
        return found | {"chosen": cards[place.world - first] | {"error": str(error)}}


def _world(label: Label, index: int) -> dict[str, Any]:
    origin = label.origin if isinstance(label.origin, ProgramOrigin) else None
    return {
        **_card(label, index),
        "coder": label.coder,
        "contents": label.info.rooms | label.info.objects,
        "episodes": label.info.episodes,
        "difficulty": label.info.difficulty and str(label.info.difficulty),
        "report": report_data(label.report),
        "program": origin and origin.program,
        "seed": origin and origin.seed,
        "editable": origin is not None and origin.base is None,
    }


def _card(label: Label, index: int) -> dict[str, Any]:
    about = label.request or (label.map.file if label.map else "")
    return {"world": index, "hash": label.info.hash, "about": about}


def report_data(report: Report) -> dict[str, Any]:
    return asdict(report) | {"ok": report.ok}


def preview(workspace: Workspace, place: Place) -> bytes:
    if place.draft is None and (path := place.opened(workspace).preview(place.world)).is_file():
        return read_bytes(path)
    with _drawing:
        return _drawn(workspace, place, info.hash if (info := place.info(workspace)) else "")


@lru_cache(maxsize=256)
def _drawn(workspace: Workspace, place: Place, _: str) -> bytes:
    return preview_png(place.load(workspace))


def portrait(name: str) -> bytes:
    if name not in (designs := load_catalogue().designs):
        raise InputError(unknown("asset", name, designs))
    design = designs[name]
    with _drawing:
        return encoded(render_portrait(design.make(design.size(), design.colours[0])), ".png")


def skills(library: SkillLibrary) -> list[dict[str, Any]]:
    scores = library.scores()
    return [described(library, skill, scores[skill.name]) for skill in library]
