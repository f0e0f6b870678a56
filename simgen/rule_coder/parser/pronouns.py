"""Phrases with no noun: "it", "them" and "each", and words that describe what came before."""

from dataclasses import replace

from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.parser.chunk import ARTICLES, Phrase
from simgen.rule_coder.parser.discourse import Discourse, is_small
from simgen.rule_coder.parser.mentions import Mention, MentionLink
from simgen.rule_coder.parser.senses import describe
from simgen.rule_coder.parser.tokenize import parse_amount, parse_measure

_LONGEST_OBJECT = 3.0


def take_nounless(talk: Discourse, phrase: Phrase, relation: str, after: Phrase | None) -> None:
    """A pronoun, or words that describe the last noun, as in "a maze 9 by 9" and "four chairs each"."""
    last, said, meaning = talk.last(), phrase.said, known.RELATIONS.get(relation, "unknown")
    if meaning not in ("unknown", "opens", "surrounded") and said in ([], ["each"], ["all"]):
        is_ahead = after and not after.joins and (last is None or len(phrase.joins) > 1) and "object" in after.meanings
        if is_ahead and (target := _meant(talk, phrase, None)):
            talk.ahead = MentionLink(meaning, target, relation, bool(said))
            return
        if last and last.role == "object" and _relate_back(talk, phrase, last, meaning, relation):
            return
    if meaning == "opens" and phrase.word and last and last.role == "room":
        rooms = [m for m in talk.mentions if m.role == "room" and m is not last]
        if rooms:
            talk.reading.doors += [(room, last) for room in (rooms if phrase.word == "them" else rooms[-1:])]
            return
    pair = _meant(talk, phrase, last) if (relation, phrase.word) == ("between", "them") else None
    if pair and pair.link is None and last and last.role == "object":
        last.link, pair.link, pair.mutual = None, talk.between(pair, last), None
        return
    if relation:
        talk.ignore_relation(relation, phrase.text)
    amount, rest = parse_amount(said, True)
    if "nothing_else" in said:
        talk.empty()
        talk.reading.ignore(*(word for word in said if word not in ("nothing_else", *ARTICLES)), about=phrase.text)
    elif last and said == ["each"] and set(phrase.joins) <= set(known.POSITIONS) and last.role == "object":
        _spread(talk, last)
    elif said in (["each"], ["all"]):
        talk.sentence += [several] if (several := talk.plural("room", "object")) else []
        talk.last_is_each = said == ["each"]
    elif last and amount and not rest and not last.numbered and phrase.joins in ([], ["with"]) and said[0].isdigit():
        last.amount, last.numbered, talk.carrier = amount, True, None
    elif not talk.mentions:
        # These describe a place whose name is unknown, as in "a 20 by 12 m clinic".
        describe(talk.reading.whole, said, talk.reading, phrase.text)
    elif rest and (amount or said[0] in ("a", "an")) and not (parse_measure(said[-1]) or said[-1] in known.GROUNDS):
        # These words describe a noun that is unknown.
        talk.reading.ignore(*(word for word in said if word not in ("a", "an")), about=phrase.text)
    else:
        # A word by itself, such as "upstairs", is reported with the phrase before it.
        text = last.text if last and len(said) == 1 and not phrase.joins else phrase.text
        describe(_described(talk, phrase, after), [word for word in said if word != "the"], talk.reading, text)


def _described(talk: Discourse, phrase: Phrase, after: Phrase | None) -> Mention:
    """In "a flat with two bedrooms, 12 by 8 m", the size is the flat's."""
    last = talk.last()
    if last and last.role == "object" and not _is_vast(phrase.said):
        return last
    goes_on = last and last.role == "room" and len(talk.sentence) > 2 and after and after.joins[-1:] == ["with"]
    if last and last.role != "object" and ("," not in phrase.joins or goes_on):
        return last
    places = [m for role in ("setting", "room", "place") for m in talk.mentions if m.role == role]
    is_room = last and last.role == "room" and places[0].role != "setting"
    return last if last and (is_room or not places) else places[0] if places else talk.reading.whole


def _meant(talk: Discourse, pronoun: Phrase, subject: Mention | None) -> Mention | None:
    """In "a table in front of the sofa and a vase on it", it is the table."""
    objects = [m for m in talk.mentions if m.role == "object" and m.count and m is not subject]
    is_plural = pronoun.word == "them" or bool(pronoun.said)
    fitting = [m for m in objects if (m.word != m.stem or m.count > 1) == is_plural and not m.part] or objects
    if talk.carrier and talk.carrier is not subject:
        return talk.carrier
    large = [m for m in fitting if not (is_small(m.name, talk.catalogue) or m.name in known.SEATS)] or fitting
    held = [m for m in large if not (m.link and not m.link.words)] or large
    targets = [
        m.link.target
        for m in objects
        if m.link and m.link.words and m.link.relation != "on" and m.name not in known.SEATS
    ]
    return next((m for m in reversed(held) if m not in targets), held[-1] if held else None)


def _relate_back(talk: Discourse, pronoun: Phrase, last: Mention, meaning: str, relation: str) -> bool:
    if pronoun.word == "each_other":
        others = [m for m in talk.clause[-2:-1] if m.role == "object" and last.count == 1]
        if others:
            last.link = MentionLink(meaning, others[0], relation)
        last.mutual = meaning if last.count > 1 and meaning in ("beside", "facing", "near") else None
        last.link = None if last.mutual and last.link and not last.link.words else last.link
        return bool(others or last.mutual)
    way = next((m for m in reversed(talk.mentions) if m.role == "place" and m.name in known.WAYS), None)
    if way and (meaning == "along" or talk.holder is way):
        last.link = MentionLink("along", way, relation)
        return True
    subjects = talk.listed(last, meaning == "on")
    if (target := _meant(talk, pronoun, last)) is None:
        return False
    loose = [m for m in talk.clause if m.role == "object" and not (m.position or (m.link and m.link.words))]
    if pronoun.said and target in talk.sentence:
        # "Four benches, a stool and a laptop at each" gives both to each.
        between = talk.sentence[talk.sentence.index(target) + 1 :]
        subjects += between if all(mention in loose for mention in between) and len(between) <= 3 else []
    elif meaning == "on":
        subjects += [m for m in loose if m.link and m.link.target is target and is_small(m.name, talk.catalogue)]
    for mention in (mention for mention in subjects if mention is not target):
        each = bool(pronoun.said or (mention.link and mention.link.each))
        mention.link = talk.link(mention, meaning, target, relation, each)
    talk.carrier = talk.carrier if talk.carries_each else None
    return True


def _spread(talk: Discourse, last: Mention) -> None:
    """A closing "each", as in "two offices with a desk and a chair each", is about the whole list."""
    if last.link and last.link.words:
        last.link = replace(last.link, each=True)
    for mention in (mention for mention in talk.clause if mention.role == "object"):
        if talk.carrier and talk.carrier.count > 1 and mention.link:
            mention.link = replace(mention.link, each=True)
        elif mention.within and not (mention is last and last.link and last.link.each):
            mention.each = True
    if not (last.link or last.within) and (several := talk.plural("room")):
        last.within, last.each = several, True
    talk.carrier = None


def _is_vast(words: list[str]) -> bool:
    """Whether they give a size that is more likely a room's than an object's."""
    measures = filter(None, map(parse_measure, words))
    return any(each.area or (len(each.sides) > 1 and min(each.sides[:2]) >= _LONGEST_OBJECT) for each in measures)
