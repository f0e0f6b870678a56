"""A curriculum, read from `curricula/*.yaml`."""

import os
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt

from simgen.curriculum.source import STRICT, WorldSource, beside
from simgen.files import library
from simgen.files.reading import read_yaml


class CurriculumStage(WorldSource):
    """One level, with the success rate that masters it."""

    threshold: float = Field(0.75, ge=0, le=1)


class Curriculum(BaseModel):
    """docs/curricula.md explains each key."""

    model_config = STRICT

    levels: tuple[CurriculumStage, ...] = Field(min_length=1)
    space: tuple[WorldSource, ...] = ()
    edits: NonNegativeInt = 4
    worlds: PositiveInt = 160
    episodes: PositiveInt = 40
    steps: PositiveInt | None = None
    learner: str | None = None
    task: str | None = None
    robot: str | None = None
    environment: dict[str, Any] = {}
    teachers: dict[str, dict[str, Any]] = {}


def locate_curriculum(name: str | os.PathLike[str]) -> Path:
    return library.locate("curriculum", name, "curricula", ".yaml")


def load_curriculum(name: str | os.PathLike[str]) -> Curriculum:
    """The files that it names may lie beside it."""
    spec, folder = read_yaml(path := locate_curriculum(name), Curriculum), path.parent
    files = {key: beside(folder, value) for key in ("learner", "robot") if (value := getattr(spec, key))}
    sources = {key: tuple(each.beside(folder) for each in getattr(spec, key)) for key in ("levels", "space")}
    return spec.model_copy(update=files | sources)
