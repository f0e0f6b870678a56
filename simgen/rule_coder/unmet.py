"""Listing the parts of a request that its world will lack.

Counts and placements are recorded as they are parsed. Any that is missing from the final expectation is reported,
whichever step dropped it. Ignored words and stand-ins (substitutes for unknown things) are reported too.
"""

import logging
import re

from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.parser.chunk import Phrase
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest, Requirement, spaced
from simgen.scene.assets.catalogue import Catalogue
from simgen.world.origin import Expectation

_LONGEST_QUOTE = 120
_JOINS = {spaced(word) for word in vocab.JOINS if word != "round"}
_log = logging.getLogger(__name__)


def report_skipped_verbs(phrases: list[Phrase], parsed: ParsedRequest, catalogue: Catalogue) -> None:
    """Report each verb that the world will not reflect, such as "hung" in "a bicycle hung on the wall"."""
    subject = Phrase()
    for phrase in phrases:
        # The subject comes second in "above the bed hangs a mirror".
        nouns = [subject] if "and" in phrase.joins or "," in phrase.joins else [subject, phrase]
        hangs = any(vocab.is_mounted(noun.category, catalogue) for noun in nouns)
        has_relation = any(word in vocab.RELATIONS for word in phrase.joins)
        for word in phrase.skipped:
            is_untrue = (word in vocab.HANGING_VERBS and not hangs) or (
                word in vocab.GATHERING_VERBS and not has_relation
            )
            if is_untrue or word in vocab.NEVER_BUILT:
                parsed.ignore(word, about=subject.text)
        if phrase.word:
            subject = phrase


def record_placements(mentions: list[Mention], parsed: ParsedRequest) -> None:
    """Record a `Requirement` for each relation, position and per-owner count that has been parsed so far."""
    requirements = []
    for mention in mentions:
        if mention.role != "object":
            continue
        if mention.stated_link:
            requirements.append(Requirement(mention, link=mention.link))
        if mention.position not in (None, "floor"):
            requirements.append(Requirement(mention, position=mention.position))
        if mention.mutual:
            requirements.append(Requirement(mention, mutual=mention.mutual))
        owners = _owners_of_each(mention)
        if owners and owners.numbered and not owners.part:
            requirements.append(Requirement(mention, least=mention.amount.least * owners.amount.least))
    recorded = set(parsed.requirements)
    parsed.requirements += [requirement for requirement in requirements if requirement not in recorded]


def _owners_of_each(mention: Mention) -> Mention | None:
    """The objects or rooms that each get the mention's amount, such as the desks in "a lamp on each desk"."""
    if mention.link and mention.link.each:
        return mention.link.target
    return mention.within if mention.each else None


def record_counts(parsed: ParsedRequest) -> None:
    """Record a `Requirement` for each object count. Vague ones ("lots of trees") may set a parameter instead."""
    for mention in parsed.objects:
        if mention.amount.least and (mention.is_capped or mention.count == mention.amount.least):
            parsed.requirements.append(Requirement(mention, least=mention.amount.least))


def report_stand_ins(parsed: ParsedRequest) -> None:
    """Report the nouns that are built as something similar, such as a pond for "a pool"."""
    for mention in (parsed.whole, *parsed.rooms, *parsed.objects):
        if mention.count and vocab.STAND_INS.get(mention.stem) == mention.name:
            parsed.stand_ins[mention.text] = with_article(mention.name)


def with_article(name: str) -> str:
    """A category as an indefinite noun phrase, such as "an oak" or "a pile of books"."""
    words = spaced(name)
    if words.endswith("s"):
        return f"a pile of {words}"
    return f"an {words}" if words[0] in "aeiou" else f"a {words}"


def stand_in_notes(parsed: ParsedRequest) -> list[str]:
    """The stand-ins as sentences, for a log or the top of a program."""
    return [f"For {_quote(text)}, {stand_in} stands in." for text, stand_in in parsed.stand_ins.items()]


def log_omissions(parsed: ParsedRequest) -> None:
    """Warn of the stand-ins and the ignored words."""
    for note in stand_in_notes(parsed):
        _log.warning("%s", note)
    if parsed.ignored:
        _log.warning("The offline coder is rule-based. It ignored these words: %s.", ", ".join(parsed.ignored))


def list_unmet(parsed: ParsedRequest, expected: Expectation) -> tuple[str, ...]:
    """A short entry for each part of the request that a world may lack even if it meets the expectation.

    Requirements that are missing from the expectation are also added to the ignored words of `parsed`.
    """
    for requirement in parsed.requirements:
        subject = requirement.subject
        is_dropped = spaced(subject.word) in parsed.ignored_in.get(subject.text, ())
        if not (is_dropped or _is_expected(requirement, expected)):
            parsed.ignore(_describe(requirement), about=subject.text)
    entries = []
    for text, words in parsed.ignored_in.items():
        entries += _format_entries(text, [word for word in words if word in parsed.ignored])
    # Skip an entry that another one includes: "the door" is covered by "next to the door".
    entries_text = "\n".join(entries)
    ignored = [f"{entry} (ignored)" for entry in dict.fromkeys(entries) if f" {entry[1:]} for " not in entries_text]
    stand_ins = [f"{_quote(text)} ({stand_in} stands in)" for text, stand_in in parsed.stand_ins.items()]
    return (*stand_ins, *ignored)


def _is_expected(requirement: Requirement, expected: Expectation) -> bool:
    subject = requirement.subject
    if not (requirement.link or requirement.position or requirement.mutual):
        counts = (count.least * max(1, count.rooms) for count in expected.counts if count.name == subject.name)
        return expected.objects.get(subject.name, 0) + sum(counts) >= requirement.least
    if not subject.amount.least and not subject.part:
        # The request wants none of these, so it does not matter where.
        return True
    if link := requirement.link:
        # A relation may be checked in reverse, and "beside" as "near" if there are too many to fit.
        relations = {link.checked_relation, "near"} if link.relation == "beside" else {link.checked_relation}
        pair = {subject.name, link.target.name}
        return any({each.name, each.other} == pair and each.relation in relations for each in expected.placings)
    checked = {(each.relation, each.other) for each in expected.placings if each.name == subject.name}
    if requirement.mutual:
        is_in_rows = requirement.mutual != "facing" and ("rows", None) in checked
        return is_in_rows or (requirement.mutual, subject.name) in checked
    return (requirement.position, None) in checked


def _describe(requirement: Requirement) -> str:
    if requirement.link:
        return f"{requirement.link.words} {requirement.link.target.word}"
    if requirement.mutual:
        return f"{requirement.mutual} each other"
    if requirement.position:
        return next(words for words, position in vocab.POSITIONS.items() if position == requirement.position)
    return f"the number of {requirement.subject.word}"


def _format_entries(text: str, words: list[str]) -> list[str]:
    """The entries for the ignored `words` of the phrase `text`. If its noun was ignored, the whole phrase is quoted."""
    inside = sorted((word for word in words if re.search(rf"\b{re.escape(word)}\b", text)), key=text.find)
    entries = [_quote_for(word, text) for word in words if word not in inside]
    if not inside:
        return entries
    if len(inside) == 1 and inside[0] in _JOINS and text.split()[0] not in _JOINS - {inside[0]}:
        subject, relation, target = f" {text} ".partition(f" {inside[0]} ")
        return [_quote_for(f"{relation}{target}".strip(), subject.strip()), *entries]
    if any(text.endswith(word) for word in inside):
        return [_quote(text)]
    together = " ".join(inside)
    quoted = _quote(together) if together in text else ", ".join(map(_quote, inside))
    return [f"{quoted} in {_quote(text)}", *entries]


def _quote_for(words: str, subject: str) -> str:
    return f"{_quote(words)} for {_quote(subject)}" if subject else _quote(words)


def _quote(text: str) -> str:
    """The text in quotes, with a token such as `3mwide` split back into words."""
    readable = re.sub(r"(?<=\d)([a-z]+?)(tall|high|long|wide)\b", r" \1 \2", text)
    return f'"{readable[:_LONGEST_QUOTE]}"'
