"""The prompts in `agents/`, which a user's own folder can replace."""

from string import Template

from simgen.files import library
from simgen.files.reading import read_text


def load_prompt(name: str, **values: str) -> str:
    """The text of `agents/NAME.md`, with each `$key` filled in."""
    return Template(read_text(library.listing("agents", ".md")[name])).safe_substitute(values).strip()
