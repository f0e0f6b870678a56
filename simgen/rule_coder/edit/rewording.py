"""Putting other ways to ask for a change into the few forms that the rules read."""

import re
from collections.abc import Callable

_BEGIN = r"(?:^|(?<=[.;!] )|(?<=, )|(?<= and )|(?<= but ))"
_END = r"(?=$|[,.;!]| (?:and|but|then) )"
_REMOVE = r"(?:remove|delete|get rid of|take (?:away|out))"
_THING = r"((?:(?! and )[^,.;!])+?)"
_COUNT = r"(\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty)"
_SIZE = r"(?=[^,;]*\b(?:tall|high|long|wide|deep|big|bigg|larg|small|short|narrow)(?:e?r)?\b)"
_SIDE = "size|height|length|width|depth"
_PLACE = r"(?=(?:in|on|at|by|next to|near|beside|against|closer|further)\b)"
_OPPOSITES = {"long": "shorter", "tall": "lower", "high": "lower", "wide": "narrower", "narrow": "wider"}
_OPPOSITES |= {"big": "smaller", "large": "smaller", "small": "bigger"}


def _corrected(found: re.Match[str]) -> str:
    return f"make {found[1]} {_OPPOSITES[found[2]]}"


def _percentage(found: re.Match[str]) -> str:
    share = {"two": 2, "three": 3}.get(found[1], 1) / {"third": 3, "quarter": 4, "fifth": 5}[found[2]]
    return f"{round(100 * share)}% of"


_FORMS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (
        rf"{_REMOVE} {_THING},? (?:and |then )+(?:put|add|place) {_THING} (?:in (?:its|their) places?|instead|there)\b",
        r"replace \1 with \2",
    ),
    (rf"(?:put|add|place|use) {_THING} (?:instead of|in place of) {_THING}{_END}", r"replace \2 with \1"),
    (
        rf"(?:i |we )?(?:(?:dont|do not) (?:need|want)|no longer (?:need|want)) {_THING}(?: any ?more)?{_END}",
        r"remove \1",
    ),
    (rf"{_REMOVE} all but {_COUNT} (?:of )?(?:the )?", r"trim the number of \1 "),
    (
        rf"{_REMOVE} (?:all|every) (?:of )?(?:the )?{_THING},? (?:except(?: for)?|but) {_COUNT}{_END}",
        r"trim the number of \2 \1",
    ),
    (rf"(?:(?:keep|leave) (?:only|just)|only (?:keep|leave)) {_COUNT} (?:of )?(?:the )?", r"trim the number of \1 "),
    (rf"(?:reduce|cut) (?:the number of |the )?{_THING} (?:down )?to {_COUNT}{_END}", r"reduce the number of \2 \1"),
    (rf"(?:increase|set|change|raise) the number of {_THING} to {_COUNT}{_END}", r"set the number of \2 \1"),
    (rf"there (?:should|must) be (?:only |exactly |just )?{_COUNT} (?!more)", r"set the number of \1 "),
    (r"\b(an?|one|two|three)[ -](third|quarter|fifth)s? of\b", _percentage),
    (r"\btake (?=the [\w ]+ outside" + _END + ")", "move "),
    (r"(?<![\w)])\.(?=\d)", "0."),
    (r"\bfor (?=each |every )", "in "),
    (rf"\b(double|halve) the (?!number|{_SIDE})(?=(?:\w+ )?\w+s\b(?! (?:{_SIDE})))", r"\1 the number of "),
    (r"\bduplicate (?=the |all )", "double the number of "),
    (rf"{_BEGIN}(the [\w ]+?) (?:is|are) too (long|tall|high|wide|big|large|small|narrow)\b", _corrected),
    (rf"{_BEGIN}(the [\w ]+?) belongs? {_PLACE}", r"move \1 "),
    (r"there (?:should|must) be no\b", "remove all"),
    (r"there (?:should|must) be\b", "add"),
    (rf"{_BEGIN}(the [\w ]+?) (?:needs|could use|is missing) {_THING}{_END}", r"give \1 \2"),
    (rf"{_BEGIN}(the [\w ]+?) (?:should|must|needs? to) (?:be|go|stand) {_PLACE}", r"move \1 "),
    (rf"{_BEGIN}(the [\w ]+?) (?:should|must|needs? to) be {_SIZE}", r"make \1 "),
    (r",? (?:except(?: for)?|apart from|other than|but not|but(?= the\b))(?: (?=in\b))?", ", keep "),
    (r"\bwithout (?:moving|touching|changing)\b", ", keep"),
    (r"\b(?:take|put|throw) (the [\w ]+?) (?:away|out)" + _END, r"remove \1"),
)
_ONE = re.compile(
    r"\b(?:all|every|the)(?: of)?(?: the)? ((?:(?!in |from |on )[a-z]+ ?){1,3}?)"
    r"((?: (?:in|from|on) [^,]*)?,? (?:but )?keep) +"
    r"(?:the ones?|those)(?= (?:in|on|by|near|next|beside|closest|nearest|around)\b)"
)


def plainly(change: str) -> str:
    text = re.sub("['\u2019]", "", " ".join(change.lower().split()))
    for form, plain in _FORMS:
        text = re.sub(form, plain, text)
    # In "every lamp, keep the one in the hall", the one is a lamp.
    return " ".join(_ONE.sub(r"all \1\2 all \1", text).split())
