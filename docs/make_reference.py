"""Writes reference.md from the docstrings of the public names. Run it with `make docs`."""

import inspect
import re
from pathlib import Path
from typing import Any

import griffe

import simgen
from simgen.coder.config import CODER_KEYWORDS

PAGE = Path(__file__).with_name("reference.md")

INTRODUCTION = """# Reference

The names in `simgen.__all__` are public and stay compatible. Every submodule is private. This page is generated from
their docstrings by `make docs`, and `help(simgen.NAME)` adds the types and an example.

The functions print nothing. Messages go to the `simgen` logger, and `progress=` takes a function of
`(task, done, total, note)`. A script that asks for more than one worker must do so under `if __name__ == "__main__":`.
"""

# The page's sections, each with the packages that define its names.
SECTIONS = {
    "Generating worlds": ("jobs", "generation", "coder", "llm", "skills", "scene"),
    "Worlds and packs": ("world", "packs"),
    "Import, export and pictures": ("formats", "exports", "render"),
    "Environments and robots": ("sim",),
    "Training and evaluation": ("learn",),
    "Co-evolution and experiments": ("curriculum", "experiments", "apps"),
    "Errors and statistics": ("core",),
}


def one_line(text: str) -> str:
    return " ".join(text.split())


def defaults(public: Any) -> dict[str, str]:
    """The plain default values of a function's or a class's arguments, as source code."""
    try:
        parameters = inspect.signature(public).parameters.values()
    except ValueError:
        return {}
    plain = (bool, int, float, str, tuple, type(None))
    return {each.name: repr(each.default) for each in parameters if isinstance(each.default, plain)}


def call(name: str, function: Any) -> str:
    """A call with the arguments that can be given by position. The others are listed under it."""
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name not in ("self", "cls")]
    shown = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    if len(shown) < len(parameters):
        shown.append("...")
    return f"{name}({', '.join(shown)})"


def bullets(section: Any, public: Any) -> str:
    """The list of a docstring's arguments or attributes. The coder's options are described only for `generate`."""
    default_of = defaults(public)
    refers_to_generate = public is not simgen.generate and "critic" in default_of
    items = ["Arguments:" if section.kind.value == "parameters" else "Attributes:"]
    shared = []
    for item in section.value:
        if refers_to_generate and item.name in CODER_KEYWORDS:
            shared.append(f"`{item.name}`")
            continue
        default = f"={default_of[item.name]}" if item.name in default_of else ""
        items.append(f"- `{item.name}{default}`: {one_line(item.description)}")
    if shared:
        items.append(f"- {', '.join(shared)}: The coder's options, as for `generate`.")
    return "\n".join(items)


def describe(public: Any) -> list[str]:
    """The paragraphs of a Google-style docstring in Markdown, without its example."""
    text = re.split(r"^Example:", inspect.getdoc(public) or "", flags=re.MULTILINE)[0]
    paragraphs = []
    options = {"returns_multiple_items": False, "returns_named_value": False, "warnings": False}
    for section in griffe.Docstring(text).parse("google", **options):
        kind = section.kind.value
        if kind == "text":
            paragraphs.append(section.value)
        elif kind in ("parameters", "attributes"):
            paragraphs.append(bullets(section, public))
        elif kind == "returns":
            paragraphs.append(f"Returns: {one_line(section.value[0].description)}")
        elif kind == "raises":
            raises = [f"Raises `{item.annotation}`: {one_line(item.description)}" for item in section.value]
            paragraphs.extend(raises)
        else:
            paragraphs.append(f"{section.title}: {section.value.description}")
    return paragraphs


def members(cls: type) -> str:
    """A list of the public methods and properties that a class defines, each with its summary."""
    items = []
    for name, member in vars(cls).items():
        function = getattr(member, "fget", None) or getattr(member, "func", None) or getattr(member, "__func__", member)
        if name.startswith("_") or not inspect.isfunction(function) or not function.__doc__:
            continue
        is_method = inspect.isroutine(getattr(cls, name)) and not hasattr(member, "func")
        summary = one_line(inspect.getdoc(function).split("\n\n")[0])
        items.append(f"- `.{call(name, function) if is_method else name}`: {summary}")
    return "\n".join(["Methods and properties:", *items]) if items else ""


def entry(name: str) -> str:
    public = getattr(simgen, name)
    if inspect.isclass(public):
        paragraphs = [f"### {name}", *describe(public), members(public)]
    else:
        paragraphs = [f"### {call(name, public)}", *describe(public)]
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)


def reference() -> str:
    """The text of the page."""
    section_of = {package: title for title, packages in SECTIONS.items() for package in packages}
    entries: dict[str, list[str]] = {title: [] for title in SECTIONS}
    names = set(simgen.__all__) - {"__version__"}
    for name in sorted(names, key=lambda name: (name[0].isupper(), name)):
        package = getattr(simgen, name).__module__.split(".")[1]
        entries[section_of[package]].append(entry(name))
    sections = [f"\n## {title}\n\n" + "\n\n".join(texts) + "\n" for title, texts in entries.items()]
    return INTRODUCTION + "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
