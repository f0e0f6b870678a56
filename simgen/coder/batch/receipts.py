"""A request's account that writes each call down as it is paid for, so that a resumed job need not pay again."""

from collections.abc import Callable
from typing import Any

from simgen.coder.batch.journal import RequestJournal
from simgen.coder.recording import transcribe
from simgen.files.lines import append_lines, cut_to_whole_lines, read_lines
from simgen.llm.account import BudgetTracker
from simgen.llm.cache import ReplyCache, digest
from simgen.llm.messages import Exchange
from simgen.packs.record import TRANSCRIPT

_REPLIES = "replies.jsonl"


class Receipts(ReplyCache):
    """The job's cache, and before it the replies of an earlier run whose work never reached the journal.

    Each of those is given once. The replies of this run are kept only for the next, so nothing else changes.
    """

    def __init__(self, cache: ReplyCache, journal: RequestJournal) -> None:
        super().__init__(cache.folder)
        self._path, self.replayed = journal.folder / _REPLIES, 0
        self._earlier: dict[str, list[Any]] = {}
        for path in (self._path, journal.folder / TRANSCRIPT):
            cut_to_whole_lines(path)
        for (key, value), _ in read_lines(self._path):
            self._earlier.setdefault(key, []).append(value)

    def find(self, key: object) -> Any:
        if self._earlier and (values := self._earlier.get(digest(key))):
            self.replayed += 1
            return values.pop(0)
        return super().find(key)

    def remember(self, key: object, compute: Callable[[], Any]) -> Any:
        if self._earlier and (values := self._earlier.get(digest(key))):
            return values.pop(0)
        return super().remember(key, compute)

    def store(self, key: object, value: object) -> Any:
        value = super().store(key, value)
        if not (isinstance(value, dict) and "refusal" in value):
            append_lines(self._path, [[digest(key), value]])
        return value

    def settle(self) -> None:
        """Forget the replies so far, because what came of them is in the journal."""
        self._path.unlink(missing_ok=True)


class JournalledAccount(BudgetTracker):
    """Its transcript goes to the request's folder, and does not stay in memory."""

    def __init__(self, job: BudgetTracker, journal: RequestJournal) -> None:
        self.receipts, self._journal = Receipts(job.cache, journal), journal
        super().__init__(job.budget, self.receipts, job)

    def charge(self, exchange: Exchange) -> None:
        was_paid_earlier = self.receipts.replayed and exchange.reply.cached
        self.receipts.replayed = 0
        if was_paid_earlier:
            return
        super().charge(exchange)
        self.transcript.clear()
        self._journal.add(transcribe(self._journal.folder, exchange))
