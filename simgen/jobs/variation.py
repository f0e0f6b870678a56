"""Varying a program's parameters from world to world, as far as the request leaves them free.

A parameter keeps its default if the request gives that value. For the others, each end of the range is built once, and
is dropped if it changes something that the request names. So in "a yard with two barrels and crates" the size and the
crates vary, while there are always two barrels and some crates. With a picture, only the seed varies.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from simgen.coder.request import SceneRequest
from simgen.core.errors import InputError
from simgen.core.parallel.pool import Pool
from simgen.core.seeds import random_stream
from simgen.generation.builder import PreviewedTrial, Recipe, with_preview
from simgen.generation.family import Trial
from simgen.rule_coder import vocabulary
from simgen.rule_coder.parser.tokenize import parse_amount, parse_hour, parse_measure, tokenize
from simgen.scene.assets.catalogue import singular
from simgen.scene.parameters import Parameter
from simgen.scene.sandbox import run_program
from simgen.scene.spec import SceneError
from simgen.world.origin import ParameterValue
from simgen.world.world import World

ParameterValues = dict[str, ParameterValue]

_MAX_PARAMETERS = 12
_MAX_CHOICES = 8
_WORDS_BEFORE_NOUN = 3
_PHRASE_BREAK = re.compile(r"[,.;] |\b(?:with|and) ")
_COUNTING_WORDS = ("count", "n", "num", "number", "of")


@dataclass(frozen=True)
class Candidate:
    """One of a recipe's seeds, with random values for the `free` parameters."""

    recipe: Recipe
    number: int
    free: tuple[Parameter, ...] = ()

    def build(self) -> PreviewedTrial:
        """Build the candidate. If the sampled values contradict the request, the defaults are used instead."""
        values = {parameter.name: _sample_value(parameter, self.recipe.seed, self.number) for parameter in self.free}
        if values:
            trial = _attempt_with(self.recipe, self.number, values)
            if trial is not None:
                return replace(with_preview(trial), varied=values)
        return self.recipe.attempt_with_preview(self.number)


def free_parameters(
    scene_request: SceneRequest, recipe: Recipe, number: int, world: World, pool: Pool
) -> tuple[Parameter, ...]:
    """Return the parameters that may be varied, each narrowed to the values that keep the request true.

    `world` is the recipe's candidate `number`. It is built again at the ends of each range, to see what changes.
    """
    if scene_request.image is not None:
        return ()
    family = recipe.family
    try:
        declared = run_program(family.program, recipe.seed_of(number), {}, family.skills or ()).parameters
    except SceneError:
        return ()
    constraints = _RequestConstraints(scene_request.request)
    expected = family.expectation.parameters if family.expectation else {}
    unfixed = [each for name, each in declared.items() if name not in expected and not constraints.fixes(each)]
    ends = [(parameter, value) for parameter in unfixed[:_MAX_PARAMETERS] for value in _range_ends(parameter)]
    one_episode = replace(recipe, sampling=replace(recipe.sampling, count=1))
    probes = [{parameter.name: value} for parameter, value in ends]
    facts = constraints.facts(world)
    allowed: dict[Parameter, list[ParameterValue]] = {}
    with closing(pool.map(partial(_attempt_with, one_episode, number), probes)) as trials:
        for (parameter, value), trial in zip(ends, trials, strict=True):
            # A value that gives no world stays in the range, so that the coder is told of the fault.
            if trial is not None and (trial.world is None or constraints.facts(trial.world) == facts):
                allowed.setdefault(parameter, [parameter.default]).append(value)
    return tuple(_narrow(parameter, values) for parameter, values in allowed.items())


def _attempt_with(recipe: Recipe, number: int, values: ParameterValues) -> Trial | None:
    """Build a candidate with some values. Return None if the program refuses them, or they contradict the request."""
    try:
        trial = replace(recipe, parameters=values).attempt(number)
    except InputError:
        return None
    expected = recipe.family.expectation.parameters if recipe.family.expectation else {}
    used = getattr(trial.world.origin, "parameters", {}) if trial.world else {}
    # The request check does not run on a world whose parameters differ from the expected ones.
    skips_request_check = any(used.get(name, value) != value for name, value in expected.items())
    return None if skips_request_check or trial.report.checks["request"] == "failed" else trial


def _range_ends(parameter: Parameter) -> Sequence[ParameterValue]:
    """Return the values furthest from the default. A side with no bound is not explored."""
    default = parameter.default
    if isinstance(default, bool):
        return [not default]
    if isinstance(default, str):
        return [choice for choice in parameter.choices if choice != default][:_MAX_CHOICES]
    return [type(default)(end) for end in (parameter.low, parameter.high) if end is not None and end != default]


def _narrow(parameter: Parameter, values: Sequence[ParameterValue]) -> Parameter:
    if isinstance(parameter.default, str):
        return replace(parameter, choices=tuple(map(str, values)))
    return replace(parameter, low=min(map(float, values)), high=max(map(float, values)))


def _sample_value(parameter: Parameter, seed: int, number: int) -> ParameterValue:
    """Return a uniform sample for one candidate. A float is rounded to three significant digits."""
    rng = random_stream(seed, "parameter", parameter.name, number)
    if isinstance(parameter.default, str):
        return rng.choice(parameter.choices)
    low = parameter.low or 0
    high = parameter.high or 0
    if isinstance(parameter.default, float):
        rounded = float(f"{rng.uniform(low, high):.3g}")
        return min(max(rounded, low), high)
    return type(parameter.default)(rng.randint(int(low), int(high)))


class _RequestConstraints:
    """The constraints in a request's text. A bare plural, as in "a yard with crates", only requires at least one."""

    def __init__(self, request: str) -> None:
        words = tokenize(request)
        self._words = set(words) | {part for word in words for part in word.split("_")}
        self._numbers: set[float] = set()
        self._counted_nouns: set[str] = set()
        self._bare_plurals: set[str] = set()
        for position, word in enumerate(words):
            context = " ".join(words[max(0, position - _WORDS_BEFORE_NOUN) : position + 1])
            self._read_word(word, phrase=_PHRASE_BREAK.split(context)[-1].split() or [word])
        self._gives_size = any(word in vocabulary.SCALES or parse_measure(word) for word in words)
        self._gives_fill = any(word in vocabulary.FILLS for word in words)
        self._gives_style = any(word in vocabulary.STYLES or parse_hour(word) is not None for word in words)

    def _read_word(self, word: str, phrase: list[str]) -> None:
        """Record the constraints of `word`, the last word of `phrase`. Every word is treated as a possible noun."""
        amount, _ = parse_amount(phrase, plural=True)
        if amount is not None:
            self._numbers |= {amount.count, amount.least}
        measure = parse_measure(word)
        if measure is not None:
            self._numbers |= set(measure.sides)
            if measure.area:
                self._numbers.add(measure.area)
        noun = word.rpartition("_")[2]
        is_quantified = amount is not None or any(each in vocabulary.FILLS for each in phrase)
        if noun != singular(noun) and not is_quantified:
            self._bare_plurals.add(singular(noun))
        else:
            self._counted_nouns.add(singular(noun))

    def fixes(self, parameter: Parameter) -> bool:
        """Return whether the request gives the parameter's default, or the quantity of the thing that it names."""
        default = parameter.default
        name_words = re.findall(r"[a-z]+", parameter.name.lower())
        nouns = [singular(word) for word in name_words if word not in _COUNTING_WORDS]
        if isinstance(default, bool):
            return not (self._counted_nouns | self._bare_plurals).isdisjoint(nouns)
        is_given = default.lower() in self._words if isinstance(default, str) else default in self._numbers
        return is_given or (bool(nouns) and nouns[-1] in self._counted_nouns)

    def facts(self, world: World) -> dict[str, object]:
        """Return the properties of a world that the request constrains. Variation must not change them."""
        counts: Counter[str] = Counter()
        for name, count in (*world.object_counts.items(), *world.room_counts.items()):
            for word in {singular(word) for word in name.lower().split("_")}:
                counts[word] += count
        facts: dict[str, object] = {
            "counts": {noun: counts[noun] for noun in self._counted_nouns},
            "present": {noun: counts[noun] > 0 for noun in self._bare_plurals},
        }
        if self._gives_size:
            facts["size"] = world.bounds, [room.outline for room in world.rooms]
        if self._gives_fill:
            facts["objects"] = len(world.objects)
        if self._gives_style:
            facts["ambience"] = world.ambience
        return facts
