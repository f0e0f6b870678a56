"""Whether the rule coder's worlds say what they lack.

`sceneeval FILE` builds a world for each of the first 100 descriptions of SceneEval, and compares it with the counts
that the data set's authors annotated. The coder's reading of the request plays no part in that. `own` gives the
verdicts on the project's own benchmark requests.
"""

import argparse
import csv
import logging
import operator
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import yaml

import simgen
from simgen.benchmark.cases import load_cases
from simgen.coder.config import CoderConfig
from simgen.coder.loop import RepairLoop
from simgen.coder.request import SceneRequest
from simgen.scene.assets.catalogue import is_a, load_catalogue, normalize_name, singular

ROWS = 100
CONFIG = CoderConfig(sampling=simgen.Sampling(2))
COMPARISONS = {"eq": operator.eq, "ge": operator.ge, "gt": operator.gt, "le": operator.le, "lt": operator.lt}


@dataclass(frozen=True)
class AnnotatedCount:
    """One of SceneEval's constraints on a count, such as `eq,2,nightstand`."""

    comparison: str
    number: int
    name: str


def annotated_counts(cell: str) -> list[AnnotatedCount]:
    fields = (constraint.strip().split(",") for constraint in cell.split(";") if constraint.strip())
    return [AnnotatedCount(comparison, int(number), normalize_name(name)) for comparison, number, name in fields]


def closeness(category: str, name: str) -> int:
    """How well an object matches an annotated name: 3 by its name, 2 by a synonym, 1 as a kind of it, or 0."""
    if singular(category) == singular(name):
        return 3
    if load_catalogue().find(name) == category:
        return 2
    return int(is_a(category, name))


def missed_counts(object_counts: dict[str, int], counts: list[AnnotatedCount]) -> list[AnnotatedCount]:
    """The constraints that a world breaks. Each object counts towards the names that it matches best.

    A world with a coffee table and a side table has two of `table`. A plain chair counts as a `rolling_chair` if
    nothing matches that name better, since SceneEval annotates attributes apart from counts.
    """
    found: Counter[str] = Counter()
    for category, number in object_counts.items():
        scores = {count.name: closeness(category, count.name) for count in counts}
        best = max(scores.values(), default=0)
        found.update({name: number for name, score in scores.items() if best and score == best})
    for count in counts:
        plain = count.name.rpartition("_")[2]
        is_taken = any(closeness(plain, other.name) for other in counts)
        if count.number and not (found[count.name] or is_taken):
            found[count.name] = object_counts.get(plain, 0)
    return [count for count in counts if not COMPARISONS[count.comparison](found[count.name], count.number)]


def is_named(count: AnnotatedCount, phrases: list[str]) -> bool:
    """Whether one of the phrases has a word of the annotated name, in the singular or the plural."""
    words = {singular(word) for phrase in phrases for word in re.findall(r"[a-z]+", phrase.lower())}
    return any(singular(word) in words for word in count.name.split("_"))


def without_context(entry: str) -> str:
    """The entry `"wooden" in "a wooden chair"` accounts for a missing `wooden_chair`, but for no other."""
    return re.split('" (?:in|for) "', entry)[0]


def outcome_of(scene_request: SceneRequest) -> simgen.World | str:
    """The world, or why there is none."""
    try:
        return RepairLoop(scene_request, CONFIG).write(0).best.world
    except simgen.InputError:
        return "refused"
    except simgen.RejectedError:
        return "no valid world"


def score_row(row: dict[str, str], is_verbose: bool) -> list[str]:
    """The columns of the table that a row counts in."""
    world = outcome_of(SceneRequest(row["Description"]))
    if isinstance(world, str):
        if is_verbose:
            print(f"  {row['ID']}: {world}", flush=True)
        return [world]
    unmet = list(world.report.unmet)
    missed = missed_counts(world.object_counts, annotated_counts(row["ObjCount"]))
    unnamed = [count for count in missed if not is_named(count, unmet)]
    unlisted = [count for count in missed if not is_named(count, list(map(without_context, unmet)))]
    if is_verbose and unlisted:
        print(f"  {row['ID']}: {unlisted} is not in {unmet}. The world has {world.object_counts}", flush=True)
    columns = {
        "worlds": True,
        world.report.checks["request"]: True,
        "miss a count": bool(missed),
        "every miss is named in unmet": not unnamed,
        "every miss is the subject of an entry": not unlisted,
    }
    return [column for column, applies in columns.items() if applies]


def sceneeval(path: Path, part: str, is_verbose: bool) -> None:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(islice(csv.DictReader(file), ROWS))
    halves = {"tuning": rows[: ROWS // 2], "held-out": rows[ROWS // 2 :]}
    for name in halves if part == "all" else [part]:
        tally = Counter(column for row in halves[name] for column in score_row(row, is_verbose))
        print(f"{name}, {len(halves[name])} requests: {dict(tally)}", flush=True)


def own_requests() -> Iterator[tuple[str, SceneRequest]]:
    requests = yaml.safe_load(Path(__file__).with_name("requests.yaml").read_text(encoding="utf-8"))
    yield from (("requests.yaml", SceneRequest(request)) for request in requests)
    for split in ("learning", "test"):
        yield from ((f"{split}.yaml", case.scene_request) for case in load_cases(split))


def own(is_verbose: bool) -> None:
    tallies: dict[str, Counter[str]] = {}
    for source, scene_request in own_requests():
        world = outcome_of(scene_request)
        verdict = world if isinstance(world, str) else world.report.checks["request"]
        tallies.setdefault(source, Counter())[verdict] += 1
        if is_verbose and verdict != "passed":
            print(
                f"  {verdict}: {scene_request.request} {'' if isinstance(world, str) else world.report.unmet}",
                flush=True,
            )
    for source, tally in (*tallies.items(), ("all", sum(tallies.values(), Counter()))):
        print(f"{source}, {tally.total()} requests: {dict(tally)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verbose", action="store_true", help="print each request that falls short")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("own")
    public = commands.add_parser("sceneeval")
    public.add_argument("file", type=Path, help="SceneEval's annotations, as CSV")
    public.add_argument("--part", choices=("tuning", "held-out", "all"), default="all", help="the first or second 50")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    if options.command == "own":
        own(options.verbose)
    else:
        sceneeval(options.file, options.part, options.verbose)


if __name__ == "__main__":
    main()
