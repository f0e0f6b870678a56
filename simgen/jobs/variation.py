"""Turning a program's parameters from world to world, as far as the request leaves them free."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from simgen.coder.request import SceneRequest
from simgen.core.errors import InputError
from simgen.core.parallel.pool import Pool
from simgen.core.seeds import random_stream
from simgen.generation.builder import Recipe, with_preview
from simgen.generation.family import Trial
from simgen.rule_coder import vocabulary
from simgen.rule_coder.parser.tokenize import parse_amount, parse_hour, parse_measure, tokenize
from simgen.scene.assets.catalogue import singular
from simgen.scene.parameters import Parameter
from simgen.scene.sandbox import run_program
from simgen.scene.spec import SceneError
from simgen.world.origin import ParameterValue
from simgen.world.world import World

Settings = dict[str, ParameterValue]

_MOST_PARAMETERS, _MOST_CHOICES = 12, 8
_WORDS_BEFORE = 3
_COUNTING = ("count", "n", "num", "number", "of")


@dataclass(frozen=True)
class Candidate:
    """One of a recipe's seeds, with values drawn for the `free` parameters."""

    recipe: Recipe
    number: int
    free: tuple[Parameter, ...] = ()

    def build(self) -> tuple[Trial, bytes, Settings]:
        """The trial, its preview and the values that it had. Values that go against the request are not used."""
        settings = {each.name: _drawn(each, self.recipe.seed, self.number) for each in self.free}
        if settings and (trial := _turned((self.recipe, self.number, settings))) is not None:
            return *with_preview(trial), settings
        return *self.recipe.attempt_with_preview(self.number), {}


def free_parameters(
    scene_request: SceneRequest, recipe: Recipe, number: int, world: World, pool: Pool
) -> tuple[Parameter, ...]:
    """The parameters that may be turned, each narrowed to what keeps the request true.

    `world` is the recipe's candidate `number`. It is built again at the ends of each range, to see what changes.
    """
    if scene_request.image is not None:
        return ()
    family, wording = recipe.family, _Wording(scene_request.request)
    try:
        declared = run_program(family.program, recipe.seed_of(number), {}, family.skills or ()).parameters
    except SceneError:
        return ()
    fixed = family.expectation.parameters if family.expectation else {}
    loose = [each for name, each in declared.items() if name not in fixed and not wording.fixes(each)]
    ends = [(each, value) for each in loose[:_MOST_PARAMETERS] for value in _ends(each)]
    quick, facts = replace(recipe, sampling=replace(recipe.sampling, count=1)), wording.facts(world)
    allowed: dict[Parameter, list[ParameterValue]] = {}
    with closing(pool.map(_turned, [(quick, number, {each.name: value}) for each, value in ends])) as trials:
        for (each, value), trial in zip(ends, trials, strict=True):
            # A value that gives no world is a fault for the coder to hear of, so it stays in.
            if trial is not None and (trial.world is None or wording.facts(trial.world) == facts):
                allowed.setdefault(each, [each.default]).append(value)
    return tuple(_narrowed(each, values) for each, values in allowed.items())


def _turned(task: tuple[Recipe, int, Settings]) -> Trial | None:
    """None if the program does not take these values with this seed, or if they fail or stop the request check."""
    recipe, number, settings = task
    try:
        trial = replace(recipe, parameters=settings).attempt(number)
    except InputError:
        return None
    expected = recipe.family.expectation
    values = getattr(trial.world.origin, "parameters", {}) if trial.world else {}
    is_stopped = expected and any(values.get(name, value) != value for name, value in expected.parameters.items())
    return None if is_stopped or trial.report.checks["request"] == "failed" else trial


def _ends(parameter: Parameter) -> Sequence[ParameterValue]:
    """The values furthest from the default. A side with no bound is not explored."""
    default = parameter.default
    if isinstance(default, bool):
        return [not default]
    if isinstance(default, str):
        return [choice for choice in parameter.choices if choice != default][:_MOST_CHOICES]
    return [type(default)(end) for end in (parameter.low, parameter.high) if end is not None and end != default]


def _narrowed(parameter: Parameter, values: Sequence[ParameterValue]) -> Parameter:
    if isinstance(parameter.default, str):
        return replace(parameter, choices=tuple(map(str, values)))
    return replace(parameter, low=min(map(float, values)), high=max(map(float, values)))


def _drawn(parameter: Parameter, seed: int, number: int) -> ParameterValue:
    draw, low, high = random_stream(seed, "parameter", parameter.name, number), parameter.low or 0, parameter.high or 0
    if isinstance(parameter.default, str):
        return draw.choice(parameter.choices)
    if isinstance(parameter.default, float):
        return min(max(float(f"{draw.uniform(low, high):.3g}"), low), high)
    return type(parameter.default)(draw.randint(int(low), int(high)))


class _Wording:
    """What a request pins down. A bare plural, as in "a yard with crates", asks only that there be some."""

    def __init__(self, request: str) -> None:
        words = tokenize(request)
        self._words = set(words) | {part for word in words for part in word.split("_")}
        self._numbers: set[float] = set()
        self._exact: set[str] = set()
        self._some: set[str] = set()
        for position, word in enumerate(words):
            before = re.split(
                r"[,.;] |\b(?:with|and) ", " ".join(words[max(0, position - _WORDS_BEFORE) : position + 1])
            )
            phrase = before[-1].split() or [word]
            amount, _ = parse_amount(phrase, plural=True)
            if amount is not None:
                self._numbers |= {amount.count, amount.least}
            if (measure := parse_measure(word)) is not None:
                self._numbers |= {*measure.sides, *filter(None, [measure.area])}
            head = word.rpartition("_")[2]
            is_described = amount is not None or any(each in vocabulary.FILLS for each in phrase)
            (self._some if head != singular(head) and not is_described else self._exact).add(singular(head))
        self._has_size = any(word in vocabulary.SCALES or parse_measure(word) for word in words)
        self._has_fill = any(word in vocabulary.FILLS for word in words)
        self._has_style = any(word in vocabulary.STYLES or parse_hour(word) is not None for word in words)

    def fixes(self, parameter: Parameter) -> bool:
        """Whether the request gives the default's value, or says how much there is of what the parameter names."""
        default = parameter.default
        named = [singular(word) for word in re.findall(r"[a-z]+", parameter.name.lower()) if word not in _COUNTING]
        if isinstance(default, bool):
            return not (self._exact | self._some).isdisjoint(named)
        is_given = default.lower() in self._words if isinstance(default, str) else default in self._numbers
        return is_given or (bool(named) and named[-1] in self._exact)

    def facts(self, world: World) -> object:
        """What must be the same in two worlds for both to answer the request."""
        counts: Counter[str] = Counter()
        for name, count in (*world.object_counts.items(), *world.room_counts.items()):
            for word in {singular(word) for word in name.lower().split("_")}:
                counts[word] += count
        return (
            {word: counts[word] for word in self._exact},
            {word: counts[word] > 0 for word in self._some},
            self._has_size and (world.bounds, [room.outline for room in world.rooms]),
            self._has_fill and len(world.objects),
            self._has_style and world.ambience,
        )
