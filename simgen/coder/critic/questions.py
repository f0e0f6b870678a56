"""The critic's prompts: the rubric, the rendered views, and a list of the world's objects."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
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

_SIZE = (512, 384)
_LONGEST_INVENTORY = 3000
_SHORT_INVENTORY = 800
_MAX_IDS = 4
_MAX_CATEGORIES = 40
_OUTSIDE = -1
_TASKS = {
    "text": "It was built for this request: {}",
    "image": "It was built to follow the user's picture. The user added: {}",
    "edit": "It is the result of an edit, which was to change nothing but this: {}",
}

_Criteria = Annotated[dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")], str], Field(min_length=1)]


class Rubric(BaseModel):
    """The criteria for each kind of request, from `agents/rubric.yaml`. A score under `pass_mark` fails a world."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    pass_mark: float = Field(ge=0, le=BEST_SCORE)
    text: _Criteria
    image: _Criteria
    edit: _Criteria

    def criteria(self, kind: RequestKind) -> dict[str, str]:
        """The question that each criterion asks, by criterion name."""
        return {"text": self.text, "image": self.image, "edit": self.edit}[kind]


def load_rubric() -> Rubric:
    return read_yaml(library.listing("agents", ".yaml")["rubric"], Rubric)


class CriticQuestions:
    """The prompts that ask about one world. Its views are rendered once for all of them."""

    def __init__(self, scene_request: SceneRequest, rubric: Rubric, world: World) -> None:
        self._scene_request = scene_request
        self._rubric = rubric
        self._world = world

    def with_separate_views(self) -> Message:
        """The rubric, with each view as a picture of its own. The user's picture is sent at its full size."""
        image = self._scene_request.image
        rendered = self._views[1:] if image else self._views
        pictures = [encode_image(image_grid([view]), ".png") for view in rendered]
        if image:
            pictures.insert(0, image)
        return Message("user", self._text("critic", "The pictures are", _LONGEST_INVENTORY), tuple(pictures))

    def on_one_sheet(self, name: str = "critic") -> Message:
        """The prompt called `name`, with all the views in a single picture and a shorter list of objects."""
        text = self._text(name, "The picture's panels are", _SHORT_INVENTORY)
        return Message("user", text, (encode_image(self.sheet(), ".png"),))

    def sheet(self) -> Image.Image:
        return image_grid(self._views, 3)

    @cached_property
    def _views(self) -> list[tuple[str, Image.Image]]:
        """Each view with its numbered label."""
        views = []
        if self._scene_request.image:
            with Image.open(io.BytesIO(self._scene_request.image)) as picture:
                views.append(
                    ("the user's picture", ImageOps.pad(picture.convert("RGB"), _SIZE, color=BACKGROUND_COLOUR))
                )
        prefix = ""
        if (base := self._scene_request.edited_world) is not None:
            views.append(("before: overview", render_preview(base, *_SIZE)))
            views.append(("before: top", render_top(base, *_SIZE)))
            prefix = "after: "
        views += [(prefix + label, view) for label, view in tour_views(self._world, *_SIZE)]
        return [(f"{number}. {label}", view) for number, (label, view) in enumerate(views, 1)]

    def _text(self, name: str, opening: str, longest_inventory: int) -> str:
        scene_request = self._scene_request
        criteria = self._rubric.criteria(scene_request.kind)
        contents = inventory(self._world, longest_inventory)
        if scene_request.edited_world is not None:
            contents += f"\n\nBefore the edit it was {inventory(scene_request.edited_world, longest_inventory)}"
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


def inventory(world: World, longest: int = _LONGEST_INVENTORY) -> str:
    """A line for each room's objects, in at most `longest` characters.

    If that is too long the ids are left out, and then the rooms of each kind are merged.
    """
    contents = _objects_by_room(world)
    rooms = [(f"{room.id} ({area_of(room).area:.0f} m2)", contents[index]) for index, room in enumerate(world.rooms)]
    kinds = []
    for kind, count in world.room_counts.items():
        items = [item for index, room in enumerate(world.rooms) if room.kind == kind for item in contents[index]]
        kinds.append((f"{count} {kind}, in all", items))
    outside = []
    if not world.rooms:
        outside = [("on the ground", contents[_OUTSIDE])]
    elif contents[_OUTSIDE]:
        outside = [("outside", contents[_OUTSIDE])]
    for groups, with_ids in ((rooms, True), (rooms, False), (kinds, False)):
        lines = [f"- {name}: {_list_objects(items, with_ids)}" for name, items in (*groups, *outside)]
        text = "\n".join([_world_summary(world), *lines])
        if len(text) <= longest:
            return text
    ending = ", and more"
    return text[: longest - len(ending)].rpartition(",")[0] + ending


def short_id(item: SceneObject) -> str:
    """The object's id without the room prefix. An id with only a number after the dot stays whole."""
    suffix = item.id.partition(".")[2]
    return suffix if suffix[:1].isalpha() else item.id


def _objects_by_room(world: World) -> defaultdict[int, list[SceneObject]]:
    """Every object but the walls, by the index of its room or `_OUTSIDE`."""
    objects = [item for item in world.objects if not item.is_wall]
    positions = np.array([item.position[:2] for item in objects]).reshape(-1, 2)
    room_indices = np.full(len(objects), _OUTSIDE)
    for index, room in enumerate(world.rooms):
        room_indices[shapely.intersects_xy(area_of(room), positions)] = index
    contents = defaultdict(list)
    for item, index in zip(objects, room_indices.tolist(), strict=True):
        contents[index].append(item)
    return contents


def _world_summary(world: World) -> str:
    x0, y0, x1, y1 = world.bounds
    counts = Counter("wall" if item.is_wall else "object" for item in world.objects)
    counts += Counter(room=len(world.rooms), door=len(world.doors), window=len(world.windows))
    parts = [f"{count} {name}s" if count > 1 else f"1 {name}" for name, count in sorted(counts.items())]
    summary = f"{x1 - x0:.1f} by {y1 - y0:.1f} m, with {', '.join(parts) or 'nothing'}."
    if world.regions:
        summary += f" Flat areas: {_list_counts((region.kind for region in world.regions), {})}."
    return summary


def _list_objects(items: Sequence[SceneObject], with_ids: bool) -> str:
    ids = defaultdict(list)
    if with_ids:
        for item in items:
            ids[item.category].append(short_id(item))
    notes = {category: f" ({', '.join(found)})" for category, found in ids.items() if len(found) <= _MAX_IDS}
    return _list_counts((item.category for item in items), notes) or "empty"


def _list_counts(names: Iterable[str], notes: dict[str, str]) -> str:
    """How often each name occurs, the most frequent first, each followed by its note."""
    counts = sorted(Counter(names).items(), key=lambda pair: (-pair[1], pair[0]))
    parts = [f"{count} {name}{notes.get(name, '')}" for name, count in counts[:_MAX_CATEGORIES]]
    if others := sum(count for _, count in counts[_MAX_CATEGORIES:]):
        parts.append(f"{others} others")
    return ", ".join(parts)
