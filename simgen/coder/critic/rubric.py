"""What the critic scores, from `agents/rubric.yaml`."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from simgen.coder.brief import RequestKind
from simgen.files import library
from simgen.files.reading import read_yaml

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
