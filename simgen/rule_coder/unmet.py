"""The list of what a request asks for and its world will lack.

Counts and placings are recorded as they are read. Each one that is not in the final expectation is reported,
whichever step lost it. So are ignored words, and things for which something else stands in.
"""

import re

from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.parser.chunk import Phrase
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest, Requirement
from simgen.scene.assets.catalogue import Catalogue
from simgen.world.origin import Expectation

_LONGEST_QUOTE = 120
_JOINS = {word.replace("_", " ") for word in (*known.RELATIONS, *known.BREAKS) if word != "round"}


def note_skipped_verbs(phrases: list[Phrase], reading: ParsedRequest, catalogue: Catalogue) -> None:
    """Ignore each verb that asks for more than the world will show, as in "a bicycle hung on the wall"."""
    subject = Phrase([], [])
    for phrase in phrases:
        # The subject comes second in "above the bed hangs a mirror".
        nouns = [subject] if {"and", ","} & set(phrase.joins) else [subject, phrase]
        designs = (catalogue.designs.get(noun.meanings.get("object", "")) for noun in nouns)
        hangs = any(design and design.mount is not None for design in designs)
        has_relation = any(word in known.RELATIONS for word in phrase.joins)
        for word in phrase.skipped:
            is_untrue = (word in known.HANGING and not hangs) or (word in known.GATHERED and not has_relation)
            if is_untrue or word in known.NEVER_BUILT:
                reading.ignore(word, about=subject.text)
        if phrase.word:
            subject = phrase


def note_placings(mentions: list[Mention], reading: ParsedRequest) -> None:
    """Record where the objects are to stand and how many that makes, as far as the request has been read."""
    recorded = set(reading.requirements)
    for mention in (mention for mention in mentions if mention.role == "object"):
        requirements = []
        if mention.link and mention.link.words:
            requirements.append(Requirement(mention, link=mention.link))
        if mention.position not in (None, "floor"):
            requirements.append(Requirement(mention, position=mention.position))
        if mention.mutual:
            requirements.append(Requirement(mention, mutual=mention.mutual))
        if (each_of := _repeated_for(mention)) and each_of.numbered and not each_of.part:
            requirements.append(Requirement(mention, least=mention.amount.least * each_of.amount.least))
        reading.requirements += [each for each in requirements if each not in recorded]


def _repeated_for(mention: Mention) -> Mention | None:
    """The objects or rooms that are each to have a mention's amount."""
    if mention.link and mention.link.each:
        return mention.link.target
    return mention.within if mention.each else None


def note_counts(reading: ParsedRequest) -> None:
    """Record the numbers of objects. One that is vague, as in "lots of trees", may set a parameter instead."""
    for mention in reading.objects:
        if mention.amount.least and (mention.is_capped or mention.count == mention.amount.least):
            reading.requirements.append(Requirement(mention, least=mention.amount.least))


def note_stand_ins(reading: ParsedRequest) -> None:
    """Record the words that are read as something similar, as "a pool" is as a pond."""
    for mention in (reading.whole, *reading.rooms, *reading.objects):
        if mention.count and known.STAND_INS.get(mention.stem) == mention.name:
            reading.stand_ins[mention.text] = with_article(mention.name)


def with_article(name: str) -> str:
    words = name.replace("_", " ")
    if words.endswith("s"):
        return f"a pile of {words}"
    return f"an {words}" if words[0] in "aeiou" else f"a {words}"


def list_unmet(reading: ParsedRequest, expected: Expectation) -> tuple[str, ...]:
    """Short phrases for all that a world which meets the expectation may still lack.

    Requirements that the expectation does not hold join the reading's ignored words.
    """
    for requirement in reading.requirements:
        subject = requirement.subject
        is_dropped = subject.word.replace("_", " ") in reading.ignored_in.get(subject.text, ())
        if not (is_dropped or _is_expected(requirement, expected)):
            reading.ignore(_wording(requirement), about=subject.text)
    return (*stand_in_entries(reading), *_ignored_entries(reading))


def stand_in_entries(reading: ParsedRequest) -> list[str]:
    return [f"{_quoted(text)} ({stand_in} stands in)" for text, stand_in in reading.stand_ins.items()]


def stand_in_notes(reading: ParsedRequest) -> list[str]:
    """The stand-ins as sentences, for a log or the top of a program."""
    return [f"For {_quoted(text)}, {stand_in} stands in." for text, stand_in in reading.stand_ins.items()]


def _ignored_entries(reading: ParsedRequest) -> list[str]:
    entries = []
    for text, recorded in reading.ignored_in.items():
        entries += _entries(text, [word for word in recorded if word in reading.ignored])
    # The door of "next to the door" needs no entry of its own.
    said = "\n".join(entries)
    return [f"{entry} (ignored)" for entry in dict.fromkeys(entries) if f" {entry[1:]} for " not in said]


def _entries(text: str, words: list[str]) -> list[str]:
    """The whole phrase if its noun was ignored, and otherwise the words with the phrase that they are about."""
    inside = sorted((word for word in words if re.search(rf"\b{re.escape(word)}\b", text)), key=text.find)
    outside = [word for word in words if word not in inside]
    entries = [f"{_quoted(word)} for {_quoted(text)}" if text else _quoted(word) for word in outside]
    if len(inside) == 1 and inside[0] in _JOINS and text.split()[0] not in _JOINS - {inside[0]}:
        subject, relation, target = f" {text} ".partition(f" {inside[0]} ")
        placing = _quoted(f"{relation}{target}".strip())
        return [f"{placing} for {_quoted(subject.strip())}" if subject.strip() else placing, *entries]
    if any(text.endswith(word) for word in inside):
        return [_quoted(text)]
    if inside:
        together = " ".join(inside)
        listed = _quoted(together) if together in text else ", ".join(map(_quoted, inside))
        return [f"{listed} in {_quoted(text)}", *entries]
    return entries


def _quoted(text: str) -> str:
    """The reader takes a measurement such as "3 m wide" as one word."""
    spaced = re.sub(r"(?<=\d)([a-z]+?)(tall|high|long|wide)\b", r" \1 \2", text)
    return f'"{spaced[:_LONGEST_QUOTE]}"'


def _is_expected(requirement: Requirement, expected: Expectation) -> bool:
    subject = requirement.subject
    if not (requirement.link or requirement.position or requirement.mutual):
        counts = (count.least * max(1, count.rooms) for count in expected.counts if count.name == subject.name)
        return expected.objects.get(subject.name, 0) + sum(counts) >= requirement.least
    if not subject.amount.least and not subject.part:
        # The request wants none of these, so it does not matter where.
        return True
    if link := requirement.link:
        # A relation may be checked the other way round, and "beside" as "near" if there are too many to fit.
        relations = (link.measured, "near") if link.relation == "beside" else (link.measured,)
        pair = {subject.name, link.target.name}
        return any({each.name, each.other} == pair and each.relation in relations for each in expected.placings)
    own = {(each.relation, each.other) for each in expected.placings if each.name == subject.name}
    if requirement.mutual:
        return (requirement.mutual, subject.name) in own or (requirement.mutual != "facing" and ("rows", None) in own)
    return (requirement.position, None) in own


def _wording(requirement: Requirement) -> str:
    if requirement.link:
        return f"{requirement.link.words} {requirement.link.target.word}"
    if requirement.mutual:
        return f"{requirement.mutual} each other"
    if requirement.position:
        return next(words for words, position in known.POSITIONS.items() if position == requirement.position)
    return f"the number of {requirement.subject.word}"
