"""The figures of an ablation: each arm's success and costs, the differences between arms, and their Markdown tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from simgen.benchmark.arms import ARMS, LEARNING, CaseOutcome, code_lines, suggested_lines
from simgen.benchmark.cases import KINDS, LEVELS, BenchmarkCase
from simgen.core.statistics import binomial_interval, mcnemar_p
from simgen.core.text import pluralize

_COMPARISONS = (
    ("skills", "one-shot"),
    ("skills", "blind"),
    ("skills", "verification"),
    ("verification", "one-shot"),
    ("verification", "blind"),
    ("verification", "findings"),
    ("findings", "blind"),
    ("tools", "one-shot"),
)

_OutcomesByCase = dict[str, CaseOutcome]


@dataclass(frozen=True)
class AblationSettings:
    """The settings that must stay the same for outcomes to belong in one table. `requests` is a digest of the cases."""

    model: str
    critic: str | None
    split: str
    requests: str
    kinds: tuple[str, ...]
    rounds: int
    tools: bool | None
    reply_tokens: int | None
    temperature: str | None


@dataclass(frozen=True)
class Proportion:
    """A number of `hits` out of `n`, with their `share` and the ends of Wilson's 95% interval."""

    hits: int
    n: int
    share: float
    low: float
    high: float


@dataclass(frozen=True)
class ArmSummary:
    """The figures of one arm. `parts` has the faithful share of each kind and level. Costs are means for a request."""

    n: int
    valid: Proportion
    faithful: Proportion
    parts: dict[str, Proportion]
    calls: float
    input_tokens: float
    output_tokens: float


@dataclass(frozen=True)
class PairedDifference:
    """The difference in the faithful share, on the `n` requests that both arms have. `p` is McNemar's exact test."""

    arm: str
    minus: str
    n: int
    wins: int
    losses: int
    points: float
    p: float


@dataclass(frozen=True)
class AblationSummary:
    """The figures of every arm that has been run, and `notes` with caveats for the reader."""

    settings: AblationSettings
    arms: dict[str, ArmSummary]
    differences: tuple[PairedDifference, ...]
    notes: tuple[str, ...]


def summarise(
    settings: AblationSettings, cases: Sequence[BenchmarkCase], outcomes: Sequence[CaseOutcome], notes: Sequence[str]
) -> AblationSummary:
    """Summarise the outcomes of `cases`. The given `notes` are listed before the notes that are derived here."""
    case_ids = {case.id for case in cases}
    by_arm: dict[str, _OutcomesByCase] = {}
    for arm in ARMS:
        if by_case := {each.case: each for each in outcomes if each.arm == arm and each.case in case_ids}:
            by_arm[arm] = by_case
    differences = tuple(
        _paired_difference(arm, minus, by_arm)
        for arm, minus in _COMPARISONS
        if by_arm.get(arm, {}).keys() & by_arm.get(minus, {}).keys()
    )
    learned_on = {each.case for each in outcomes if each.arm == LEARNING}
    arms = {arm: _summarise_arm(list(by_case.values())) for arm, by_case in by_arm.items()}
    return AblationSummary(settings, arms, differences, (*notes, *_notes(by_arm, case_ids, learned_on)))


def _proportion(verdicts: list[bool]) -> Proportion:
    hits, n = sum(verdicts), len(verdicts)
    return Proportion(hits, n, hits / n, *binomial_interval(hits, n))


def _summarise_arm(outcomes: list[CaseOutcome]) -> ArmSummary:
    parts = {part: [each.faithful for each in outcomes if part in (each.kind, each.level)] for part in KINDS + LEVELS}
    return ArmSummary(
        n=len(outcomes),
        valid=_proportion([each.valid for each in outcomes]),
        faithful=_proportion([each.faithful for each in outcomes]),
        parts={part: _proportion(verdicts) for part, verdicts in parts.items() if verdicts},
        calls=fmean(each.usage.calls for each in outcomes),
        input_tokens=fmean(each.usage.input_tokens for each in outcomes),
        output_tokens=fmean(each.usage.output_tokens for each in outcomes),
    )


def _paired_difference(arm: str, minus: str, by_arm: dict[str, _OutcomesByCase]) -> PairedDifference:
    first, second = by_arm[arm], by_arm[minus]
    gains = [first[case].faithful - second[case].faithful for case in first if case in second]
    wins, losses = gains.count(1), gains.count(-1)
    return PairedDifference(arm, minus, len(gains), wins, losses, 100 * fmean(gains), mcnemar_p(wins, losses))


def _notes(by_arm: dict[str, _OutcomesByCase], case_ids: set[str], learned_on: set[str]) -> Iterator[str]:
    if "skills" in by_arm:
        overlap = ", which is also the one scored here" if learned_on & case_ids else ""
        yield f"The skills were learned on the learning split (n = {len(learned_on)}){overlap}. That cost is left out."
    resampled = [each.rounds for each in by_arm.get("blind", {}).values() if len(each.rounds) > 1]
    if identical := sum(len({each.program for each in rounds}) == 1 for rounds in resampled):
        count = f"{identical} of the {len(resampled)}"
        yield f"Blind resampling drew one program every time for {count} requests it redrew."
    for arm, by_case in by_arm.items():
        outcomes = by_case.values()
        if copied := _describe_copied_lines([each for each in outcomes if each.faithful]):
            yield f"In the {arm} arm, {copied}"
        if dictated := sum(each.dictated for each in outcomes):
            yield f"In the {arm} arm, {dictated} more came right from suggested lines alone, and are not counted."
        if len(outcomes) < len(case_ids):
            yield f"The {arm} arm has only {len(outcomes)} of the {len(case_ids)} requests."
        if errors := sum(each.error is not None for each in outcomes):
            yield f"In the {arm} arm, an error ended {errors} of the requests. It counts as a failure."


def _describe_copied_lines(successes: list[CaseOutcome]) -> str:
    """A sentence on how many new lines of the successful repairs were copied from the loop's suggestions."""
    repairs = [each.rounds for each in successes if any(step.suggested for step in each.rounds)]
    new_count = 0
    copied_count = 0
    for rounds in repairs:
        new_lines = code_lines(rounds[-1].program) - code_lines(rounds[0].program)
        new_count += len(new_lines)
        copied_count += len(new_lines & suggested_lines(rounds))
    if new_count == 0:
        return ""
    where = pluralize(len(repairs), "successful repair")
    return f"{copied_count} of the {new_count} new lines in {where} had been suggested."


def to_markdown(summary: AblationSummary) -> str:
    blocks = [
        _describe_settings(summary.settings),
        _arms_table(summary.arms),
        _parts_table(summary.arms),
        _differences_table(summary.differences),
        "\n".join(f"- {note}" for note in summary.notes),
    ]
    return "\n\n".join(block for block in blocks if block) + "\n"


def _describe_settings(settings: AblationSettings) -> str:
    parts = [f"`{settings.model}` on the {settings.split} split", f"at most {pluralize(settings.rounds, 'round')}"]
    if settings.reply_tokens:
        parts.append(f"replies of up to {settings.reply_tokens} tokens")
    if settings.temperature:
        parts.append(f"temperature {settings.temperature}")
    parts.append(f"critic `{settings.critic}`" if settings.critic else "no critic")
    return f"{', '.join(parts)}. Intervals are Wilson's, at 95%. Calls and tokens are means for a request."


def _arms_table(arms: dict[str, ArmSummary]) -> str:
    rows = []
    for arm, figures in arms.items():
        shares = [_format_proportion(figures.valid), _format_proportion(figures.faithful)]
        costs = [f"{figures.calls:.1f}", f"{figures.input_tokens:,.0f}", f"{figures.output_tokens:,.0f}"]
        rows.append([ARMS[arm], figures.n, *shares, *costs])
    return _table(["Arm", "n", "Valid", "Valid and faithful", "Calls", "Tokens in", "Tokens out"], rows)


def _parts_table(arms: dict[str, ArmSummary]) -> str:
    parts = [part for part in KINDS + LEVELS if any(part in figures.parts for figures in arms.values())]
    rows = []
    for arm, figures in arms.items():
        fractions = {part: f"{each.hits}/{each.n}" for part, each in figures.parts.items()}
        rows.append([ARMS[arm], *(fractions.get(part, "") for part in parts)])
    return _table(["Valid and faithful", *map(str.title, parts)], rows)


def _differences_table(differences: Sequence[PairedDifference]) -> str:
    rows = []
    for each in differences:
        title = f"{ARMS[each.arm]} minus {ARMS[each.minus].lower()}"
        rows.append([title, each.n, f"{each.points:+.0f}", each.wins, each.losses, f"{each.p:.2g}"])
    return _table(["Paired difference", "n", "Points", "Won", "Lost", "Exact McNemar p"], rows)


def _format_proportion(proportion: Proportion) -> str:
    return f"{proportion.hits}, {proportion.share:.0%} ({100 * proportion.low:.0f} to {100 * proportion.high:.0f})"


def _table(headings: list[str], rows: Sequence[Sequence[object]]) -> str:
    """A Markdown table, padded to be read in a terminal too. With no rows it is empty."""
    if not rows:
        return ""
    cells = [[str(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)
