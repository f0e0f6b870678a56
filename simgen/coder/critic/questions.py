"""What the critic is shown and asked."""

import io
from collections.abc import Callable
from functools import cached_property

from PIL import Image, ImageOps

from simgen.coder.brief import Brief
from simgen.coder.critic.inventory import inventory
from simgen.coder.critic.rubric import Rubric
from simgen.coder.prompts import prompt
from simgen.llm.messages import Message
from simgen.render.files import encoded
from simgen.render.lettering import PAPER
from simgen.render.preview import render_preview, render_top, six_views
from simgen.render.sheets import grid
from simgen.world.world import World

_SIZE = (512, 384)
_SHORT_LIST = 800
_TASKS = {
    "text": "It was built for this request: {}",
    "image": "It was built to follow the user's picture. The user added: {}",
    "edit": "It is the result of an edit, which was to change nothing but this: {}",
}


class Questions:
    """The ways to ask about one world. Its views are rendered once."""

    def __init__(self, brief: Brief, rubric: Rubric, world: World) -> None:
        self._brief, self._rubric, self._world = brief, rubric, world

    def in_full(self) -> Message:
        """The rubric, with each view as a picture of its own."""
        views = [encoded(grid([view]), ".png") for view in self._views[bool(self._brief.image) :]]
        pictures = [self._brief.image, *views] if self._brief.image else views
        return Message("user", self._text("critic", "The pictures are", inventory), tuple(pictures))

    def on_one_sheet(self, name: str = "critic") -> Message:
        """The prompt of that name, with a single picture and a shorter list."""
        text = self._text(name, "The picture's panels are", lambda world: inventory(world, _SHORT_LIST))
        return Message("user", text, (encoded(self.sheet(), ".png"),))

    def sheet(self) -> Image.Image:
        return grid(self._views, 3)

    @cached_property
    def _views(self) -> list[tuple[str, Image.Image]]:
        views, base = [], self._brief.base
        if self._brief.image:
            with Image.open(io.BytesIO(self._brief.image)) as picture:
                views.append(("the user's picture", ImageOps.pad(picture.convert("RGB"), _SIZE, color=PAPER)))
        if base is not None:
            views += [("before: overview", render_preview(base, *_SIZE)), ("before: top", render_top(base, *_SIZE))]
        views += [(f"after: {label}" if base else label, view) for label, view in six_views(self._world, *_SIZE)]
        return [(f"{number}. {label}", view) for number, (label, view) in enumerate(views, 1)]

    def _text(self, name: str, opening: str, listed: Callable[[World], str]) -> str:
        brief, criteria = self._brief, self._rubric.criteria(self._brief.kind)
        contents = listed(self._world)
        if brief.base is not None:
            contents += f"\n\nBefore the edit it was {listed(brief.base)}"
        return prompt(
            name,
            views=f"{opening}: {'; '.join(label for label, _ in self._views)}.",
            task=_TASKS[brief.kind].format(brief.request or "nothing."),
            request=brief.request,
            contents=contents,
            criteria="\n".join(f"- {criterion}: {question}" for criterion, question in criteria.items()),
            scores=", ".join(f'"{criterion}": <score>' for criterion in criteria),
            pass_mark=f"{self._rubric.pass_mark:g}",
        )
