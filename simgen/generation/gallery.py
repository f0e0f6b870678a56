"""Pictures of families: a sheet of one family's seeds, and a gallery of every built-in family."""

import itertools
import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace

from PIL import Image

from simgen.core.files import library
from simgen.core.parallel.progress import Progress, no_progress
from simgen.generation.family import Family, RejectedError, Trial, load_family
from simgen.render.images import cell_width, image_grid, placeholder_image, require_sheet_size
from simgen.render.pictures import render_eye_level, render_preview, samples_per_pixel
from simgen.world.navigation import Sampling
from simgen.world.world import World

_COLUMNS, _EYE_LEVEL_VIEWS, _TRIES = 4, 8, 12
_NIGHT, _LARGEST_DOUBLED = 21.0, 640
_ONE_EPISODE = Sampling(1)
_log = logging.getLogger(__name__)


def render_seeds(
    family: Family,
    count: int = 12,
    *,
    seed: int = 0,
    parameters: Mapping[str, object] | None = None,
    progress: Progress = no_progress,
) -> Image.Image:
    """A contact sheet of `count` seeds from `seed` up. Those that fail a check are shown too, and say which."""
    require_sheet_size(count)
    width, pictures = cell_width(count), list[tuple[str, Image.Image]]()
    size = (width, width * 3 // 4)
    for each in range(seed, seed + count):
        trial = family.attempt(each, parameters)
        failed = ", ".join(name for name, status in trial.report.checks.items() if status == "failed")
        picture = placeholder_image(size, "no world") if trial.world is None else render_preview(trial.world, *size)
        pictures.append((f"seed {each}" + f": fails {failed}" * bool(failed), picture))
        progress("Drawing worlds", len(pictures), count, "")
    return image_grid(pictures)


def render_gallery(
    width: int = 400, height: int = 300, *, seed: int = 0, progress: Progress = no_progress
) -> Image.Image:
    """A labelled overview of each built-in family and district, each of this size, and then some eye-level views."""
    samples_per_pixel(width, height)
    subjects, worlds = list(_subjects()), []
    for number, (label, family, parameters) in enumerate(subjects):
        # With one seed for all, every picture might have the same hour and weather.
        world = _valid(family, seed + number, parameters).world
        assert world is not None
        worlds.append((label, world))
        progress("Building worlds", len(worlds), len(subjects), label)
    # The small worlds come first, and those with rooms before those without.
    worlds.sort(key=lambda pair: (not pair[1].rooms, pair[1].bounds[2] * pair[1].bounds[3]))
    shots = [(label, render_preview, world) for label, world in worlds]
    shots += [(label, render_eye_level, world) for label, world in _visits(worlds)]
    pictures, zoom = [], 2 if max(width, height) <= _LARGEST_DOUBLED else 1
    for label, render, world in shots:
        pictures.append((label, render(world, zoom * width, zoom * height).reduce(zoom)))
        progress("Drawing worlds", len(pictures), len(shots), label)
    return image_grid(pictures, _COLUMNS)


def _visits(worlds: list[tuple[str, World]]) -> Iterator[tuple[str, World]]:
    """The most varied worlds, indoors and out by turns, to fill the last rows. The tallest street is seen at night."""
    varied = sorted(worlds, key=lambda pair: -len(pair[1].object_counts))
    inside, outside = ([pair for pair in varied if bool(pair[1].rooms) == roofed] for roofed in (True, False))
    chosen = [pair for both in itertools.zip_longest(inside, outside) for pair in both if pair]
    chosen = chosen[: _EYE_LEVEL_VIEWS + -len(worlds) % _COLUMNS]
    tallest = max(_facade_height(world) for _, world in chosen)
    for label, world in chosen:
        if 0 < tallest == _facade_height(world):
            yield f"{label}, at night", replace(world, ambience=replace(world.ambience, hour=_NIGHT, fog=0.0))
        else:
            yield f"{label}, at eye level", world


def _facade_height(world: World) -> float:
    parts = (part for item in world.objects for part in item.asset.parts)
    return max((part.top for part in parts if part.material == "windows"), default=0.0)


def _subjects() -> Iterator[tuple[str, Family, dict[str, str]]]:
    for path in sorted((library.BUILT_IN / "assets" / "families").glob("*.py")):
        family = load_family(path)
        name, district = family.name.replace("_", " "), family.parameters.get("district")
        if district is not None and district.choices:
            yield from ((f"{name}: {choice}", family, {"district": choice}) for choice in district.choices)
        else:
            yield name, family, {}


def _valid(family: Family, seed: int, parameters: Mapping[str, object]) -> Trial:
    for each in range(seed, seed + _TRIES):
        if (trial := family.attempt(each, parameters, sampling=_ONE_EPISODE)).report.ok:
            return trial
        _log.info("Seed %d of %s fails a check, so the next is shown.", each, family.name)
    raise RejectedError(f"No seed of {family.name} from {seed} to {each} is valid.", family.program, trial.report)
