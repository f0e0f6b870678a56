"""Keeping a request's picture and its calls to models with its pack."""

import os
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

from simgen.coder.brief import OFFLINE, Brief, Terms
from simgen.files.lines import append_lines
from simgen.llm.account import Account
from simgen.llm.cache import digest
from simgen.llm.messages import Exchange
from simgen.llm.providers import public_name
from simgen.llm.transcripts import exchange_to_json
from simgen.packs import record as stored
from simgen.packs.pack import Pack
from simgen.packs.record import JobRecord, JobSettings, RequestOutcome, Spending
from simgen.packs.writer import write_previewed
from simgen.world.world import World


def job_settings(terms: Terms, seed: int) -> JobSettings:
    model = OFFLINE if terms.model == OFFLINE else public_name(terms.model)
    critic = terms.critic and public_name(terms.critic)
    return JobSettings(
        model, critic, terms.advisory, int(seed), terms.body, terms.sampling, terms.bases.id if terms.bases else None
    )


def new_job_id() -> str:
    return uuid.uuid4().hex[:12]


def request_folder(*identity: object) -> str:
    """Where in a pack the files of a request lie."""
    return f"{stored.FOLDER}/{digest(identity)[:12]}"


def transcribe(folder: Path, exchange: Exchange) -> Spending:
    """Add a call to the transcript in a request's folder, and give what it cost."""
    append_lines(folder / stored.TRANSCRIPT, [exchange_to_json(exchange)])
    used, cached = exchange.reply.usage, exchange.reply.cached
    tokens = used.input_tokens, used.output_tokens
    return Spending(exchange.model, exchange.purpose, cached, used.calls, *tokens, round(used.seconds, 3))


def write_recorded(
    worlds: Iterable[tuple[World, bytes]],
    out: str | os.PathLike[str],
    force: bool,
    brief: Brief,
    terms: Terms,
    accounts: Sequence[Account],
) -> Pack:
    """Write a pack of one request's worlds, with the calls that `accounts` hold by then. It cannot be resumed."""

    def add(pack: Pack) -> None:
        folder = request_folder(brief.kind, brief.request)
        (pack.path / folder).mkdir(parents=True)
        exchanges = [exchange for account in accounts for exchange in account.transcript]
        spending = stored.summed(transcribe(pack.path / folder, exchange) for exchange in exchanges)
        outcome = RequestOutcome(
            id="1",
            request=brief.request,
            seed=0,
            count=len(pack),
            status="done",
            worlds=tuple(info.id for info in pack.info),
            programs=1,
            rounds=sum(account.rounds for account in accounts),
            tokens=sum(account.usage.tokens for account in accounts),
            seconds=round(sum(account.usage.seconds for account in accounts), 1),
            cause=None,
            folder=folder,
        )
        stored.write_record(pack.path, JobRecord(new_job_id(), job_settings(terms, 0), (outcome,), spending))

    return write_previewed(worlds, out, force, add)
