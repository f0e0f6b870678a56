"""What the Browse screen lists: packs and their worlds, assets and skills."""

import re
import threading
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from simgen.apps.cli.display import with_flags
from simgen.apps.studio.drafts import WorldRef, open_pack, pack_stamp
from simgen.apps.studio.workspace import STARTER, StudioWorkspace
from simgen.core.errors import InputError, unknown
from simgen.core.files.readers import read_bytes
from simgen.packs.pack import Pack, WorldMetadata, read_metadata
from simgen.render.images import encode_image
from simgen.render.pictures import preview_png, render_asset
from simgen.scene.assets.catalogue import list_assets, load_catalogue, singular, singular_candidates
from simgen.skills.library import SkillLibrary, describe_skill
from simgen.world.findings import Report
from simgen.world.origin import ProgramOrigin

PAGE_SIZE = 24

# A gallery asks for many pictures at once, and rendering them in parallel would leave no core for anything else.
_render_lock = threading.Lock()


def packs(workspace: StudioWorkspace) -> list[dict[str, Any]]:
    """A summary of each pack, the newest first. One that cannot be opened is listed with the reason."""
    found = workspace.contents(fresh=True).packs
    names = sorted(found, key=lambda name: (name != STARTER, pack_stamp(found[name])), reverse=True)
    return [{"name": name, **_pack_summary(found[name])} for name in names]


def _pack_summary(path: Path) -> dict[str, Any]:
    # Reading a zip file means unpacking it, so that is put off until the user chooses it.
    if path.is_file():
        return {"zipped": True}
    try:
        pack = open_pack(path)
        return _counts(pack) | {"first": _card(read_metadata(pack, 0), 0)}
    except InputError as error:
        return {"error": str(error)}


def _counts(pack: Pack) -> dict[str, Any]:
    return {
        "worlds": len(pack),
        "missing": pack.missing,
        "distinct": len({info.hash for info in pack.info}),
        "partial": sum(bool(info.unmet) for info in pack.info),
    }


def gallery(workspace: StudioWorkspace, place: WorldRef) -> dict[str, Any]:
    """The gallery page that contains a world, with that world's details."""
    pack = place.load_pack(workspace)
    first = place.world // PAGE_SIZE * PAGE_SIZE
    on_page = enumerate(pack.info[first : first + PAGE_SIZE], first)
    cards = [{"world": index, "hash": info.hash, "unmet": info.unmet} for index, info in on_page]
    try:
        chosen = _world_details(read_metadata(pack, place.world), place.world)
    except InputError as error:
        chosen = cards[place.world - first] | {"error": str(error)}
    return _counts(pack) | {"page": PAGE_SIZE, "cards": cards, "chosen": chosen}


def _world_details(metadata: WorldMetadata, index: int) -> dict[str, Any]:
    origin = metadata.origin if isinstance(metadata.origin, ProgramOrigin) else None
    return {
        **_card(metadata, index),
        "coder": metadata.coder,
        "contents": metadata.info.rooms | metadata.info.objects,
        "episodes": metadata.info.episodes,
        "difficulty": None if metadata.info.difficulty is None else str(metadata.info.difficulty),
        "report": report_data(metadata.report),
        "program": None if origin is None else origin.program,
        "seed": None if origin is None else origin.seed,
        "editable": origin is not None and origin.base is None,
    }


def _card(metadata: WorldMetadata, index: int) -> dict[str, Any]:
    about = metadata.request or (metadata.map.file if metadata.map else "")
    return {"world": index, "hash": metadata.info.hash, "about": about}


def report_data(report: Report) -> dict[str, Any]:
    """A report as the page shows it, with flags in place of the keywords in its findings."""
    findings = [asdict(finding) | {"message": with_flags(finding.message)} for finding in report.findings]
    return asdict(report) | {"findings": findings, "ok": report.ok}


def preview(workspace: StudioWorkspace, place: WorldRef) -> bytes:
    """A world's preview as a PNG: the one in its pack, or else one that is rendered now."""
    if place.draft is None:
        path = place.load_pack(workspace).preview(place.world)
        if path.is_file():
            return read_bytes(path)
    with _render_lock:
        info = place.info(workspace)
        return _render_preview(workspace, place, "" if info is None else info.hash)


@lru_cache(maxsize=256)
def _render_preview(workspace: StudioWorkspace, place: WorldRef, world_hash: str) -> bytes:
    """The hash is there to key the cache."""
    return preview_png(place.load(workspace))


def assets(search: str) -> list[dict[str, Any]]:
    """The assets that have every word of `search`, or its singular, somewhere in their name or synonyms."""
    listed = list_assets()
    texts = [" ".join(_words(" ".join([asset.name, *asset.synonyms]))) for asset in listed]
    vocabulary = {word for text in texts for word in text.split()}
    # A guessed singular counts only if it is a known word: "bus" is not the plural of the "bu" in "bush".
    wanted = [{word} | ({singular(word), *singular_candidates(word)} & vocabulary) for word in _words(search)]
    return [
        asdict(asset)
        for asset, text in zip(listed, texts, strict=True)
        if all(any(form in text for form in forms) for forms in wanted)
    ]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def portrait(name: str) -> bytes:
    """A PNG of an asset of the catalogue."""
    designs = load_catalogue().designs
    if name not in designs:
        raise InputError(unknown("asset", name, designs))
    design = designs[name]
    with _render_lock:
        return encode_image(render_asset(design.make(design.size(), design.colours[0])), ".png")


def skills(library: SkillLibrary) -> list[dict[str, Any]]:
    scores = library.scores()
    return [describe_skill(library, skill, scores[skill.name]) for skill in library]
