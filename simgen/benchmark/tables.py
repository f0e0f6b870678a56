"""An ablation's summary as Markdown."""

from collections.abc import Sequence

from simgen.benchmark.arms import ARMS
from simgen.benchmark.cases import KINDS, LEVELS
from simgen.benchmark.summary import AblationSummary, Proportion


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
