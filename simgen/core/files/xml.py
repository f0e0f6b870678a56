"""Reading untrusted XML: no entities, no outside references, and a bounded depth."""

import re
from pathlib import Path
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from simgen.core.errors import InputError
from simgen.core.files.readers import read_text

MAX_DEPTH = 100
MAX_ELEMENTS = 3_000_000

_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)")


def without_comments(text: str) -> str:
    """Strip the comments from XML text. Their newlines stay, so that line numbers do not change."""
    kept, *pieces = text.split("<!--")
    parts = [kept]
    for piece in pieces:
        comment, _, rest = piece.partition("-->")
        parts += ["\n" * comment.count("\n"), rest]
    return "".join(parts)


def read_xml(path: Path) -> Element:
    """Return the root element. Namespace prefixes stay in the names, since Gazebo files often do not declare them."""
    # Gazebo also accepts a bare &, dashes within a comment, and a comment before the declaration.
    text = _BARE_AMPERSAND.sub("&amp;", without_comments(read_text(path)))
    content = text.lstrip()
    skipped_lines = text.count("\n", 0, len(text) - len(content))
    parser = expat.ParserCreate()
    builder = TreeBuilder()
    depth = 0
    count = 0

    def refuse(cause: str) -> NoReturn:
        raise InputError(f"{path}, line {parser.CurrentLineNumber + skipped_lines} {cause}")

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, count
        depth += 1
        count += 1
        if depth > MAX_DEPTH:
            refuse(f"nests its elements past the limit of {MAX_DEPTH} deep. Flatten it.")
        if count > MAX_ELEMENTS:
            refuse(f"is past the limit of {MAX_ELEMENTS:,} elements. Split it.")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = lambda *_: refuse("declares an XML entity, and none is allowed. Write its text out.")
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        if cause in ("no element found", "unclosed token"):
            refuse("is cut short. Save or copy it again.")
        refuse(f"is not valid XML: {cause}. Mend that line.")
    return builder.close()
