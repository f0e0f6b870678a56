"""The flags of every command that uses a coder. Most are made from the fields of `CoderConfig`."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer

from simgen.coder.config import CoderConfig
from simgen.core.errors import InputError
from simgen.llm.budget import Budget

Command = Callable[..., None]

_PANEL = "Coder and critic"


def _coder_option(text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=_PANEL, **settings)


def _budget_option(text: str, metavar: str = "N", **settings: Any) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="Budgets", **settings)


Image = Annotated[
    Path | None, typer.Option(metavar="F", help="A floor plan to trace, or with a vision model any picture to follow.")
]


def _config_flags() -> dict[str, inspect.Parameter]:
    """Return a flag for each field of `CoderConfig` that has help text."""
    flags = {}
    for each in fields(CoderConfig):
        if not each.metadata:
            continue
        # Without a name of its own, a switch would also get a --no- form.
        names = [f"--{each.name}"] if each.default is False else []
        option = typer.Option(*names, rich_help_panel=_PANEL, **each.metadata)
        flags[each.name] = inspect.Parameter(
            each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default, annotation=Annotated[each.type, option]
        )
    return flags


def _combined_options(
    skills: Annotated[
        Path | None, _coder_option("The folder of learned skills.", metavar="FOLDER", show_default="your own")
    ] = None,
    no_skills: Annotated[bool, _coder_option("Use no skills, and learn none.", "--no-skills")] = False,
    no_learn: Annotated[bool, _coder_option("Use the skills, and leave them as they are.", "--no-learn")] = False,
    max_tokens: Annotated[int | None, _budget_option("Tokens for the whole job, the critic's included.", min=1)] = None,
    max_minutes: Annotated[float | None, _budget_option("Minutes for the whole job.", "X")] = None,
    max_rounds: Annotated[int | None, _budget_option("Attempts at programs for the whole job.", min=1)] = None,
    request_tokens: Annotated[int | None, _budget_option("Tokens for each request.", min=1)] = None,
    request_minutes: Annotated[float | None, _budget_option("Minutes for each request.", "X")] = None,
    reply_tokens: Annotated[int | None, _budget_option("The longest reply.", min=1, show_default="32,000")] = None,
    reply_seconds: Annotated[
        float | None,
        _budget_option("The longest time for one reply.", "X", show_default="no limit while it keeps arriving"),
    ] = None,
) -> dict[str, Any]:
    """Return the coder's keywords that are each made from several flags."""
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
    use_skills = not no_skills
    return {"skills": use_skills if skills is None else skills, "learn": not no_learn, "budget": budget}


def with_coder_options(*without: str) -> Callable[[Command], Command]:
    """Give a command the coder's flags, except those named in `without`.

    It receives them as one argument, `coding`, which holds the keywords for `CoderConfig.from_options`.
    """
    plain = {name: flag for name, flag in _config_flags().items() if name not in without}
    combined = {
        name: flag for name, flag in inspect.signature(_combined_options).parameters.items() if name not in without
    }
    flags = plain | combined

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def expanded(**given: Any) -> None:
            coding = {name: given.pop(name) for name in plain}
            coding |= _combined_options(**{name: given.pop(name) for name in combined})
            command(**given, coding=coding)

        # Typer reads a command's flags from its signature.
        own = [each for name, each in inspect.signature(command).parameters.items() if name != "coding"]
        every = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *flags.values())]
        expanded.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
        expanded.__annotations__ = {each.name: each.annotation for each in every}
        return expanded

    return decorate
