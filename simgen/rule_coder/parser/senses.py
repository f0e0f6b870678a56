"""Word sense disambiguation: choosing one meaning for each noun, and making a `Mention` of its phrase."""

from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.parser.chunk import INTERIORS, Phrase
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest, Role
from simgen.rule_coder.parser.tokenize import Amount, exactly, parse_amount, parse_measure

_INDOOR_SETTINGS = (*vocab.HOMES, "office", "warehouse", "supermarket", "shop", "factory", "building")
_ROLE_ORDER: tuple[Role, ...] = ("room", "object", "place", "parameter", "setting")
_SOME = Amount(3, 1, None)
_MANY = Amount(8, 5, None)


def choose_senses(phrases: list[Phrase]) -> Phrase | None:
    """Reduce each noun's `senses` to one, and return the phrase that names the setting."""
    nouns = [phrase for phrase in phrases if phrase.senses]
    if not nouns:
        return None
    _disambiguate_buildings(nouns)
    has_rooms = any("room" in phrase.senses and "parameter" not in phrase.senses for phrase in nouns)
    setting_phrase = _find_setting(nouns, has_rooms)
    setting = setting_phrase.senses["setting"] if setting_phrase else ""
    for index, phrase in enumerate(nouns):
        if phrase.stem in ("toilet", "wc", "loo") and _is_restroom(nouns, index):
            phrase.senses = {"room": "restroom"}
    is_indoors = has_rooms or setting in _INDOOR_SETTINGS
    for phrase in nouns:
        is_definite = "the" in phrase.modifiers
        if is_indoors and is_definite and phrase.senses.get("setting") in _INDOOR_SETTINGS:
            # "The shop" is the bakery that was asked for.
            phrase.senses["setting"] = setting
        is_same_setting = is_definite and phrase.senses.get("setting") == setting and "place" not in phrase.senses
        order = _ROLE_ORDER
        if phrase is setting_phrase or is_same_setting:
            order = ("setting", *order)
        elif setting == "maze":
            order = ("parameter", *order)
        role = next(role for role in order if role in phrase.senses)
        phrase.senses = {role: phrase.senses[role]}
    return setting_phrase


def _disambiguate_buildings(nouns: list[Phrase]) -> None:
    first = nouns[0]
    if len(nouns) > 1 and first.word == "building" and any("room" in phrase.senses for phrase in nouns):
        first.senses = {"setting": "building"}
    if len(nouns) > 1 and nouns[1].joins == ["with"] and first.is_only_object and not first.is_plural:
        # "A shed with a workbench" asks for the shed's interior.
        first.senses = dict(INTERIORS.get(first.category, first.senses))
    studios = [phrase for phrase in nouns if phrase.stem == "studio"]
    if any(phrase.is_plural or vocab.STUDIO_TRADES.intersection(phrase.modifiers) for phrase in studios):
        # These studios are workrooms, not flats.
        for phrase in studios:
            phrase.senses = {"room": "studio"}


def _find_setting(nouns: list[Phrase], has_rooms: bool) -> Phrase | None:
    """The first noun that can be the setting. Only indoor settings count if rooms or a later home are named."""
    options = [noun for noun in nouns if "setting" in noun.senses and not (noun.is_plural and "object" in noun.senses)]
    has_home = any(noun.senses["setting"] in vocab.HOMES and "a" not in noun.modifiers for noun in options[1:])
    if has_rooms or has_home:
        options = [noun for noun in options if noun.senses["setting"] in _INDOOR_SETTINGS]
    if options:
        return options[0]
    first = nouns[0]
    if first.word == "office" and _is_office_building(nouns):
        first.senses["setting"] = "office"
        return first
    if not has_rooms and first.senses.get("place") in ("outside", *vocab.AREAS):
        first.senses["setting"] = "yard"
        return first
    return None


def _is_office_building(nouns: list[Phrase]) -> bool:
    """Whether a leading "office" means a building ("an office", "an office with a kitchen") rather than a room."""
    if len(nouns) > 1:
        return "room" in nouns[1].senses and nouns[1].joins in (["with"], ["without"])
    return not any(word in ("small", "tiny", "private", "one") or parse_measure(word) for word in nouns[0].modifiers)


def _is_restroom(nouns: list[Phrase], index: int) -> bool:
    """Whether "toilet" means a room, as it does in a list of rooms, rather than a fixture in a bathroom."""
    toilet = nouns[index]
    earlier = nouns[:index]
    joins_after = nouns[index + 1].joins if index + 1 < len(nouns) else []
    if not earlier or "the" in toilet.modifiers or vocab.RELATIONS.keys() & joins_after:
        return joins_after == ["with"]
    if joins_after == ["in"] or vocab.RELATIONS.keys() & toilet.joins:
        return False
    rooms = [phrase.senses["room"] for phrase in earlier if "room" in phrase.senses]
    if rooms and rooms[-1] in ("bathroom", "restroom", "room", "cell"):
        return "room" in earlier[-1].senses and toilet.joins in ([","], ["and"], [",", "and"])
    return bool(rooms) or any(phrase.senses.get("setting") in _INDOOR_SETTINGS for phrase in earlier)


def make_mention(phrase: Phrase, parsed: ParsedRequest) -> Mention:
    """The mention for a phrase that has one sense left. Modifiers that have no effect are recorded in `parsed`."""
    ((role, name),) = phrase.senses.items()
    mention = Mention(role, name, phrase.word, phrase.stem, part=phrase.part, text=phrase.text)
    rows, modifiers = _take_rows(mention, phrase.modifiers, parsed)
    amount, rest = parse_amount(modifiers, phrase.is_plural)
    # The last determiner counts: in "the side of a table", the table is a new one.
    determiners = [word for word in modifiers if word in vocab.ARTICLES or word in vocab.EACH]
    mention.numbered = amount is not None
    mention.refers = amount is None and bool(determiners) and determiners[-1] not in vocab.INDEFINITE
    if amount is None and phrase.is_plural:
        amount = _MANY if mention.position else _SOME
    elif amount is None:
        amount = Amount(1, 1, None) if mention.refers else exactly(1)
    mention.amount = amount.times(rows)
    apply_modifiers(mention, [word for word in rest if word not in vocab.EACH], parsed, mention.text)
    if role == "object" and mention.fill is not None and mention.is_bare_plural:
        mention.amount = _MANY if mention.fill > 0.5 else _SOME
    if role == "parameter" and mention.numbered:
        mention.fill = min(0.9, mention.count / 9)
        if mention.count and mention.is_capped:
            parsed.ignore_count(mention)
    if role == "place" and mention.numbered and mention.count > 1:
        parsed.ignore_count(mention)
    return mention


def _take_rows(mention: Mention, modifiers: list[str], parsed: ParsedRequest) -> tuple[int, list[str]]:
    """Parse "two rows of six chairs". Return the number of rows, and the modifiers after "rows of"."""
    if "rows_of" not in modifiers:
        return 1, modifiers
    index = modifiers.index("rows_of")
    amount, unread = parse_amount(modifiers[:index])
    rows = amount.count if amount else 1
    if rows > 1:
        unread.append(f"{rows} rows")
    if mention.role == "object":
        mention.position = "rows"
    else:
        unread.append("rows")
    parsed.ignore(*unread, about=mention.text)
    return rows, modifiers[index + 1 :]


def apply_modifiers(mention: Mention, words: list[str], parsed: ParsedRequest, text: str) -> None:
    """Apply adjectives and measurements to a mention. Other words are reported as ignored in the phrase `text`."""
    role = mention.role
    for word in words:
        measure = parse_measure(word)
        if word in vocab.FILLS and _takes_fill(mention, word):
            mention.fill = vocab.FILLS[word]
        elif word in vocab.SCALES and (role in ("setting", "room", "object") or mention.name == "outside"):
            mention.scale = vocab.SCALES[word]
        elif word in vocab.SHAPES and role in ("setting", "room"):
            mention.shape = vocab.SHAPES[word]
        elif measure and mention.measure is None and (role == "object" or not measure.is_height):
            mention.measure = measure
        elif word in vocab.GROUNDS and role in ("setting", "place") and mention.name not in _INDOOR_SETTINGS:
            parsed.style["ground"] = vocab.GROUNDS[word]
        elif word == "open_plan" and mention.name in (*vocab.HOMES, "kitchen", "living_room"):
            kitchen = Mention("room", "kitchen", "kitchen", refers=True)
            living_room = Mention("room", "living_room", "living_room", refers=True)
            parsed.doors.append((kitchen, living_room))
        elif word not in (*vocab.ARTICLES, "ensuite"):
            parsed.ignore(word, about=text)


def _takes_fill(mention: Mention, word: str) -> bool:
    """Whether a fill adjective applies to a mention. It does in "dense trees", but not in "an empty crate"."""
    if mention.role == "parameter":
        return True
    if word in vocab.PARAMETER_ONLY:
        return False
    if mention.role == "object":
        return mention.is_bare_plural and word != "empty"
    return mention.role == "room" or (mention.role == "setting" and mention.name != "maze")
