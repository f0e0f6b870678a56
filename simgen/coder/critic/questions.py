"""What the critic is shown and asked."""

import io
from collections.abc import Callable
from functools import cached_property

from PIL import Image, ImageOps

from simgen.coder.brief import SceneRequest
from simgen.coder.critic.inventory import inventory
from simgen.coder.critic.rubric import Rubric
from simgen.coder.prompts import load_prompt
from simgen.llm.messages import Message
from simgen.render.files import encode_image
from simgen.render.lettering import BACKGROUND_COLOUR
from simgen.render.preview import render_preview, render_top, tour_views
from simgen.render.sheets import image_grid
from simgen.world.world import World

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
