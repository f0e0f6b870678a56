"""What the critic scores, from `agents/rubric.yaml`.

The list of a world's objects, as the critic reads it.

What the critic is shown and asked.
"""

import io
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Annotated

import numpy as np
import shapely
from PIL import Image, ImageOps
from pydantic import BaseModel, ConfigDict, Field

from simgen.coder.request import RequestKind, SceneRequest
from simgen.core.files import library
from simgen.core.files.readers import read_yaml
from simgen.llm.client import load_prompt
from simgen.llm.messages import Message
from simgen.render.images import BACKGROUND_COLOUR, encode_image, image_grid
from simgen.render.pictures import render_preview, render_top, tour_views
from simgen.world.ground import area_of
from simgen.world.world import SceneObject, World

BEST_SCORE = 10

_Criteria = Annotated[dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")], str], Field(min_length=1)]


class Rubric(BaseModel):
    """For each kind of brief, what each criterion asks. No world passes with a score under `pass_mark`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    pass_mark: float = Field(ge=0, le=BEST_SCORE)
    text: _Criteria
    image: _Criteria
    edit: _Criteria

    def criteria(self, kind: RequestKind) -> dict[str, str]:
        return {"text": self.text, "image": self.image, "edit": self.edit}[kind]


def load_rubric() -> Rubric:
    return read_yaml(library.listing("agents", ".yaml")["rubric"], Rubric)


_MOST_IDS, _MOST_CATEGORIES = 4, 40


def inventory(world: World, longest: int = 3000) -> str:
    """A line for each room, in at most so many characters. A large world loses the ids, and then the single rooms."""
    places = _by_room(world)
    names = {n: f"{room.id} ({area_of(room).area:.0f} m2)" for n, room in enumerate(world.rooms)}
    outside = [("outside" if world.rooms else "on the ground", places[-1])] if places[-1] or not world.rooms else []
    rooms = [(name, places[n]) for n, name in names.items()]
    kinds = [
        (
            f"{count} {kind}, in all",
            [item for n, room in enumerate(world.rooms) if room.kind == kind for item in places[n]],
        )
        for kind, count in world.room_counts.items()
    ]
    for groups, with_ids in ((rooms, True), (rooms, False), (kinds, False)):
        lines = [_summary(world), *(f"- {name}: {_counted(items, with_ids)}" for name, items in (*groups, *outside))]
        if len(text := "\n".join(lines)) <= longest:
            return text
    ending = ", and more"
    return text[: longest - len(ending)].rpartition(",")[0] + ending


def short_id(item: SceneObject) -> str:
    """Its id within its room. A number after the dot is no name of its own."""
    own = item.id.partition(".")[2]
    return own if own[:1].isalpha() else item.id


def _by_room(world: World) -> defaultdict[int, list[SceneObject]]:
    """Everything but the walls, by the number of its room, or -1."""
    things = [item for item in world.objects if not item.is_wall]
    spots = np.array([item.position[:2] for item in things]).reshape(-1, 2)
    homes = np.full(len(things), -1)
    for n, room in enumerate(world.rooms):
        homes[shapely.intersects_xy(area_of(room), spots)] = n
    places = defaultdict(list)
    for item, home in zip(things, homes.tolist(), strict=True):
        places[home].append(item)
    return places


def _summary(world: World) -> str:
    x0, y0, x1, y1 = world.bounds
    parts = ["wall" if item.is_wall else "object" for item in world.objects]
    parts += ["room"] * len(world.rooms) + ["door"] * len(world.doors) + ["window"] * len(world.windows)
    counts = ", ".join(f"{count} {name}{'s' * (count > 1)}" for name, count in sorted(Counter(parts).items()))
    regions = f" Flat areas: {_tally(region.kind for region in world.regions)}." if world.regions else ""
    return f"{x1 - x0:.1f} by {y1 - y0:.1f} m, with {counts or 'nothing'}.{regions}"


def _counted(items: Sequence[SceneObject], with_ids: bool) -> str:
    ids = defaultdict(list)
    for item in items if with_ids else ():
        ids[item.category].append(short_id(item))
    notes = {name: f" ({', '.join(found)})" for name, found in ids.items() if len(found) <= _MOST_IDS}
    return _tally((item.category for item in items), notes) or "empty"


def _tally(names: Iterable[str], notes: dict[str, str] | None = None) -> str:
    counts = sorted(Counter(names).items(), key=lambda pair: (-pair[1], pair[0]))
    shown = [f"{count} {name}{(notes or {}).get(name, '')}" for name, count in counts[:_MOST_CATEGORIES]]
    others = sum(count for _, count in counts[_MOST_CATEGORIES:])
    return ", ".join([*shown, f"{others} others"] if others else shown)


_SIZE = (512, 384)
_SHORT_LIST = 800
_TASKS = {
    "text": "It was built for this request: {}",
    "image": "It was built to follow the user's picture. The user added: {}",
    "edit": "It is the result of an edit, which was to change nothing but this: {}",
}


class CriticQuestions:
    """The ways to ask about one world. Its views are rendered once."""

    def __init__(self, scene_request: SceneRequest, rubric: Rubric, world: World) -> None:
        self._scene_request, self._rubric, self._world = scene_request, rubric, world

    def with_separate_views(self) -> Message:
        """The rubric, with each view as a picture of its own."""
        views = [encode_image(image_grid([view]), ".png") for view in self._views[bool(self._scene_request.image) :]]
        pictures = [self._scene_request.image, *views] if self._scene_request.image else views
        return Message("user", self._text("critic", "The pictures are", inventory), tuple(pictures))

    def on_one_sheet(self, name: str = "critic") -> Message:
        """The prompt of that name, with a single picture and a shorter list."""
        text = self._text(name, "The picture's panels are", lambda world: inventory(world, _SHORT_LIST))
        return Message("user", text, (encode_image(self.sheet(), ".png"),))

    def sheet(self) -> Image.Image:
        return image_grid(self._views, 3)

    @cached_property
    def _views(self) -> list[tuple[str, Image.Image]]:
        views, base = [], self._scene_request.base
        if self._scene_request.image:
            with Image.open(io.BytesIO(self._scene_request.image)) as picture:
                views.append(
                    ("the user's picture", ImageOps.pad(picture.convert("RGB"), _SIZE, color=BACKGROUND_COLOUR))
                )
        if base is not None:
            views += [("before: overview", render_preview(base, *_SIZE)), ("before: top", render_top(base, *_SIZE))]
        views += [(f"after: {label}" if base else label, view) for label, view in tour_views(self._world, *_SIZE)]
        return [(f"{number}. {label}", view) for number, (label, view) in enumerate(views, 1)]

    def _text(self, name: str, opening: str, listed: Callable[[World], str]) -> str:
        scene_request, criteria = self._scene_request, self._rubric.criteria(self._scene_request.kind)
        contents = listed(self._world)
        if scene_request.base is not None:
            contents += f"\n\nBefore the edit it was {listed(scene_request.base)}"
        return load_prompt(
            name,
            views=f"{opening}: {'; '.join(label for label, _ in self._views)}.",
            task=_TASKS[scene_request.kind].format(scene_request.request or "nothing."),
            request=scene_request.request,
            contents=contents,
            criteria="\n".join(f"- {criterion}: {question}" for criterion, question in criteria.items()),
            scores=", ".join(f'"{criterion}": <score>' for criterion in criteria),
            pass_mark=f"{self._rubric.pass_mark:g}",
        )
