"""What a tool is, and what it gives back."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field

from simgen.coder.tools.workbench import ToolContext
from simgen.llm.messages import ToolSpec

RunNumber = Annotated[int | None, Field(description="Which run. By default the latest.")]
Seed = Annotated[int | None, Field(ge=0, lt=1 << 64, description="By default that of the run.")]


class ToolArguments(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class ToolResult:
    """Text and PNG `pictures`. A call has `failed` if it could not be done, not if it found fault with a program."""

    text: str
    pictures: tuple[bytes, ...] = ()
    failed: bool = False


@dataclass(frozen=True)
class Tool:
    """A function of a workbench and its `ToolArguments`, whose name and docstring are the tool's.

    A `lookup` does not touch the runs, and only a tool that `writes` changes any file. The built-in agent has a brief
    that settles the `outside` arguments, so only other agents are offered those.
    """

    function: Callable[[ToolContext, Any], ToolResult]
    lookup: bool = False
    writes: bool = False
    outside: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def arguments(self) -> type[ToolArguments]:
        model: type[ToolArguments] = get_type_hints(self.function)["given"]
        return model

    def spec(self, external: bool) -> ToolSpec:
        whole = self.arguments.model_json_schema()
        properties = {
            name: _plain(schema) for name, schema in whole["properties"].items() if external or name not in self.outside
        }
        required = [name for name in whole.get("required", ()) if name in properties]
        schema = {"type": "object", "properties": properties} | ({"required": required} if required else {})
        return ToolSpec(self.name, " ".join((inspect.getdoc(self.function) or "").split()), schema)


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    """An argument's schema without the titles and nulls that cost tokens, and that some servers refuse."""
    merged = schema | next((option for option in schema.get("anyOf", ()) if option["type"] != "null"), {})
    dropped = ("title", "anyOf", "exclusiveMaximum", "maxLength")
    return {key: value for key, value in merged.items() if key not in dropped and value not in (None, "", {})}
