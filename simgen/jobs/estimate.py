"""What a job would ask of models, worked out from its real prompts and with no call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from simgen.coder.critic.questions import load_rubric
from simgen.coder.model_coder import EXPECTATIONS_PURPOSE, ModelCoder
from simgen.coder.protocol import CodingTask
from simgen.coder.request import SceneRequest
from simgen.coder.statement import StatedWorld
from simgen.coder.tool_coder import MAX_TOOL_STEPS
from simgen.coder.tools.toolbox import TOOLS
from simgen.core.errors import InputError
from simgen.generation.builder import max_candidates
from simgen.jobs.generation_job import GenerationJob, brief_of
from simgen.jobs.request_worker import MOST_REPAIRS, programs_for
from simgen.jobs.requests import JobRequest
from simgen.jobs.work_folder import check_output
from simgen.llm.budget import Budget, estimate_price, estimate_tokens
from simgen.llm.client import ModelClient, load_prompt
from simgen.llm.messages import Message, Usage
from simgen.llm.parsing import with_schema
from simgen.packs.record import read_job_record
from simgen.tracing.labels import LABELS_PURPOSE, LabelAnswer, label_messages

# The tokens that are assumed for what has yet to be written or drawn.
_PROGRAM, _FINDINGS, _LESSONS, _VERDICT, _LIST_OF_OBJECTS, _VIEW = 500, 300, 600, 150, 300, 280
_VIEWS = 6
_STATEMENT = 150
_CAUTION = (
    f"Low: every program and world passes at once. High: every round is used. Programs are taken as {_PROGRAM} tokens, "
    "and a model that thinks writes more. Only --max-tokens is a limit."
)

_Range = tuple[Usage, Usage]


@dataclass(frozen=True)
class CallCost:
    """`dollars` is at list prices, or None for a model that has none."""

    calls: int
    input_tokens: int
    output_tokens: int
    dollars: float | None

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class Forecast:
    """The calls for one `purpose`: `low` if all passes at once, and `high` if every round is used."""

    purpose: str
    model: str
    low: CallCost
    high: CallCost

    def __str__(self) -> str:
        low, high = self.low, self.high
        money = "no list price" if low.dollars is None else f"${low.dollars:,.2f} to ${high.dollars:,.2f}"
        use = f"{low.calls:,} to {high.calls:,} calls, {low.tokens:,} to {high.tokens:,} tokens"
        return f"{self.purpose.capitalize()}, {self.model}: {use}, {money}"


@dataclass(frozen=True)
class JobEstimate:
    """What is left of a job to do, and the `warnings` of budgets that even the low forecasts would pass."""

    requests: int
    worlds: int
    programs: int
    forecasts: tuple[Forecast, ...]
    warnings: tuple[str, ...]

    def __str__(self) -> str:
        counts = (("request", self.requests), ("program", self.programs), ("world", self.worlds))
        work = ", ".join(f"{number:,} {word}{'s' * (number != 1)}" for word, number in counts)
        calls = [*map(str, self.forecasts), _CAUTION] if self.forecasts else ["No model would be called."]
        return "\n".join([f"Dry run: {work}.", *calls, *self.warnings])


def estimate_job(job: GenerationJob) -> JobEstimate:
    """It needs no key and writes nothing, and refuses a destination or a picture that the job would."""
    check_output(job.output)
    totals: dict[tuple[str, str], _Range] = {}
    requests = worlds = programs = dearest = 0
    for order, missing in _still_to_do(job):
        wanted = programs_for(missing, job.terms, job.programs)
        requests, worlds, programs = requests + 1, worlds + missing, programs + wanted
        needed = 0
        for payee, (low, high) in _calls(job, _brief(job, order), missing, wanted):
            before = totals.get(payee, (Usage(), Usage()))
            totals[payee], needed = (before[0] + low, before[1] + high), needed + low.tokens
        dearest = max(dearest, needed)
    forecasts = tuple(
        Forecast(purpose, _client(job, model).name, *(_priced(model, usage) for usage in both))
        for (purpose, model), both in sorted(totals.items())
    )
    rounds = programs if job.terms.uses_model else 0
    return JobEstimate(requests, worlds, programs, forecasts, _warnings(job.tracker.budget, forecasts, rounds, dearest))


def _still_to_do(job: GenerationJob) -> Iterator[tuple[JobRequest, int]]:
    record = read_job_record(job.out) if job.output.resume else None
    made = {each.folder: len(each.worlds) for each in record.outcomes} if record else {}
    for folder, order in job.by_folder().items():
        if (missing := order.count - made.get(folder, 0)) > 0:
            yield order, missing


def _brief(job: GenerationJob, order: JobRequest) -> SceneRequest:
    try:
        return brief_of(order)
    except InputError as error:
        raise InputError(f"Request {order.id}: " * job.is_list + str(error)) from None


def _client(job: GenerationJob, model: str) -> ModelClient:
    return ModelClient(model, job.tracker, defer_key_check=True)


def _calls(
    job: GenerationJob, scene_request: SceneRequest, worlds: int, programs: int
) -> Iterator[tuple[tuple[str, str], _Range]]:
    """For each purpose and model, the calls of one request."""
    terms = job.terms
    # A repair starts from the program that ails, which counts as its first round.
    rounds = programs * (terms.rounds + (worlds > 1) * MOST_REPAIRS * (terms.rounds - 1))
    if scene_request.image is not None and (reader := terms.model if terms.uses_model else terms.critic):
        yield (LABELS_PURPOSE, reader), _labelling(job, reader, scene_request.image)
    if terms.uses_model:
        coder = ModelCoder(_client(job, terms.model), scene_request, terms)
        if stating := coder.expectation_messages():
            yield (EXPECTATIONS_PURPOSE, terms.model), _stating(job, stating)
        yield ("coder", terms.model), _coding(job, coder, programs, rounds)
        if terms.skills is not None and terms.learn:
            asked = estimate_tokens([Message("system", load_prompt("skill", reference=""))]) + _PROGRAM + _FINDINGS
            yield ("skill", terms.model), (Usage(), _usage(programs, asked, _reply(job, terms.model, _PROGRAM)))
    if terms.critic is not None:
        text = " ".join(
            [load_prompt("critic"), scene_request.request, *load_rubric().criteria(scene_request.kind).values()]
        )
        question = Message("user", text, () if scene_request.image is None else (scene_request.image,))
        each = estimate_tokens([question]) + _VIEWS * _VIEW + _LIST_OF_OBJECTS, _reply(job, terms.critic, _VERDICT)
        yield ("critic", terms.critic), (_usage(worlds, *each), _usage(max_candidates(worlds) + rounds, *each))


def _stating(job: GenerationJob, messages: list[Message]) -> _Range:
    """One call, and a second if the first answer is not valid."""
    asked = estimate_tokens(with_schema(messages, StatedWorld))
    reply = _reply(job, job.terms.model, _STATEMENT)
    first = _usage(1, asked, reply)
    return first, first + _usage(1, asked + reply + _FINDINGS, reply)


def _labelling(job: GenerationJob, model: str, picture: bytes) -> _Range:
    """No call if the picture is no floor plan, and two if the first answer is not valid."""
    asked = estimate_tokens(with_schema(label_messages(picture), LabelAnswer))
    reply = _reply(job, model, _STATEMENT)
    return Usage(), _usage(1, asked, reply) + _usage(1, asked + reply + _FINDINGS, reply)


def _coding(job: GenerationJob, coder: ModelCoder, programs: int, rounds: int) -> _Range:
    """A model with tools makes one call at least in a round. Each further one reads all that went before it."""
    terms, has_tools = job.terms, job.terms.tools is not False
    messages, reply = coder.messages(CodingTask()), _reply(job, terms.model, _PROGRAM)
    if has_tools:
        messages.append(Message("system", load_prompt("tools", steps=str(MAX_TOOL_STEPS))))
    opening = estimate_tokens(messages, [tool.spec(external=False) for tool in TOOLS] if has_tools else ())
    longest = opening + _LESSONS * (terms.skills is not None) + reply * min(programs - 1, 2)
    steps, turn = MAX_TOOL_STEPS if has_tools else 1, reply + _FINDINGS
    turns_before = (terms.rounds * MAX_TOOL_STEPS - 1) // 2 if has_tools else terms.rounds > 1
    return _usage(programs, opening, reply), _usage(rounds * steps, longest + turn * turns_before, reply)


def _reply(job: GenerationJob, model: str, usual: int) -> int:
    return min(usual, _client(job, model).reply_tokens)


def _usage(calls: int, read: int, written: int) -> Usage:
    return Usage(calls, calls * read, calls * written)


def _priced(model: str, usage: Usage) -> CallCost:
    dollars = estimate_price(model, usage)
    return CallCost(usage.calls, usage.input_tokens, usage.output_tokens, dollars and round(dollars, 4))


def _warnings(budget: Budget, forecasts: Sequence[Forecast], rounds: int, dearest: int) -> tuple[str, ...]:
    needs = (
        ("--max-tokens", budget.tokens, sum(each.low.tokens for each in forecasts)),
        ("--request-tokens", budget.request_tokens, dearest),
        ("--max-rounds", budget.rounds, rounds),
    )
    return tuple(
        f"{flag} {limit:,} is below the low estimate of {needed:,}, so the job may end unfinished."
        for flag, limit, needed in needs
        if limit is not None and limit < needed
    )
