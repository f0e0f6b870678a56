"""What the two XML formats share."""

from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from simgen.core.errors import printable


def add(parent: Element, tag: str, /, **attributes: str | float | Iterable[float]) -> Element:
    """A child whose attributes may be numbers, or rows of them."""
    return SubElement(parent, tag, {name: _text(value) for name, value in attributes.items()})


def _text(value: str | float | Iterable[float]) -> str:
    if isinstance(value, str):
        return printable(value)
    return " ".join(f"{number + 0.0:.9g}" for number in (value if isinstance(value, Iterable) else [value]))


def rgba(colour: str) -> list[float]:
    return [*(round(level / 255, 3) for level in bytes.fromhex(colour[1:])), 1.0]


def unique(name: str, taken: set[str]) -> str:
    """An object may have a name that the format keeps for itself."""
    name = printable(name)
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def write_xml(root: Element, path: Path) -> None:
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
