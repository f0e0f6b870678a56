"""A dry run: the model usage of a job, estimated from its real prompts without calling a model.

The low figure assumes that every program is valid in its first reply, and that the critic passes every world. The high
figure assumes that every round, tool turn, repair and seed is used. The reply cache is not looked at.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from simgen.coder.critic.questions import load_rubric
from simgen.coder.model_coder import EXPECTATIONS_PURPOSE, ModelCoder
from simgen.coder.protocol import CodingTask
from simgen.coder.statement import StatedWorld
from simgen.coder.tool_coder import MAX_TOOL_STEPS
from simgen.coder.tools.toolbox import TOOLS
from simgen.core.errors import InputError
from simgen.core.text import pluralize
from simgen.generation.builder import max_candidates
from simgen.jobs.generation_job import GenerationJob
from simgen.jobs.request_worker import MAX_REPAIRS, programs_for
from simgen.jobs.requests import JobRequest
from simgen.jobs.work_folder import check_output
from simgen.llm.budget import Budget, estimate_price, estimate_tokens
from simgen.llm.client import ModelClient, load_prompt
from simgen.llm.messages import Message, Usage
from simgen.llm.parsing import with_schema
from simgen.packs.record import read_job_record
from simgen.tracing.labels import LABELS_PURPOSE, LabelAnswer, label_messages

# Assumed token counts for the text and images that do not exist yet.
_PROGRAM_TOKENS = 500
_FINDINGS_TOKENS = 300
_HINTS_TOKENS = 600
_STATEMENT_TOKENS = 150
_VERDICT_TOKENS = 150
_OBJECT_LIST_TOKENS = 300
_VIEW_TOKENS = 280
_CRITIC_VIEWS = 6
_MAX_OTHER_PROGRAMS_SHOWN = 2
_CAUTION = (
    "Low: every program and world passes at once. High: every round is used. "
    f"Programs are taken as {_PROGRAM_TOKENS} tokens, and a model that thinks writes more. "
    "Only `Budget.tokens=` is a limit."
)


@dataclass(frozen=True)
class CallCost:
    """The cost of some calls. `dollars` is at list prices, or None for a model with no list price."""

    calls: int
    input_tokens: int
    output_tokens: int
    dollars: float | None

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class Forecast:
    """The calls for one `purpose`: `low` if every first attempt passes, and `high` if every round is used."""

    purpose: str
    model: str
    low: CallCost
    high: CallCost

    def __str__(self) -> str:
        low, high = self.low, self.high
        price = "no list price" if low.dollars is None else f"${low.dollars:,.2f} to ${high.dollars:,.2f}"
        usage = f"{low.calls:,} to {high.calls:,} calls, {low.tokens:,} to {high.tokens:,} tokens"
        return f"{self.purpose.capitalize()}, {self.model}: {usage}, {price}"


@dataclass(frozen=True)
class JobEstimate:
    """A job's remaining work, with `warnings` about budgets that even the low forecasts would exceed."""

    requests: int
    worlds: int
    programs: int
    forecasts: tuple[Forecast, ...]
    warnings: tuple[str, ...]

    def __str__(self) -> str:
        counts = {"request": self.requests, "program": self.programs, "world": self.worlds}
        work = [pluralize(count, noun) for noun, count in counts.items()]
        calls = [*map(str, self.forecasts), _CAUTION] if self.forecasts else ["No model would be called."]
        return "\n".join([f"Dry run: {', '.join(work)}.", *calls, *self.warnings])


@dataclass(frozen=True)
class _UsageRange:
    """One request's minimum and maximum usage of one model, for one purpose."""

    purpose: str
    model: str
    low: Usage
    high: Usage


def estimate_job(job: GenerationJob) -> JobEstimate:
    """Estimate a job. This needs no key and writes nothing, but rejects a bad output or picture as the job would."""
    check_output(job.output)
    remaining = list(_remaining_requests(job))
    programs = 0
    max_request_tokens = 0
    by_purpose: dict[tuple[str, str], list[_UsageRange]] = defaultdict(list)
    for request, worlds in remaining:
        estimator = _RequestEstimator(job, request, worlds)
        programs += estimator.programs
        ranges = list(estimator.usage_ranges())
        max_request_tokens = max(max_request_tokens, sum(each.low.tokens for each in ranges))
        for each in ranges:
            by_purpose[each.purpose, each.model].append(each)
    forecasts = []
    for (purpose, model), ranges in sorted(by_purpose.items()):
        low = _cost(model, sum((each.low for each in ranges), Usage()))
        high = _cost(model, sum((each.high for each in ranges), Usage()))
        forecasts.append(Forecast(purpose, _client(job, model).name, low, high))
    needs = {
        "tokens": sum(forecast.low.tokens for forecast in forecasts),
        "request_tokens": max_request_tokens,
        "rounds": programs if job.config.coder.uses_model else 0,
    }
    return JobEstimate(
        requests=len(remaining),
        worlds=sum(worlds for _, worlds in remaining),
        programs=programs,
        forecasts=tuple(forecasts),
        warnings=tuple(_budget_warnings(job.tracker.budget, needs)),
    )


def _remaining_requests(job: GenerationJob) -> Iterator[tuple[JobRequest, int]]:
    """Yield each unfinished request, with the number of worlds that it lacks."""
    record = read_job_record(job.config.out) if job.config.resume else None
    made = {outcome.folder: len(outcome.worlds) for outcome in record.outcomes} if record else {}
    for folder, request in job.requests.items():
        missing = request.count - made.get(folder, 0)
        if missing > 0:
            yield request, missing


class _RequestEstimator:
    """The estimator of the calls that one request would make for the given number of `worlds`."""

    def __init__(self, job: GenerationJob, request: JobRequest, worlds: int) -> None:
        self._job = job
        self._config = job.config.coder
        self._worlds = worlds
        try:
            self._request = request.to_scene_request()
        except InputError as error:
            prefix = f"Request {request.id}: " if job.is_list else ""
            raise InputError(f"{prefix}{error}") from None
        self.programs = programs_for(worlds, self._config, job.config.programs)
        rounds_per_program = self._config.rounds
        if worlds > 1:
            # A repair starts from the failing program, which counts as its first round.
            rounds_per_program += MAX_REPAIRS * (self._config.rounds - 1)
        self._max_rounds = self.programs * rounds_per_program

    def usage_ranges(self) -> Iterator[_UsageRange]:
        config = self._config
        plan_reader = config.model if config.uses_model else config.critic
        if self._request.image is not None and plan_reader is not None:
            messages = with_schema(label_messages(self._request.image), LabelAnswer)
            # There is no call if the picture is not a floor plan.
            yield replace(self._structured_call(LABELS_PURPOSE, plan_reader, messages), low=Usage())
        if config.uses_model:
            coder = ModelCoder(_client(self._job, config.model), self._request, config)
            if messages := coder.expectation_messages():
                yield self._structured_call(EXPECTATIONS_PURPOSE, config.model, with_schema(messages, StatedWorld))
            yield self._coder_calls(coder)
            if config.skills is not None and config.learn:
                yield self._skill_calls()
        if config.critic is not None:
            yield self._critic_calls(config.critic)

    def _structured_call(self, purpose: str, model: str, messages: Sequence[Message]) -> _UsageRange:
        """Return the usage of one call, plus one retry in the high estimate in case the answer is invalid."""
        prompt = estimate_tokens(messages)
        reply = self._reply_tokens(model, _STATEMENT_TOKENS)
        first = _usage(1, prompt, reply)
        return _UsageRange(purpose, model, first, first + _usage(1, prompt + reply + _FINDINGS_TOKENS, reply))

    def _coder_calls(self, coder: ModelCoder) -> _UsageRange:
        """Return the usage of the calls that write programs. With tools, each prompt includes all earlier turns."""
        config = self._config
        messages = coder.messages(CodingTask())
        if config.tools is False:
            prompt = estimate_tokens(messages)
            calls_per_round = 1
            earlier_turns = 1 if config.rounds > 1 else 0
        else:
            messages.append(Message("system", load_prompt("tools", steps=str(MAX_TOOL_STEPS))))
            prompt = estimate_tokens(messages, [tool.spec(external=False) for tool in TOOLS])
            calls_per_round = MAX_TOOL_STEPS
            # The mean number of earlier turns over all calls for one program.
            earlier_turns = (config.rounds * MAX_TOOL_STEPS - 1) // 2
        reply = self._reply_tokens(config.model, _PROGRAM_TOKENS)
        long_prompt = prompt + earlier_turns * (reply + _FINDINGS_TOKENS)
        long_prompt += reply * min(self.programs - 1, _MAX_OTHER_PROGRAMS_SHOWN)
        if config.skills is not None:
            long_prompt += _HINTS_TOKENS
        low = _usage(self.programs, prompt, reply)
        high = _usage(self._max_rounds * calls_per_round, long_prompt, reply)
        return _UsageRange("coder", config.model, low, high)

    def _skill_calls(self) -> _UsageRange:
        model = self._config.model
        instructions = estimate_tokens([Message("system", load_prompt("skill", reference=""))])
        prompt = instructions + _PROGRAM_TOKENS + _FINDINGS_TOKENS
        high = _usage(self.programs, prompt, self._reply_tokens(model, _PROGRAM_TOKENS))
        return _UsageRange("skill", model, Usage(), high)

    def _critic_calls(self, critic: str) -> _UsageRange:
        request = self._request
        text = " ".join([load_prompt("critic"), request.request, *load_rubric().criteria(request.kind).values()])
        question = Message("user", text, () if request.image is None else (request.image,))
        prompt = estimate_tokens([question]) + _CRITIC_VIEWS * _VIEW_TOKENS + _OBJECT_LIST_TOKENS
        reply = self._reply_tokens(critic, _VERDICT_TOKENS)
        max_calls = max_candidates(self._worlds) + self._max_rounds
        return _UsageRange("critic", critic, _usage(self._worlds, prompt, reply), _usage(max_calls, prompt, reply))

    def _reply_tokens(self, model: str, usual: int) -> int:
        return min(usual, _client(self._job, model).reply_tokens)


def _client(job: GenerationJob, model: str) -> ModelClient:
    return ModelClient(model, job.tracker, defer_key_check=True)


def _usage(calls: int, prompt_tokens: int, reply_tokens: int) -> Usage:
    return Usage(calls, calls * prompt_tokens, calls * reply_tokens)


def _cost(model: str, usage: Usage) -> CallCost:
    dollars = estimate_price(model, usage)
    if dollars is not None:
        dollars = round(dollars, 4)
    return CallCost(usage.calls, usage.input_tokens, usage.output_tokens, dollars)


def _budget_warnings(budget: Budget, needs: Mapping[str, int]) -> Iterator[str]:
    for name, needed in needs.items():
        limit = getattr(budget, name)
        if limit is not None and limit < needed:
            yield f"`Budget.{name}={limit:,}` is below the low estimate of {needed:,}, so the job may end unfinished."
