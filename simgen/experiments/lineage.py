"""The descent of a run's worlds, as HTML with pictures."""

from collections import Counter
from html import escape
from pathlib import Path

from simgen.curriculum import journal
from simgen.curriculum.orders import Order
from simgen.curriculum.reasons import describe_changes
from simgen.learn import runs
from simgen.packs.pack import Pack
from simgen.render.files import encode_image
from simgen.render.maps import render_map
from simgen.render.pages import png_data_url

_LINES, _MOST_PICTURES = 3, 5


def lineage_html(run: Path) -> str:
    """The longest line of descent from each of the first few founders that have the longest. Empty without children."""
    pages = list(journal.read_rounds(run, len(runs.read_record(run).history)))
    orders = [arrival.order for page in pages for arrival in page.arrivals if arrival.order is not None]
    played = Counter(each.world for page in pages for each in page.results.played)
    solved = Counter(each.world for page in pages for each in page.results.played if each.success)
    lines: list[list[int]] = []
    for world, order in enumerate(orders):
        lines.append([world] if order.parent is None else [*lines[order.parent], world])
    longest = {line[0]: line for line in sorted(lines, key=lambda line: (len(line), played[line[-1]])) if len(line) > 1}
    pack, rows = Pack(run / runs.ARCHIVE), []
    for line in sorted(longest.values(), key=len, reverse=True)[:_LINES]:
        cards = []
        for generation in sorted({round(at * (len(line) - 1) / (_MOST_PICTURES - 1)) for at in range(_MOST_PICTURES)}):
            picture = png_data_url(encode_image(render_map(pack[world := line[generation]]).quantize(32), ".png"))
            tally = f"Solved {solved[world]} of {played[world]} episodes." if played[world] else "Never played."
            change = _change(orders[world], orders[line[generation - 1]]) if generation else ""
            cards.append(
                f'<figure><img alt="World {world} from above" src="{picture}"><figcaption>'
                f"<b>World {world}, generation {generation}</b>{tally}{change}</figcaption></figure>"
            )
        rows.append(f'<div class="line">{"".join(cards)}</div>')
    return "".join(rows)


def _change(child: Order, parent: Order) -> str:
    asked = f"<p>&ldquo;{escape(child.request)}&rdquo;</p>" if child.request else ""
    changed = escape("\n".join(describe_changes(child, parent)) or "A new seed")
    return f"<details><summary>From its parent</summary>{asked}<pre>{changed}</pre></details>"
