"""The options of every command that hires a coder."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simgen.errors import InputError
from simgen.llm.account import Budget

if TYPE_CHECKING:
    from simgen.coder.engaging import CoderOptions

Command = Callable[..., None]


def _coder(text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Coder and critic", **settings)


def _budget(text: str, metavar: str = "N", **settings: Any) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="Budgets", **settings)


Image = Annotated[
    Path | None, typer.Option(metavar="F", help="A floor plan to trace, or with a vision model any picture to follow.")
]


def _coder_options(
    model: Annotated[
        str, _coder("The coder: offline, which is rule-based, or PROVIDER:NAME.", metavar="M")
    ] = "offline",
    critic: Annotated[str | None, _coder("A vision model, PROVIDER:NAME, to judge each world.", metavar="M")] = None,
    advisory: Annotated[bool, _coder("Keep the worlds that the critic fails.", "--advisory")] = False,
    rounds: Annotated[int, _coder("The most attempts at one program.", min=1, metavar="N")] = 3,
    tools: Annotated[
        bool | None, _coder("Whether the model calls tools.", "--tools/--no-tools", show_default="if it can")
    ] = None,
    skills: Annotated[
        Path | None, _coder("The folder of learned skills.", metavar="FOLDER", show_default="your own")
    ] = None,
    no_skills: Annotated[bool, _coder("Use no skills, and learn none.", "--no-skills")] = False,
    no_learn: Annotated[bool, _coder("Use the skills, and leave them as they are.", "--no-learn")] = False,
    cache: Annotated[Path | None, _coder("Keep replies here, and replay those it has.", metavar="FOLDER")] = None,
    max_tokens: Annotated[int | None, _budget("Tokens for the whole job, the critic's included.", min=1)] = None,
    max_minutes: Annotated[float | None, _budget("Minutes for the whole job.", "X")] = None,
    max_rounds: Annotated[int | None, _budget("Attempts at programs for the whole job.", min=1)] = None,
    request_tokens: Annotated[int | None, _budget("Tokens for each request.", min=1)] = None,
    request_minutes: Annotated[float | None, _budget("Minutes for each request.", "X")] = None,
    reply_tokens: Annotated[
        int | None, _budget("The longest reply.", min=1, show_default="16,000, or 4,096 at a base URL")
    ] = None,
    reply_seconds: Annotated[float | None, _budget("The longest wait for a reply.", "X", show_default="300")] = None,
) -> "CoderOptions":
    if no_skills and skills is not None:
        raise InputError("--skills and --no-skills contradict each other. Leave one out.")
    budget = Budget(
        rounds=max_rounds,
        tokens=max_tokens,
        minutes=max_minutes,
        request_tokens=request_tokens,
        request_minutes=request_minutes,
        reply_tokens=reply_tokens,
        reply_seconds=reply_seconds,
    )
    return {
        "model": model,
        "critic": critic,
        "advisory": advisory,
        "rounds": rounds,
        "tools": tools,
        "skills": skills or not no_skills,
        "learn": not no_learn,
        "cache": cache,
        "budget": budget,
    }


def with_coder_options(*without: str) -> Callable[[Command], Command]:
    """Give a command the coder's flags, bar those named `without`. It receives them as one argument, `coding`."""
    flags = {name: flag for name, flag in inspect.signature(_coder_options).parameters.items() if name not in without}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def expanded(**given: Any) -> None:
            coding = _coder_options(**{name: given.pop(name) for name in flags})
            command(**given, coding=coding)

        own = [each for name, each in inspect.signature(command).parameters.items() if name != "coding"]
        every = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *flags.values())]
        expanded.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
        expanded.__annotations__ = {each.name: each.annotation for each in every}
        return expanded

    return decorate
