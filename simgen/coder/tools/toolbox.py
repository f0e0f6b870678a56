"""The list of tools, and calling one with whatever arguments a model wrote."""

import json
import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from simgen.coder.tools.context import Tool, ToolArguments, ToolContext, ToolResult
from simgen.coder.tools.execution import numbered_findings, run_program, write_pack
from simgen.coder.tools.inspection import inspect_objects, look
from simgen.coder.tools.knowledge import read_reference, save_skill, search_assets, search_skills
from simgen.core.errors import InputError, SimgenError, printable, unknown
from simgen.generation.family import RejectedError

TOOLS = (
    Tool(read_reference, lookup=True),
    Tool(search_assets, lookup=True),
    Tool(search_skills, lookup=True),
    Tool(run_program, external_only=("request", "expectations")),
    Tool(look),
    Tool(inspect_objects),
    Tool(save_skill, writes=True),
    Tool(write_pack, writes=True, external_only=("out", "count", "seed", "force")),
)

_LONGEST_RESULT = 24_000
_log = logging.getLogger(__name__)


def available_tools(context: ToolContext) -> dict[str, Tool]:
    """The tools that the context's settings allow, by name."""
    has_skills = context.library is not None
    allowed = {search_skills: has_skills, save_skill: has_skills and context.learn and context.checks}
    return {tool.name: tool for tool in TOOLS if allowed.get(tool.function, True)}


def run_tool(context: ToolContext, name: str, arguments: str | Mapping[str, object]) -> ToolResult:
    """Call a tool with its arguments, or with their JSON. Whatever goes wrong comes back as a failed result."""
    tools = available_tools(context)
    try:
        if name not in tools:
            raise InputError(unknown("tool", name, tools))
        given = _parse_arguments(tools[name], arguments, context.is_external)
        result = tools[name].function(context, given)
    except RejectedError as error:
        lines = [error.summary, *numbered_findings(error.report.errors, error.program)]
        result = ToolResult("\n".join(lines), failed=True)
    except (SimgenError, OSError) as error:
        result = ToolResult(str(error), failed=True)
    except Exception as error:
        _log.exception("The tool %s failed.", name)
        result = ToolResult(f"{name} met a fault in simgen: {error!r}. Try another way.", failed=True)
    text = "\n".join(map(printable, result.text[:_LONGEST_RESULT].split("\n")))
    if len(result.text) > _LONGEST_RESULT:
        text += "\n(cut short)"
    return replace(result, text=text)


def _parse_arguments(tool: Tool, arguments: Any, external: bool) -> ToolArguments:
    names = list(tool.spec(external).schema["properties"])
    usage = f"The arguments of {tool.name} are: {', '.join(names)}."
    if isinstance(arguments, str):
        try:
            # Models often leave a program's line breaks unescaped.
            arguments = json.loads(arguments or "{}", strict=False)
        except (ValueError, RecursionError) as error:
            raise InputError(f"The arguments are not valid JSON, or were cut short: {error}. {usage}") from None
    if not isinstance(arguments, Mapping):
        raise InputError(f"The arguments must be one JSON object. {usage}")
    ignored = () if external else tool.external_only
    given = {key: value for key, value in arguments.items() if value is not None and key not in ignored}
    for key in given:
        if key not in names:
            raise InputError(unknown(f"argument of {tool.name}", key, names))
    try:
        return tool.arguments.model_validate(given)
    except ValidationError as error:
        # In reverse, so that each argument keeps its first problem.
        problems = {_argument_path(each["loc"]): each["msg"] for each in reversed(error.errors()) if each["loc"]}
        raise InputError(" ".join([*(f"{key}: {text}." for key, text in problems.items()), usage])) from None


def _argument_path(location: tuple[int | str, ...]) -> str:
    """The dotted path of an invalid argument. Only `expectations` is nested: other tails name a union's member."""
    path = location if location[0] == "expectations" else location[:1]
    return ".".join(map(str, path))[:80]
