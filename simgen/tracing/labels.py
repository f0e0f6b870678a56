"""Asking a vision model for the labels that are written in the rooms of a plan."""

import logging
import re
from dataclasses import dataclass, field

from pydantic import Field

from simgen.coder.statement import Phrases, RoomKind, StatementPart
from simgen.core.errors import ContextError, NoPicturesError
from simgen.llm.client import ModelClient, load_prompt
from simgen.llm.messages import Message
from simgen.llm.parsing import InvalidOutputError
from simgen.scene.assets.tables import load_room_kinds

LABELS_PURPOSE = "labels"
"""The purpose of the call in which a model reads the labels."""

_log = logging.getLogger(__name__)


class _LabelledRoom(StatementPart):
    number: int
    kind: RoomKind | None = None


class LabelAnswer(StatementPart):
    """A model's answer about the labels of a plan."""

    rooms: list[_LabelledRoom] = Field(default=[], description="The numbered rooms that have a label.")
    unnumbered: Phrases = Field(default=[], description="The labels of indoor rooms outside every blue outline.")


@dataclass(frozen=True)
class PlanLabels:
    """The labels of a plan: the `kinds` of its rooms by index, and the labels of rooms that are `untraced`."""

    kinds: dict[int, str] = field(default_factory=dict)
    untraced: tuple[str, ...] = ()


def label_messages(numbered: bytes) -> list[Message]:
    """Return the question about a picture in which the rooms are numbered."""
    return [Message("user", load_prompt("plan_labels", rooms=" ".join(load_room_kinds())), (numbered,))]


def read_labels(client: ModelClient, numbered: bytes, count: int) -> PlanLabels:
    """Return the labels of the `count` numbered rooms of a picture. There are none if the answer cannot be parsed."""
    try:
        answer = client.ask_structured(label_messages(numbered), LabelAnswer, LABELS_PURPOSE)
    except (InvalidOutputError, ContextError, NoPicturesError) as error:
        _log.warning("The plan's labels could not be read, so the kinds of its rooms are guessed. %s", error)
        return PlanLabels()
    kinds: dict[int, str] = {}
    for room in answer.rooms:
        if 1 <= room.number <= count and room.kind and re.fullmatch(r"[a-z][a-z_]{0,39}", room.kind):
            kinds.setdefault(room.number - 1, room.kind)
    return PlanLabels(kinds, tuple(answer.unnumbered))
