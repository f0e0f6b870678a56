"""One turn of a model, run by a pydantic-ai `Agent`, and the conversion between simgen's messages and pydantic-ai's.

The reply is streamed, with prompt caching and a usage limit. The agent stops after the model's response: tools are run
by the caller, since each turn is cached and budgeted separately.

| Failure                                    | Retries                                                              |
|--------------------------------------------|----------------------------------------------------------------------|
| 429, 503, 529 or another overload          | For 10 minutes. It waits as `Retry-After` says, or from 1 s, doubling |
| 408, 409 or another 5xx                    | Up to 6 attempts, with the same waits                                |
| No connection                              | Up to 3 attempts                                                     |
| A broken connection, or a gateway timeout  | None here. The client charges the call, and sends it once more       |
| A timeout, or a wait of over 5 minutes     | None                                                                 |
"""

import asyncio
import logging
import math
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic_ai import Agent, DeferredToolRequests, ExternalToolset, ToolDefinition, UsageLimits, exceptions
from pydantic_ai.capabilities import Caching, RetryOnModelErrors
from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model
from pydantic_ai.result import AgentStream
from pydantic_ai.usage import RunUsage

from simgen.core.errors import ModelError
from simgen.llm import failures
from simgen.llm.budget import BudgetTracker, estimate_tokens
from simgen.llm.failures import CallFailure, Quirk, Transient
from simgen.llm.messages import Message, Reply, ToolCall, ToolSpec, Usage
from simgen.llm.providers import Endpoint, redact_keys

SILENCE_SECONDS = 600.0
"""How long a model may send nothing, unless the user has set a limit for the whole reply."""

# pydantic-ai allows 100 attempts. Retries of a busy server are limited by `_TOTAL_WAIT` instead.
_ATTEMPTS: dict[Transient, int] = {"busy": 99, "failed": 6, "unreachable": 3}
_FIRST_WAIT = 1.0
_TOTAL_WAIT = 600.0
# A server that keeps asking for short waits gets longer ones, so that the attempts last for `_TOTAL_WAIT`.
_MIN_SHARE_OF_TIME_WAITED = 0.05
_WAIT_WORTH_A_WARNING = 2.0
_WATCH_SECONDS = 0.05
# `ModelCall` enforces its own timeouts. Google's SDK would make its own timeout a deadline for the whole reply.
_SDK_SECONDS = 3600.0

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Prompt:
    """The content and the settings of one call. `seconds` limits the whole reply."""

    messages: Sequence[Message]
    tools: Sequence[ToolSpec]
    max_tokens: int
    seconds: float | None
    temperature: float | None
    seed: int


class _StreamLimits(UsageLimits):
    """Usage limits that act only while a reply streams. A whole reply is paid for, so it is kept whatever its size."""

    def check_tokens(self, usage: RunUsage) -> None:
        pass


class ModelCall:
    """One call to a model, with the retries that cost nothing. It ends early if the budget's time runs out."""

    def __init__(self, endpoint: Endpoint, prompt: Prompt, quirks: Collection[Quirk], tracker: BudgetTracker) -> None:
        self._endpoint = endpoint
        self._prompt = prompt
        self._quirks = quirks
        self._tracker = tracker
        self._stream: AgentStream[Any, Any] | None = None
        self._last_error: ModelError | None = None
        self._waited = 0.0
        self._sent_at = math.inf
        self._received_at = math.inf

    async def send(self, model: Model) -> Reply | CallFailure:
        """The reply, or what went wrong. A failure has the usage that the provider may bill for it."""
        async with model:
            self._start_clock()
            request = asyncio.ensure_future(self._request(model))
            try:
                await self._watch(request)
                response = request.result()
            except ModelError as error:
                return CallFailure(error, usage=self._usage() if self._sent_at < math.inf else None)
            except exceptions.ModelEmptyResponseError:
                response = ModelResponse([])
            except Exception as error:  # The SDKs raise all sorts of errors at a reply of the wrong shape.
                failure = self._diagnose(error)
                if self._stream is not None or failure.is_lost_reply:
                    is_lost = failure.is_lost_reply or failure.transient is not None
                    return replace(failure, usage=self._usage(), is_lost_reply=is_lost)
                return failure
            finally:
                request.cancel()
                await asyncio.gather(request, return_exceptions=True)
        usage = self._usage(response)
        problem = failures.diagnose_response(response, self._endpoint, self._prompt.messages, self._prompt.tools)
        if problem is not None:
            return replace(problem, usage=usage)
        return replace(to_reply(response), usage=usage)

    async def _request(self, model: Model) -> ModelResponse:
        prompt = self._prompt
        tools = [
            ToolDefinition(
                name=tool.name, description=tool.description, parameters_json_schema=tool.schema, strict=False
            )
            for tool in prompt.tools
        ]
        agent = Agent(
            model,
            output_type=[str, DeferredToolRequests],
            toolsets=[ExternalToolset(tools)],
            model_settings=self._settings(),
            # Only a conversation with tools is sent again with more turns. The others share their system prompt.
            capabilities=[Caching(messages=bool(tools)), *map(self._retries, _ATTEMPTS)],
        )
        limits = _StreamLimits(output_tokens_limit=prompt.max_tokens)
        with Agent.using_sleep(self._wait):
            async with agent.iter(message_history=to_history(prompt.messages), usage_limits=limits) as run:
                try:
                    async for node in run:
                        if Agent.is_call_tools_node(node):
                            return node.model_response
                        if Agent.is_model_request_node(node) and "no_stream" not in self._quirks:
                            async with node.stream(run.ctx) as stream:
                                async for _ in stream:
                                    self._stream = stream
                                    self._received_at = time.monotonic()
                except exceptions.UsageLimitExceeded:
                    # The server has ignored `max_tokens`. What it sent is paid for, and is kept.
                    return replace(stream.response, finish_reason=stream.response.finish_reason or "length")
        raise AssertionError("The agent ended without a response.")

    def _settings(self) -> Any:
        prompt = self._prompt
        endpoint = self._endpoint
        settings: dict[str, object] = {"timeout": _SDK_SECONDS + (prompt.seconds or 0)}
        # The announcement would be a second system message, which many chat templates refuse.
        settings["framing_announcement"] = "never"
        if "no_token_limit" not in self._quirks:
            settings["max_tokens"] = prompt.max_tokens
        if prompt.temperature is not None:
            settings["temperature"] = prompt.temperature
        takes_seed = endpoint.provider == "google" or (endpoint.provider == "openai" and endpoint.url)
        if takes_seed and not {"no_seed", "responses"} & set(self._quirks):
            settings["seed"] = prompt.seed
        return settings

    def _retries(self, kind: Transient) -> RetryOnModelErrors[Any]:
        def should_retry(error: Exception) -> bool:
            failure = self._diagnose(error)
            self._last_error = failure.error
            if isinstance(error, exceptions.ModelAPIError):
                error.retry_after = failures.retry_after(error)
            return failure.transient == kind and self._waited < _TOTAL_WAIT

        return RetryOnModelErrors(
            retry_on=should_retry,
            max_attempts=_ATTEMPTS[kind],
            initial_delay=_FIRST_WAIT,
            max_delay=failures.LONGEST_WAIT,
        )

    async def _wait(self, seconds: float) -> None:
        seconds = max(seconds, _MIN_SHARE_OF_TIME_WAITED * self._waited)
        level = logging.WARNING if seconds >= _WAIT_WORTH_A_WARNING else logging.INFO
        _log.log(level, "Trying again in %.1f s: %s", seconds, self._last_error)
        self._sent_at = self._received_at = math.inf
        await asyncio.to_thread(self._tracker.wait, seconds)
        self._waited += seconds
        self._start_clock()

    def _start_clock(self) -> None:
        self._sent_at = self._received_at = time.monotonic()

    async def _watch(self, request: "asyncio.Future[ModelResponse]") -> None:
        """Return when the request has ended. Raise if it takes too long, or the job is stopped."""
        place = self._endpoint.place
        seconds = self._prompt.seconds
        while True:
            await asyncio.wait([request], timeout=_WATCH_SECONDS)
            if request.done():
                return
            self._tracker.require_time()
            if seconds is not None and time.monotonic() - self._sent_at >= seconds:
                what = "no reply" if self._stream is None else "only part of its reply"
                raise ModelError(
                    f"{place} gave {what} within {seconds:g} s. Raise `Budget.reply_seconds=` to wait longer."
                )
            if seconds is None and time.monotonic() - self._received_at >= SILENCE_SECONDS:
                raise ModelError(
                    f"{place} sent nothing for {SILENCE_SECONDS:g} s. Set `Budget.reply_seconds=` to wait longer."
                )

    def _diagnose(self, error: Exception) -> CallFailure:
        with_pictures = any(message.pictures for message in self._prompt.messages)
        return failures.diagnose(
            error, self._endpoint, self._quirks, with_tools=bool(self._prompt.tools), with_pictures=with_pictures
        )

    def _usage(self, response: ModelResponse | None = None) -> Usage:
        """What the server reported, or else an estimate from the prompt and from as much of the reply as arrived."""
        is_whole = response is not None
        if response is None:
            response = ModelResponse([]) if self._stream is None else self._stream.response
        text = "".join(part.content for part in response.parts if isinstance(part, TextPart | ThinkingPart))
        arrived = estimate_tokens([Message("assistant", text, calls=to_reply(response).calls)])
        input_tokens = response.usage.input_tokens or estimate_tokens(self._prompt.messages, self._prompt.tools)
        output_tokens = response.usage.output_tokens
        if not output_tokens or not is_whole:
            output_tokens = max(output_tokens, min(arrived, self._prompt.max_tokens))
        seconds = round(time.monotonic() - self._sent_at, 3)
        return Usage(calls=1, input_tokens=input_tokens, output_tokens=output_tokens, seconds=seconds)


def to_history(messages: Sequence[Message]) -> list[ModelMessage]:
    """The messages for pydantic-ai. Consecutive inputs are joined, so that no picture splits the tools' results."""
    turns: list[ModelMessage] = []
    for message in messages:
        if message.role == "assistant":
            turns.append(_assistant_turn(message))
        elif turns and isinstance(turns[-1], ModelRequest):
            turns[-1].parts = [*turns[-1].parts, _request_part(message)]
        else:
            turns.append(ModelRequest([_request_part(message)]))
    return turns


def to_reply(response: ModelResponse) -> Reply:
    """Convert a response to a `Reply` with no usage, and with API keys redacted."""
    text, calls = _text_and_calls(response)
    state = _provider_state(response) if calls or text.strip() else ""
    return Reply(text, calls, truncated=response.finish_reason == "length", state=state)


def _request_part(message: Message) -> ModelRequestPart:
    text = _encodable(message.text)
    if message.role == "system":
        return SystemPromptPart(text)
    pictures = [BinaryContent(picture, media_type="image/png") for picture in message.pictures]
    content: Any = [*pictures, text] if pictures else text
    if message.role == "tool":
        return ToolReturnPart(message.calls[0].name, content, message.calls[0].id)
    return UserPromptPart(content)


def _assistant_turn(message: Message) -> ModelMessage:
    if message.state:
        (kept,) = ModelMessagesTypeAdapter.validate_json(message.state)
        if isinstance(kept, ModelResponse) and _text_and_calls(kept) == (message.text, message.calls):
            return kept
    calls = [ToolCallPart(call.name, call.arguments, call.id) for call in message.calls]
    if message.text.strip():
        return ModelResponse([TextPart(_encodable(message.text)), *calls])
    # Providers refuse an empty turn, and many chat templates refuse two user turns in a row.
    return ModelResponse(calls) if calls else ModelResponse([TextPart("(no reply)")])


def _text_and_calls(response: ModelResponse) -> tuple[str, tuple[ToolCall, ...]]:
    def safe(text: str) -> str:
        return redact_keys(_encodable(text))

    calls = tuple(
        ToolCall(
            safe(call.tool_call_id),
            safe(call.tool_name),
            safe(call.args if isinstance(call.args, str) and call.args else call.args_as_json_str()),
        )
        for call in response.tool_calls
    )
    return safe(response.text or ""), calls


def _provider_state(response: ModelResponse) -> str:
    """The whole turn as JSON, if it holds more than text and calls."""
    if not any(isinstance(part, ThinkingPart) or part.provider_details for part in response.parts):
        return ""
    try:
        return redact_keys(ModelMessagesTypeAdapter.dump_json([replace(response, provider_url=None)]).decode())
    except ValueError:
        return ""


def _encodable(text: str) -> str:
    """Replace lone surrogates, which JSON can hold and UTF-8 cannot."""
    return text.encode(errors="replace").decode()
