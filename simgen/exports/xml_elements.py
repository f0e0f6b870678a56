"""Building the XML of MJCF and URDF files."""

from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from simgen.core.errors import printable
from simgen.world.materials import Material, opaque_colour


def add_element(parent: Element, tag: str, /, **attributes: str | float | Iterable[float]) -> Element:
    """Add a child whose attributes may be numbers, or rows of them."""
    return SubElement(parent, tag, {name: _format_attribute(value) for name, value in attributes.items()})


def _format_attribute(value: str | float | Iterable[float]) -> str:
    if isinstance(value, str):
        return printable(value)
    numbers = value if isinstance(value, Iterable) else [value]
    return " ".join(f"{number + 0.0:.9g}" for number in numbers)


def rgba(colour: str, material: Material = "plain") -> list[float]:
    """A surface's sRGB and an alpha of 1, each from 0 to 1."""
    return [*(round(level / 255, 3) for level in opaque_colour(colour, material)), 1.0]


def claim_name(name: str, taken: set[str]) -> str:
    """Append underscores to a name until it is not in `taken`, then add it and return it.

    An object's id may be a name that the format reserves.
    """
    name = printable(name)
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def write_xml(root: Element, path: Path) -> None:
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
