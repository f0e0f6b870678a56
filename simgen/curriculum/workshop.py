"""Turning orders into checked worlds, beside the learner."""

from collections.abc import Callable, MutableMapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from simgen.coder.brief import OFFLINE, Brief, Terms
from simgen.coder.critic import Critic
from simgen.coder.recording import transcribe
from simgen.curriculum.archive import Archive
from simgen.curriculum.building import Blueprint, Built, build, deposit, first_valid
from simgen.curriculum.orders import Order
from simgen.curriculum.programs import Programs
from simgen.curriculum.rewriting import Rewriter
from simgen.errors import InputError, ModelError
from simgen.generation.family import Family, RejectedError, Trial
from simgen.generation.harvest import Review, no_review
from simgen.jobs.pool import Pool
from simgen.llm.account import Account
from simgen.llm.client import ModelClient
from simgen.world.findings import Finding, Report
from simgen.world.parameters import ParameterValue

_CALLS_AT_ONCE = 4


@dataclass(frozen=True)
class Delivery:
    """An order as it was carried out, and its world, which lies in the pool under `key`, or the trial that failed."""

    order: Order
    result: Built | Trial
    key: str = ""


@dataclass(frozen=True)
class Stock:
    """Where built worlds are kept: a `folder`, and perhaps `memory` by key, for other runs in this process."""

    folder: Path
    memory: MutableMapping[str, Built] | None = None


class Workshop:
    """Offline orders go to the `pool` of workers. Those that need a model mostly wait for it, and so get threads."""

    def __init__(self, programs: Programs, terms: Terms, account: Account, pool: Pool, stock: Stock) -> None:
        self.stock = stock
        self._programs, self._terms, self._account, self._pool = programs, terms, account, pool
        self._threads = ThreadPoolExecutor(_CALLS_AT_ONCE)
        self._accounts, self._transcribed = programs.accounts, dict[Account, int]()

    def begin(self, order: Order, archive: Archive) -> Callable[[], Delivery]:
        """Start on an order, and give the function that waits for it."""
        if order.request is not None and order.parent is not None and self._terms.model != OFFLINE:
            return self._threads.submit(self._rewritten, order, archive.worlds[order.parent].order).result
        blueprint, memory = self.blueprint(order), self.stock.memory
        if self._terms.critic is not None:
            return self._threads.submit(lambda: self._kept(order, first_valid(blueprint, self._review(order)))).result
        if memory is not None and (known := memory.get(blueprint.key)):
            return lambda: Delivery(order, known, blueprint.key)
        wait = self._pool.submit(build, blueprint, self.stock.folder)

        def finish() -> Delivery:
            if isinstance(result := wait(), Built) and memory is not None and order.parent is None:
                memory[blueprint.key] = result
            return Delivery(order, result, blueprint.key)

        return finish

    def blueprint(self, order: Order) -> Blueprint:
        family = self._programs.family(order.source)
        if order.edits or order.program is not None:
            # What the request asked for no longer holds.
            program = "\n".join([(order.program or family.program).rstrip(), *order.edits, ""])
            family = replace(family, program=program, request=order.request, expectation=None)
        sampling = self._programs.sources[order.source].sampling(self._terms.sampling.count)
        return Blueprint(
            family, order.seed, order.parameters, self._terms.body, sampling, bases=self._programs.bases[order.source]
        )

    def transcribe(self, run: Path) -> None:
        """Add the calls to models since the last time to the run's transcript."""
        for account in list(self._accounts):
            exchanges = account.transcript[self._transcribed.get(account, 0) :]
            self._transcribed[account] = self._transcribed.get(account, 0) + len(exchanges)
            for exchange in exchanges:
                transcribe(run, exchange)

    def close(self) -> None:
        self._account.cancel()
        self._threads.shutdown(cancel_futures=True)

    def _client(self, model: str) -> ModelClient:
        self._accounts.append(account := self._account.for_request())
        return ModelClient(model, account)

    def _review(self, order: Order) -> Review:
        if self._terms.critic is None:
            return no_review
        source = self._programs.sources[order.source]
        asked = source.request or source.label
        changed = order.edits or order.parent is not None
        brief = Brief(f"{asked}, with any obstacles added" if changed else asked)
        return Critic(self._client(self._terms.critic), brief, self._terms.advisory)

    def _rewritten(self, order: Order, parent: Order) -> Delivery:
        """The child keeps those of its parent's settings that the new program still takes."""
        base, review, tried = self.blueprint(parent), self._review(order), dict[str, Blueprint]()

        def attempt(family: Family) -> Trial:
            tried[family.program] = replace(base, family=family, seed=order.seed, parameters=_taken(family, parent))
            return first_valid(tried[family.program], review)

        rewriter = Rewriter(self._client(self._terms.model), base.family, parent.parameters, order.request or "")
        try:
            best = rewriter.child(order.seed, self._terms.rounds, attempt)
        except ModelError as error:
            if error.is_final:
                raise
            return Delivery(order, Trial(order.seed, Report().add("code", [Finding("code", str(error))])))
        program = best.family.program
        return self._kept(replace(order, program=program, edits=(), parameters=tried[program].parameters), best.best)

    def _kept(self, order: Order, trial: Trial) -> Delivery:
        if trial.world is None or not trial.report.ok:
            return Delivery(order, trial)
        # No later order can ask for it, as it has had a model's word.
        key = f"judged-{trial.world.hash[:12]}-{trial.seed}"
        deposit(trial.world, self.stock.folder, key)
        return Delivery(order, Built.of(trial.world), key)


def _taken(family: Family, parent: Order) -> dict[str, ParameterValue]:
    """A setting is kept if the rewritten program declares it as its parent did."""
    try:
        declared = family.parameters
    except RejectedError:
        return {}
    kept = {}
    for name, value in parent.parameters.items():
        with suppress(KeyError, InputError):
            kept[name] = declared[name].accept(value)
    return kept
