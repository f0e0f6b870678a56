"""What one phrase mentions: which of its noun's meanings, how many, and of what size and fullness."""

from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.parser.chunk import ARTICLES, EACH, Phrase
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest, Role
from simgen.rule_coder.parser.tokenize import Amount, exactly, parse_amount, parse_measure

_BUILDINGS = (*known.HOMES, "office", "warehouse", "supermarket", "shop", "factory", "building")
_STUDIOS = ("art", "artists", "architects", "dance", "design", "music", "photo", "photography", "recording", "yoga")
_OPEN_PLACES = ("outside", "plaza", "playground", "clearing", "loading")
_SOME, _MANY = Amount(3, 1, None), Amount(8, 5, None)


def choose_meanings(phrases: list[Phrase]) -> Phrase | None:
    """Leave each noun one meaning, and give the phrase that names the setting.

    That is the first which can, except that open ground gives way to rooms and a garden to its house.
    """
    nouns = [phrase for phrase in phrases if phrase.meanings]
    if nouns[1:] and nouns[0].word == "building" and any("room" in phrase.meanings for phrase in nouns):
        nouns[0].meanings = {"setting": "building"}
    if nouns[1:] and nouns[1].joins == ["with"] and nouns[0].meanings.keys() == {"object"} and not nouns[0].is_plural:
        # "A shed with a workbench" is seen from within.
        nouns[0].meanings = dict(known.INTERIORS.get(nouns[0].meanings["object"], nouns[0].meanings))
    studios = [phrase for phrase in nouns if phrase.stem == "studio"]
    if any(phrase.is_plural or set(phrase.said) & set(_STUDIOS) for phrase in studios):
        # These are places of work, and no homes.
        for phrase in studios:
            phrase.meanings = {"room": "studio"}
    rooms = [phrase for phrase in nouns if "room" in phrase.meanings and "knob" not in phrase.meanings]
    options = [p for p in nouns if "setting" in p.meanings and not (p.is_plural and "object" in p.meanings)]
    if rooms or any(phrase.meanings["setting"] in known.HOMES for phrase in options[1:] if "a" not in phrase.said):
        options = [phrase for phrase in options if phrase.meanings["setting"] in _BUILDINGS]
    whole = options[0] if options else None
    if whole is None and nouns and nouns[0].word == "office" and _is_a_building(nouns):
        whole = nouns[0]
        whole.meanings["setting"] = "office"
    if whole is None and not rooms and nouns and nouns[0].meanings.get("place") in _OPEN_PLACES:
        whole = nouns[0]
        whole.meanings["setting"] = "yard"
    setting = whole.meanings["setting"] if whole else ""
    for before, phrase in zip([None, *nouns], nouns, strict=False):
        if phrase.stem in ("toilet", "wc", "loo") and _is_a_restroom(phrase, before, nouns):
            phrase.meanings = {"room": "restroom"}
    for phrase in nouns:
        if (rooms or setting in _BUILDINGS) and "the" in phrase.said and phrase.meanings.get("setting") in _BUILDINGS:
            # "The shop" is the bakery that was asked for.
            phrase.meanings["setting"] = setting
        order: list[Role] = ["room", "object", "place", "knob", "setting"]
        same = phrase.meanings.get("setting") == setting and "the" in phrase.said and "place" not in phrase.meanings
        if phrase is whole or same or (setting and phrase.stem == (whole and whole.stem) and phrase.stem == "office"):
            order.insert(0, "setting" if phrase is whole or same else "room")
        elif setting == "maze":
            order.insert(0, "knob")
        role = next(role for role in order if role in phrase.meanings)
        phrase.meanings = {role: phrase.meanings[role]}
    return whole


def _is_a_restroom(toilet: Phrase, before: Phrase | None, nouns: list[Phrase]) -> bool:
    """A toilet is a room in a list of rooms, or where no room has been named that it could stand in."""
    earlier = nouns[: nouns.index(toilet)]
    rooms = [phrase.meanings["room"] for phrase in earlier if "room" in phrase.meanings]
    later = nouns[len(earlier) + 1 :][:1]
    if before is None or "the" in toilet.said or any(set(phrase.joins) & set(known.RELATIONS) for phrase in later):
        return any(phrase.joins == ["with"] for phrase in later)
    if any(phrase.joins == ["in"] for phrase in later) or set(toilet.joins) & set(known.RELATIONS):
        return False
    if rooms[-1:] in (["bathroom"], ["restroom"], ["room"], ["cell"]):
        return "room" in before.meanings and toilet.joins in ([","], ["and"], [",", "and"])
    return bool(rooms) or any(phrase.meanings.get("setting") in _BUILDINGS for phrase in earlier)


def _is_a_building(nouns: list[Phrase]) -> bool:
    """A first "office" is, if it stands alone or in "an office with a kitchen". With a desk, it is one room."""
    if len(nouns) == 1:
        return not any(word in ("small", "tiny", "private", "one") or parse_measure(word) for word in nouns[0].said)
    return "room" in nouns[1].meanings and nouns[1].joins in (["with"], ["without"])


def mention_of(phrase: Phrase, reading: ParsedRequest) -> Mention:
    ((role, name),) = phrase.meanings.items()
    mention, said = Mention(role, name, phrase.word, phrase.stem, text=phrase.text), phrase.said
    rows = 1
    if "rows_of" in said:
        before, said = said[: said.index("rows_of")], said[said.index("rows_of") + 1 :]
        given, rest = parse_amount(before, True)
        rows, mention.position = given.count if given else 1, "rows" if role == "object" else None
        reading.ignore(*rest, f"{rows} rows" * (rows > 1), "rows" * (role != "object"), about=mention.text)
    amount, rest = parse_amount(said, phrase.is_plural)
    mention.numbered = amount is not None
    # In "the side of a table", the table is a new one.
    determiners = [word for word in said if word in (*ARTICLES, *EACH)]
    mention.refers = amount is None and bool(determiners) and determiners[-1] not in ("a", "an")
    mention.part = phrase.part
    if amount is None and phrase.is_plural:
        amount = _MANY if mention.position else _SOME
    mention.amount = (amount or (Amount(1, 1, None) if mention.refers else exactly(1))).times(rows)
    describe(mention, [word for word in rest if word not in EACH], reading, mention.text)
    if role == "object" and mention.fill is not None and not mention.numbered and phrase.is_plural:
        mention.amount = _MANY if mention.fill > 0.5 else _SOME
    if role == "knob" and mention.numbered:
        mention.fill = min(0.9, mention.count / 9)
    if role in ("knob", "place") and mention.numbered and mention.count > (role == "place"):
        reading.ignore(f"the number of {phrase.word}" * (mention.is_capped or role == "place"), about=mention.text)
    return mention


def describe(mention: Mention, words: list[str], reading: ParsedRequest, text: str) -> None:
    """Apply some words to a mention. Those that cannot be are ignored, as part of the phrase `text`."""
    role = mention.role
    for word in words:
        # An object can be dense only in an uncounted plural, and "an empty crate" is not understood.
        is_a_mass = role == "object" and mention.word != mention.stem and not mention.numbered and word != "empty"
        fills = is_a_mass or role == "room" or (role == "setting" and mention.name != "maze")
        if word in known.FILLS and (role == "knob" or (fills and word not in known.KNOB_ONLY)):
            mention.fill = known.FILLS[word]
        elif word in known.SCALES and (role in ("setting", "room", "object") or mention.name == "outside"):
            mention.scale = known.SCALES[word]
        elif word in known.SHAPES and role in ("setting", "room"):
            mention.shape = known.SHAPES[word]
        elif (
            (measure := parse_measure(word)) and mention.measure is None and (role == "object" or not measure.is_height)
        ):
            mention.measure = measure
        elif word in known.GROUNDS and role in ("setting", "place") and mention.name not in _BUILDINGS:
            reading.style["ground"] = known.GROUNDS[word]
        elif word == "open_plan" and mention.name in (*known.HOMES, "kitchen", "living_room"):
            kitchen, lounge = (Mention("room", kind, kind, refers=True) for kind in ("kitchen", "living_room"))
            reading.doors.append((kitchen, lounge))
        elif word not in (*ARTICLES, "ensuite"):
            reading.ignore(word, about=text)
