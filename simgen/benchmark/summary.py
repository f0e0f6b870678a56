"""The figures of an ablation: each arm's shares and costs, and the differences between arms.

An ablation's summary as Markdown.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from simgen.benchmark.arms import ARMS, LEARNING
from simgen.benchmark.cases import KINDS, LEVELS, BenchmarkCase
from simgen.benchmark.outcomes import AblationSettings, CaseOutcome, lines_of, offered
from simgen.core.statistics import binomial_interval, mcnemar_p

_PAIRS = (
    ("skills", "one-shot"),
    ("skills", "blind"),
    ("skills", "verification"),
    ("verification", "one-shot"),
    ("verification", "blind"),
    ("verification", "findings"),
    ("findings", "blind"),
    ("tools", "one-shot"),
)


@dataclass(frozen=True)
class Proportion:
    """`low` and `high` are the ends of Wilson's 95% interval."""

    hits: int
    n: int
    share: float
    low: float
    high: float


@dataclass(frozen=True)
class ArmSummary:
    """One arm. `parts` has the valid and faithful share of each kind and level. Costs are means for a request."""

    n: int
    valid: Proportion
    faithful: Proportion
    parts: dict[str, Proportion]
    calls: float
    input_tokens: float
    output_tokens: float


@dataclass(frozen=True)
class PairedDifference:
    """In the valid and faithful share, on the `n` requests that both arms have. `p` is McNemar's exact one."""

    arm: str
    minus: str
    n: int
    wins: int
    losses: int
    points: float
    p: float


@dataclass(frozen=True)
class AblationSummary:
    settings: AblationSettings
    arms: dict[str, ArmSummary]
    differences: tuple[PairedDifference, ...]
    notes: tuple[str, ...]


def summarise(
    settings: AblationSettings, cases: Sequence[BenchmarkCase], outcomes: Sequence[CaseOutcome], notes: Sequence[str]
) -> AblationSummary:
    ids = {case.id for case in cases}
    arms = {arm: {each.case: each for each in outcomes if each.arm == arm and each.case in ids} for arm in ARMS}
    arms = {arm: played for arm, played in arms.items() if played}
    pairs = [_difference(a, b, arms) for a, b in _PAIRS if arms.get(a, {}).keys() & arms.get(b, {}).keys()]
    notes = list(notes)
    if "skills" in arms:
        taught = {each.case for each in outcomes if each.arm == LEARNING}
        seen = ", which is also the one scored here" * bool(taught & ids)
        notes.append(f"The skills were learned on the learning split (n = {len(taught)}){seen}. That cost is left out.")
    redrawn = [each.rounds for each in arms.get("blind", {}).values() if len(each.rounds) > 1]
    if same := sum(len({each.program for each in rounds}) == 1 for rounds in redrawn):
        notes.append(
            f"Blind resampling drew one program every time for {same} of the {len(redrawn)} requests it redrew."
        )
    for arm, played in arms.items():
        if copied := _copying([each for each in played.values() if each.faithful]):
            notes.append(f"In the {arm} arm, {copied}")
        if dictated := sum(each.dictated for each in played.values()):
            notes.append(
                f"In the {arm} arm, {dictated} more came right from suggested lines alone, and are not counted."
            )
        if len(played) < len(ids):
            notes.append(f"The {arm} arm has only {len(played)} of the {len(ids)} requests.")
        if cut := sum(each.error is not None for each in played.values()):
            notes.append(f"In the {arm} arm, an error ended {cut} of the requests. It counts as a failure.")
    rows = {arm: _row(list(played.values())) for arm, played in arms.items()}
    return AblationSummary(settings, rows, tuple(pairs), tuple(notes))


def _copying(successes: list[CaseOutcome]) -> str:
    """How much of the repairs that worked the model took word for word from the loop's suggestions."""
    repaired = [each.rounds for each in successes if any(step.suggested for step in each.rounds)]
    copies = [
        line in offered(rounds)
        for rounds in repaired
        for line in lines_of(rounds[-1].program) - lines_of(rounds[0].program)
    ]
    if not copies:
        return ""
    repairs = f"{len(repaired)} successful repair{'s' * (len(repaired) > 1)}"
    return f"{sum(copies)} of the {len(copies)} new lines in {repairs} had been suggested."


def _share(verdicts: list[bool]) -> Proportion:
    hits, n = sum(verdicts), len(verdicts)
    return Proportion(hits, n, hits / n, *binomial_interval(hits, n))


def _row(outcomes: list[CaseOutcome]) -> ArmSummary:
    parts = {part: [each.faithful for each in outcomes if part in (each.kind, each.level)] for part in KINDS + LEVELS}
    return ArmSummary(
        len(outcomes),
        _share([each.valid for each in outcomes]),
        _share([each.faithful for each in outcomes]),
        {part: _share(verdicts) for part, verdicts in parts.items() if verdicts},
        fmean(each.usage.calls for each in outcomes),
        fmean(each.usage.input_tokens for each in outcomes),
        fmean(each.usage.output_tokens for each in outcomes),
    )


def _difference(arm: str, minus: str, arms: dict[str, dict[str, CaseOutcome]]) -> PairedDifference:
    gains = [each.faithful - arms[minus][case].faithful for case, each in arms[arm].items() if case in arms[minus]]
    wins, losses = gains.count(1), gains.count(-1)
    return PairedDifference(arm, minus, len(gains), wins, losses, 100 * fmean(gains), mcnemar_p(wins, losses))


def markdown(summary: AblationSummary) -> str:
    settings, arms = summary.settings, summary.arms
    terms = [
        f"`{settings.model}` on the {settings.split} split",
        f"at most {settings.rounds} round{'s' * (settings.rounds > 1)}",
    ]
    terms += [f"replies of up to {settings.reply_tokens} tokens"] * bool(settings.reply_tokens)
    terms += [f"temperature {settings.temperature}"] * bool(settings.temperature)
    terms += [f"critic `{settings.critic}`" if settings.critic else "no critic"]
    shares = [
        [
            ARMS[arm],
            row.n,
            _percent(row.valid),
            _percent(row.faithful),
            f"{row.calls:.1f}",
            f"{row.input_tokens:,.0f}",
            f"{row.output_tokens:,.0f}",
        ]
        for arm, row in arms.items()
    ]
    parts = [part for part in KINDS + LEVELS if any(part in row.parts for row in arms.values())]
    split = [[ARMS[arm], *(_fraction(row.parts.get(part)) for part in parts)] for arm, row in arms.items()]
    gaps = [
        [
            f"{ARMS[each.arm]} minus {ARMS[each.minus].lower()}",
            each.n,
            f"{each.points:+.0f}",
            each.wins,
            each.losses,
            f"{each.p:.2g}",
        ]
        for each in summary.differences
    ]
    blocks = [
        f"{', '.join(terms)}. Intervals are Wilson's, at 95%. Calls and tokens are means for a request.",
        _table(["Arm", "n", "Valid", "Valid and faithful", "Calls", "Tokens in", "Tokens out"], shares),
        _table(["Valid and faithful", *map(str.title, parts)], split),
        _table(["Paired difference", "n", "Points", "Won", "Lost", "Exact McNemar p"], gaps),
        "\n".join(f"- {note}" for note in summary.notes),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _percent(share: Proportion) -> str:
    return f"{share.hits}, {share.share:.0%} ({100 * share.low:.0f} to {100 * share.high:.0f})"


def _fraction(share: Proportion | None) -> str:
    return "" if share is None else f"{share.hits}/{share.n}"


def _table(head: list[str], rows: Sequence[Sequence[object]]) -> str:
    """It is padded, to be read in a terminal too."""
    cells = [[str(cell) for cell in row] for row in (head, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells) if rows else ""
