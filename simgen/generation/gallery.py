"""Pictures of families: a sheet of one family's seeds, and a gallery of every built-in family."""

import itertools
import logging
from collections.abc import Iterator, Mapping

from PIL import Image

from simgen.files import library
from simgen.generation.family import Family, RejectedError, Trial, load_family
from simgen.jobs.progress import Progress, silent
from simgen.render.preview import render_eye_level, render_preview, samples_for
from simgen.render.sheets import blank, cell_width, grid, require_sheet_size
from simgen.world.episodes import Sampling

_COLUMNS, _EYE_LEVEL_VIEWS, _TRIES = 4, 4, 12
_ONE_EPISODE = Sampling(1)
_log = logging.getLogger(__name__)


def render_seeds(
    family: Family,
    count: int = 12,
    *,
    seed: int = 0,
    parameters: Mapping[str, object] | None = None,
    progress: Progress = silent,
) -> Image.Image:
    """A contact sheet of `count` seeds from `seed` up. Those that fail a check are shown too, and say which."""
    require_sheet_size(count)
    width, pictures = cell_width(count), list[tuple[str, Image.Image]]()
    size = (width, width * 3 // 4)
    for each in range(seed, seed + count):
        trial = family.attempt(each, parameters)
        failed = ", ".join(name for name, status in trial.report.checks.items() if status == "failed")
        picture = blank(size, "no world") if trial.world is None else render_preview(trial.world, *size)
        pictures.append((f"seed {each}" + f": fails {failed}" * bool(failed), picture))
        progress("Drawing worlds", len(pictures), count, "")
    return grid(pictures)


def render_gallery(width: int = 480, height: int = 360, *, seed: int = 0, progress: Progress = silent) -> Image.Image:
    """A labelled overview of each built-in family and district, each of this size, and then some eye-level views."""
    samples_for(width, height)
    subjects, worlds = list(_subjects()), []
    for number, (label, family, parameters) in enumerate(subjects):
        # With one seed for all, every picture might have the same hour and weather.
        world = _valid(family, seed + number, parameters).world
        assert world is not None
        worlds.append((label, world))
        progress("Building worlds", len(worlds), len(subjects), label)
    # The small worlds come first, and those with rooms before those without.
    worlds.sort(key=lambda pair: (not pair[1].rooms, pair[1].bounds[2] * pair[1].bounds[3]))
    count = min(len(worlds), _EYE_LEVEL_VIEWS + -len(worlds) % _COLUMNS)
    varied = sorted(worlds, key=lambda pair: -len(pair[1].object_counts))
    inside, outside = ([pair for pair in varied if bool(pair[1].rooms) == roofed] for roofed in (True, False))
    visited = [pair for both in itertools.zip_longest(inside, outside) for pair in both if pair][:count]
    shots = [(label, render_preview, world) for label, world in worlds]
    shots += [(f"{label}, at eye level", render_eye_level, world) for label, world in visited]
    pictures = []
    for label, render, world in shots:
        pictures.append((label, render(world, width, height)))
        progress("Drawing worlds", len(pictures), len(shots), label)
    return grid(pictures, _COLUMNS)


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
