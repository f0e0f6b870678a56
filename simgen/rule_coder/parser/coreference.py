"""Coreference: finding the noun that "one of them", "the other", "it" and "each" stand for."""

from dataclasses import replace

from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.parser.chunk import Phrase
from simgen.rule_coder.parser.discourse import Discourse
from simgen.rule_coder.parser.mentions import REST, Mention, MentionLink
from simgen.rule_coder.parser.senses import apply_modifiers
from simgen.rule_coder.parser.tokenize import parse_amount, parse_measure

_LONGEST_OBJECT = 3.0
"""Something with two sides at least this long, in metres, is more likely a room than an object."""


def resolve_partitives(phrases: list[Phrase]) -> None:
    """Give a noun to phrases such as "two of them" and "the other", and set `part` on those that mean a subset."""
    last_divided_group: Phrase | None = None
    for index, phrase in enumerate(phrases):
        earlier = [each for each in phrases[:index] if {"room", "object"} & each.senses.keys() and not each.part]
        next_join = phrases[index + 1].first_join if index + 1 < len(phrases) else ""
        has_contents = vocab.CONNECTIVES.get(next_join) in ("with", "without")
        if phrase.senses:
            groups = [each for each in earlier if each.senses == phrase.senses and (each.is_plural or each.count > 1)]
            if groups:
                _narrow_to_part(phrase, groups[0], is_topic=has_contents or phrase.last_join in ("in", "on"))
                last_divided_group = groups[0] if phrase.part else last_divided_group
            continue
        is_target = phrase.last_join in vocab.RELATIONS or phrase.last_join == "in"
        is_subject = phrase.word == "them" or next_join not in ("", ",", ".", "and")
        if not (earlier and _is_partitive(phrase) and (is_subject or is_target)):
            continue
        amount, rest = parse_amount(phrase.modifiers)
        group = next((each for each in reversed(earlier) if each.is_plural), None)
        is_addition = "and" in phrase.joins and next_join == "in" and not rest
        if last_divided_group and not phrase.word and not (is_addition and "room" in last_divided_group.senses):
            group = last_divided_group
        elif not (phrase.word or has_contents or is_target) and (
            "and" in phrase.joins or "another" in phrase.modifiers
        ):
            # In "two lamps in the hall and one in the study", "one" is a third lamp.
            subjects = [each for each in earlier if "object" in each.senses and each.last_join not in vocab.RELATIONS]
            if subjects:
                phrase.take_noun(subjects[-1])
            continue
        if group:
            last_divided_group = group
            phrase.take_noun(group)
            phrase.modifiers = ["the"]
            if amount:
                phrase.part = amount.count
            else:
                phrase.part = REST if "others" in rest or "rest" in rest else 1


def _is_partitive(phrase: Phrase) -> bool:
    """Whether a phrase has only a number or a selector such as "other", and no noun but "them"."""
    amount, rest = parse_amount(phrase.modifiers)
    if not phrase.joins or phrase.word not in ("", "them") or set(rest) - {"the", "each", *vocab.SELECTORS}:
        return False
    return amount is not None or not vocab.SELECTORS.isdisjoint(rest)


def _narrow_to_part(phrase: Phrase, group: Phrase, is_topic: bool) -> None:
    """Set `part` if a repeated noun means a subset of its `group`.

    "One of the bedrooms" is a subset, whereas "the two bedrooms" is the whole group.
    """
    modifiers = phrase.modifiers
    number = phrase.count
    rest = [word for word in parse_amount(modifiers)[1] if word not in vocab.SELECTORS]
    is_selected = "the" in modifiers and not vocab.SELECTORS.isdisjoint(modifiers)
    is_one = modifiers[:1] == ["one"] or (modifiers in (["a"], ["an"]) and "object" in phrase.senses)
    if is_selected or (phrase.stem.startswith(("master", "main")) and "a" not in modifiers):
        phrase.part = number or (REST if phrase.is_plural else 1)
    elif number and modifiers[0] in ("the", *vocab.EACH):
        # A number that differs from the group's is kept, so that it is built.
        if number == group.count:
            phrase.modifiers = rest
    elif number and ("the" in modifiers or (number == 1 and is_topic and "room" in phrase.senses)):
        phrase.part = number
    elif is_one and phrase.last_join in vocab.RELATIONS:
        # In "two armchairs and a lamp beside an armchair", there are two armchairs, not three.
        phrase.part = 1
        rest = [word for word in rest if word not in vocab.ARTICLES]
    if phrase.part:
        phrase.modifiers = ["the", *rest]


def attach_nounless(state: Discourse, phrase: Phrase, preposition: str, following: Phrase | None) -> None:
    """Handle a pronoun, or words that describe an earlier noun, as in "a maze 9 by 9" and "four chairs each"."""
    if _attach_pronoun(state, phrase, preposition, following):
        return
    state.ignore_relation(preposition, phrase.text)
    parsed = state.parsed
    last = state.last
    words = phrase.modifiers
    amount, rest = parse_amount(words)
    is_lone_digit = amount is not None and not rest and words[0].isdigit()
    if "nothing_else" in words:
        state.set_empty()
        parsed.ignore(*(word for word in words if word not in ("nothing_else", *vocab.ARTICLES)), about=phrase.text)
    elif state.last_object and words == ["each"] and set(phrase.joins) <= vocab.POSITIONS.keys():
        _distribute(state, state.last_object)
    elif words in (["each"], ["all"]):
        if several := state.last_plural("room", "object"):
            state.sentence.append(several)
        state.last_is_each = words == ["each"]
    elif last and amount and is_lone_digit and not last.numbered and phrase.joins in ([], ["with"]):
        # "Crates: 4".
        last.amount = amount
        last.numbered = True
        state.carrier = None
    elif not state.mentions:
        # These describe a place whose name is unknown, as in "a 20 by 12 m clinic".
        apply_modifiers(parsed.whole, words, parsed, phrase.text)
    elif rest and (amount or phrase.is_indefinite) and not (parse_measure(words[-1]) or words[-1] in vocab.GROUNDS):
        # These describe a thing whose name is unknown.
        parsed.ignore(*(word for word in words if word not in vocab.INDEFINITE), about=phrase.text)
    else:
        # A word by itself, such as "upstairs", is reported with the phrase before it.
        text = last.text if last and len(words) == 1 and not phrase.joins else phrase.text
        described = _find_described(state, phrase, following)
        apply_modifiers(described, [word for word in words if word != "the"], parsed, text)


def _attach_pronoun(state: Discourse, phrase: Phrase, preposition: str, following: Phrase | None) -> bool:
    """Make the link or the door for a preposition and a pronoun, such as "on it". Return whether one was made."""
    last = state.last
    last_object = state.last_object
    relation = vocab.RELATIONS.get(preposition, "unknown")
    if relation not in ("unknown", "opens", "surrounded") and phrase.modifiers in ([], ["each"], ["all"]):
        subject_follows = following is not None and not following.joins and "object" in following.senses
        is_fronted = subject_follows and (last is None or len(phrase.joins) > 1)
        if is_fronted and (target := _find_antecedent(state, phrase, None)):
            state.fronted_link = MentionLink(relation, target, preposition, each=bool(phrase.modifiers))
            return True
        if last_object and phrase.word == "each_other":
            return _link_mutually(state, last_object, preposition)
        return last_object is not None and _link_back(state, phrase, last_object, preposition)
    if relation == "opens" and phrase.word and last and last.role == "room":
        rooms = [mention for mention in state.mentions if mention.role == "room" and mention is not last]
        state.parsed.doors += [(room, last) for room in (rooms if phrase.word == "them" else rooms[-1:])]
        return bool(rooms)
    if preposition == "between" and phrase.word == "them" and last_object:
        pair = _find_antecedent(state, phrase, last_object)
        if pair and pair.link is None:
            pair.link = state.link_between(pair, last_object)
            pair.mutual = None
            last_object.link = None
            return True
    return False


def _find_antecedent(state: Discourse, pronoun: Phrase, subject: Mention | None) -> Mention | None:
    """The objects that a pronoun stands for. In "a table in front of the sofa and a vase on it", it is the table.

    Each preference narrows the candidates, unless none would be left. Of those that remain, the latest is taken.
    """
    if state.carrier and state.carrier is not subject:
        return state.carrier
    objects = [each for each in state.mentions if each.role == "object" and each.count and each is not subject]
    is_plural = pronoun.word == "them" or bool(pronoun.modifiers)
    landmarks = [
        each.target for each in objects if each.stated_link and each.stated_link.relation != "on" and not _is_seat(each)
    ]
    found = [each for each in objects if (each.is_plural or each.count > 1) == is_plural and not each.part] or objects
    found = [each for each in found if not (state.is_small(each) or _is_seat(each))] or found
    found = [each for each in found if each.link is None or each.stated_link] or found
    found = [each for each in found if each not in landmarks] or found
    return found[-1] if found else None


def _is_seat(mention: Mention) -> bool:
    return mention.name in vocab.SEATS


def _link_mutually(state: Discourse, last: Mention, preposition: str) -> bool:
    """Handle "facing each other", which relates the objects of a plural mention, or else the last two mentions."""
    relation = vocab.RELATIONS[preposition]
    last.mutual = relation if last.count > 1 and relation in ("beside", "facing", "near") else None
    if last.mutual:
        last.link = last.stated_link
        return True
    if last.count == 1 and len(state.clause) > 1 and state.clause[-2].role == "object":
        last.link = MentionLink(relation, state.clause[-2], preposition)
        return True
    return False


def _link_back(state: Discourse, pronoun: Phrase, last: Mention, preposition: str) -> bool:
    """Link the `last` objects to the antecedent of "on it", "around them" or "at each". Return whether there is one."""
    relation = vocab.RELATIONS[preposition]
    ways = [mention for mention in state.mentions if mention.role == "place" and mention.name in vocab.WAYS]
    if ways and (relation == "along" or state.holder is ways[-1]):
        last.link = MentionLink("along", ways[-1], preposition)
        return True
    target = _find_antecedent(state, pronoun, last)
    if target is None:
        return False
    subjects = state.conjuncts(last, with_small=relation == "on")
    unplaced = [each for each in state.clause if each.role == "object" and not (each.position or each.stated_link)]
    if pronoun.modifiers and target in state.sentence:
        # "Four benches, a stool and a laptop at each" puts a stool and a laptop at every bench.
        between = state.sentence[state.sentence.index(target) + 1 :]
        if len(between) <= 3 and all(mention in unplaced for mention in between):
            subjects += between
    elif relation == "on":
        subjects += [mention for mention in unplaced if mention.target is target and state.is_small(mention)]
    for subject in subjects:
        if subject is not target:
            each = bool(pronoun.modifiers or (subject.link and subject.link.each))
            subject.link = state.make_link(subject, preposition, target, each)
    if not state.carrier_each:
        state.carrier = None
    return True


def _distribute(state: Discourse, last: Mention) -> None:
    """Handle a trailing "each", which applies to the whole list, as in "two offices with a desk and a chair each"."""
    if last.stated_link:
        last.link = replace(last.stated_link, each=True)
    for mention in state.clause:
        if mention.role != "object":
            continue
        if state.carrier and state.carrier.count > 1 and mention.link:
            mention.link = replace(mention.link, each=True)
        elif mention.within and not (mention is last and last.link and last.link.each):
            mention.each = True
    if not (last.link or last.within) and (rooms := state.last_plural("room")):
        last.within = rooms
        last.each = True
    state.carrier = None


def _find_described(state: Discourse, phrase: Phrase, following: Phrase | None) -> Mention:
    """The mention that trailing modifiers describe. In "a flat with two bedrooms, 12 by 8 m", it is the flat."""
    last = state.last
    places = [mention for role in ("setting", "room", "place") for mention in state.mentions if mention.role == role]
    outermost = places[0] if places else None
    if last is None:
        return outermost or state.parsed.whole
    if last.role == "object":
        is_about_last = not any(map(_is_room_sized, phrase.modifiers))
    elif last.role == "room":
        contents_follow = len(state.sentence) > 2 and following is not None and following.last_join == "with"
        is_about_last = "," not in phrase.joins or contents_follow or places[0].role != "setting"
    else:
        is_about_last = "," not in phrase.joins
    return last if is_about_last or outermost is None else outermost


def _is_room_sized(word: str) -> bool:
    measure = parse_measure(word)
    if measure is None:
        return False
    return bool(measure.area) or (len(measure.sides) > 1 and min(measure.sides[:2]) >= _LONGEST_OBJECT)
