"""English nouns in the singular."""

import re

IRREGULAR_PLURALS = {"bookshelves": "bookshelf", "shelves": "shelf", "cacti": "cactus"}
_ADD_ONLY_S = (
    "beanie",
    "brownie",
    "cookie",
    "emu",
    "hoodie",
    "menu",
    "movie",
    "prairie",
    "smoothie",
    "valve",
    "zombie",
)
_ENDINGS = ((r"(?<=\w\w)ies$", "y"), (r"lves$", "lf"), (r"(?:(?<=ch|sh|ss)|(?<=x))es$", ""), (r"(?<=\w[^su])s$", ""))


def singular(word: str) -> str:
    """The likeliest singular of a word that is in no list."""
    if word in IRREGULAR_PLURALS:
        return IRREGULAR_PLURALS[word]
    if word.removesuffix("s") in _ADD_ONLY_S:
        return word.removesuffix("s")
    for ending, replacement in _ENDINGS:
        if (changed := re.sub(ending, replacement, word)) != word:
            return changed
    return word


def singular_candidates(name: str) -> tuple[str, ...]:
    """A name, and then each that it could be the plural of, to look up in a list."""
    return name, name.removesuffix("s"), name.removesuffix("es"), re.sub("ves$", "f", name)
