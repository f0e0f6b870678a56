"""The rounds of a run, with each episode credited to the round in which it started."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile
from statistics import fmean

from simgen.learn.runs import Round
from simgen.learn.watching import Outcome


class History:
    def __init__(self, earlier: Iterable[Round] = ()) -> None:
        """The episodes that were under way when the `earlier` rounds stopped will never end, so they do not count."""
        self.rounds = [replace(each, episodes=0) if each.success is None else each for each in earlier]
        self._started = [0] * len(self.rounds)
        self._ended: dict[int, list[Outcome]] = defaultdict(list)

    def add(self, steps: int, seconds: float, level: int | None, started: int, played: Iterable[Outcome]) -> None:
        """Record a round, by whose end `started` episodes had begun in all, and in which `played` ended."""
        episodes = started - (self._started[-1] if self._started else 0)
        self.rounds.append(Round(steps, round(seconds, 2), episodes, None, None, level))
        self._started.append(started)
        for episode in played:
            index = bisect_right(self._started, episode.serial)
            self._ended[index].append(episode)
            if len(self._ended[index]) == self.rounds[index].episodes:
                ended = self._ended.pop(index)
                success, spl = fmean(each.success for each in ended), fmean(each.spl for each in ended)
                self.rounds[index] = replace(self.rounds[index], success=success, spl=spl)

    def recent_success(self, rounds: int = 5) -> float | None:
        recent = settled(self.rounds)[-rounds:]
        return fmean([each.success or 0 for each in recent], [each.episodes for each in recent]) if recent else None


def settled(rounds: Iterable[Round]) -> list[Round]:
    """The scored rounds up to the first that still waits. After it, only those with no time-out have a score."""
    return list(takewhile(lambda each: each.success is not None, (each for each in rounds if each.episodes)))
