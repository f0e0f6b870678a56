"""Pictures of families: a sheet of one family's seeds, and a gallery of every built-in family."""

import itertools
import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace

from PIL import Image

from simgen.core.files import library
from simgen.core.parallel.progress import Progress, no_progress
from simgen.generation.builder import BUILDING, first_valid
from simgen.generation.family import Family, RejectedError, load_family
from simgen.render.images import cell_width, image_grid, placeholder_image, require_sheet_size
from simgen.render.pictures import render_eye_level, render_preview, samples_per_pixel
from simgen.world.navigation import Sampling
from simgen.world.world import World

_COLUMNS = 4
_EYE_LEVEL_VIEWS = 8
_SEEDS_TRIED = 12
_NIGHT_HOUR = 21.0
_MAX_SUPERSAMPLED_SIDE = 640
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
    """Draw a contact sheet of a family's seeds. Seeds that fail a check are shown too, with the check's name.

    Args:
        family: The family to draw.
        count: The number of seeds.
        seed: The first seed. The others count up from it.
        parameters: Values for the program's parameters, by name.
        progress: A function that is called with `(task, done, total, note)`.

    Returns:
        The sheet, as a Pillow image.

    Example:
        >>> import simgen
        >>> simgen.render_seeds(simgen.Family("ground(6, 6)\\nplace('crate')"), count=2).save("seeds.png")
    """
    require_sheet_size(count)
    width = cell_width(count)
    size = (width, width * 3 // 4)
    pictures = []
    for number in range(count):
        trial = family.attempt(seed + number, parameters)
        label = f"seed {trial.seed}"
        if failed := [name for name, status in trial.report.checks.items() if status == "failed"]:
            label += f": fails {', '.join(failed)}"
        picture = placeholder_image(size, "no world") if trial.world is None else render_preview(trial.world, *size)
        pictures.append((label, picture))
        progress("Drawing worlds", number + 1, count, "")
    return image_grid(pictures)


def render_gallery(
    width: int = 400, height: int = 300, *, seed: int = 0, progress: Progress = no_progress
) -> Image.Image:
    """Draw a labelled overview of each built-in family and city district, and then some views at eye level.

    Args:
        width: The width of each picture in pixels.
        height: The height of each picture in pixels.
        seed: The seed of the first family. The others count up from it.
        progress: A function that is called with `(task, done, total, note)`.

    Returns:
        The gallery, as a Pillow image.

    Example:
        >>> import simgen
        >>> simgen.render_gallery(64, 48).save("gallery.png")
    """
    # This refuses a bad size before any world is built.
    samples_per_pixel(width, height)
    subjects = list(_built_in_subjects())
    worlds = []
    for number, (label, family, parameters) in enumerate(subjects):
        # With one seed for all, every picture might have the same hour and weather.
        worlds.append((label, _valid_world(family, seed + number, parameters)))
        progress(BUILDING, len(worlds), len(subjects), label)
    # Worlds with rooms come first, and each group is sorted by size.
    worlds.sort(key=lambda pair: (not pair[1].rooms, pair[1].bounds[2] * pair[1].bounds[3]))
    shots = [(label, render_preview, world) for label, world in worlds]
    shots += [(label, render_eye_level, world) for label, world in _eye_level_subjects(worlds)]
    scale = 2 if max(width, height) <= _MAX_SUPERSAMPLED_SIDE else 1
    pictures = []
    for label, render, world in shots:
        pictures.append((label, render(world, scale * width, scale * height).reduce(scale)))
        progress("Drawing worlds", len(pictures), len(shots), label)
    return image_grid(pictures, _COLUMNS)


def _built_in_subjects() -> Iterator[tuple[str, Family, dict[str, str]]]:
    """Yield the label, family and parameters of each overview."""
    for path in sorted((library.BUILT_IN / "assets" / "families").glob("*.py")):
        family = load_family(path)
        name = family.name.replace("_", " ")
        district = family.parameters.get("district")
        if district is not None and district.choices:
            yield from ((f"{name}: {choice}", family, {"district": choice}) for choice in district.choices)
        else:
            yield name, family, {}


def _valid_world(family: Family, seed: int, parameters: Mapping[str, object]) -> World:
    seeds = range(seed, seed + _SEEDS_TRIED)
    trials = (family.attempt(each, parameters, sampling=_ONE_EPISODE) for each in seeds)
    trial = first_valid(trials, stop_on_crash=False)
    if trial.world is None or not trial.report.ok:
        summary = f"No seed of {family.name} from {seed} to {seeds[-1]} is valid."
        raise RejectedError(summary, family.program, trial.report)
    if trial.seed != seed:
        _log.info("Seed %d of %s fails a check, so seed %d is shown.", seed, family.name, trial.seed)
    return trial.world


def _eye_level_subjects(worlds: list[tuple[str, World]]) -> Iterator[tuple[str, World]]:
    """Yield the most varied worlds, alternately indoor and outdoor. The one with the tallest facade is set at night."""
    most_varied = sorted(worlds, key=lambda pair: -len(pair[1].object_counts))
    indoors = [pair for pair in most_varied if pair[1].rooms]
    outdoors = [pair for pair in most_varied if not pair[1].rooms]
    interleaved = [pair for both in itertools.zip_longest(indoors, outdoors) for pair in both if pair]
    gaps_in_last_row = -len(worlds) % _COLUMNS
    chosen = interleaved[: gaps_in_last_row + _EYE_LEVEL_VIEWS]
    tallest = max(_facade_height(world) for _, world in chosen)
    for label, world in chosen:
        if 0 < tallest == _facade_height(world):
            yield f"{label}, at night", replace(world, ambience=replace(world.ambience, hour=_NIGHT_HOUR, fog=0.0))
        else:
            yield f"{label}, at eye level", world


def _facade_height(world: World) -> float:
    parts = (part for item in world.objects for part in item.asset.parts)
    return max((part.top for part in parts if part.material == "windows"), default=0.0)
