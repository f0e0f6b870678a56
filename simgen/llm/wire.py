"""One try at a call, through pydantic-ai. This takes a second to import."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from pydantic_ai import ToolDefinition, direct, exceptions, models, providers
from pydantic_ai import messages as library
from pydantic_ai.profiles import InlineDefsJsonSchemaTransformer

from simgen.errors import InputError, SimgenError
from simgen.llm.costs import estimate_tokens
from simgen.llm.faults import Fault, Quirk, diagnose, stall
from simgen.llm.keys import censor, without_keys
from simgen.llm.messages import Message, Reply, ToolCall, ToolSpec, Usage
from simgen.llm.providers import PROVIDERS, Endpoint

_HOSTED = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "google": "https://generativelanguage.googleapis.com",
}
# These look for credentials in files and on metadata servers.
_CLOUDS = ("google-", "bedrock", "anthropic-", "openai-codex", "openai-chatgpt", "github-copilot")
_LOGGERS = ("httpx", "httpcore", "openai", "anthropic", "google_genai")
_WATCH_SECONDS = 0.05
# Our own clock ends a call. The SDK's is set later, since Google refuses a short deadline.
_SDK_GRACE = 30


@dataclass(frozen=True)
class Call:
    messages: Sequence[Message]
    tools: Sequence[ToolSpec]
    max_tokens: int
    seconds: float
    temperature: float | None
    seed: int


def connect(endpoint: Endpoint, quirks: Collection[Quirk] = ()) -> models.Model:
    """A model for one try, since its connections belong to one event loop. Nothing is sent yet."""
    if endpoint.provider in PROVIDERS:
        model = _known_model(endpoint, quirks)
    else:
        with _passing_through(endpoint):
            model = models.infer_model(endpoint.name)
    for name in list(logging.root.manager.loggerDict):
        if name.startswith(_LOGGERS):
            logging.getLogger(name).addFilter(censor)
    return model


def require_provider(endpoint: Endpoint) -> None:
    """Refuse a provider that pydantic-ai does not have. This needs no key."""
    with _passing_through(endpoint):
        providers.infer_provider_class(endpoint.provider)


@contextmanager
def _passing_through(endpoint: Endpoint) -> Iterator[None]:
    if endpoint.provider.removeprefix("gateway/").startswith(_CLOUDS):
        raise InputError(f"Cannot use {endpoint.name}: keys come from variables only. Use {', '.join(PROVIDERS)}.")
    try:
        yield
    except (exceptions.UserError, ValueError, ImportError) as error:
        reason = without_keys(str(error)).rstrip(".")
        raise InputError(f"Cannot use {endpoint.name}: {reason}. Built in are: {', '.join(PROVIDERS)}.") from None


def _known_model(endpoint: Endpoint, quirks: Collection[Quirk]) -> models.Model:
    access: Any = {"api_key": endpoint.key(), "base_url": endpoint.url or _HOSTED[endpoint.provider]}
    if endpoint.provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(endpoint.model, provider=AnthropicProvider(**access))
    if endpoint.provider == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(endpoint.model, provider=GoogleProvider(**access))
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    if endpoint.url is None:
        # OpenAI's newer models take tools while they reason only through the Responses API.
        unstored: Any = {"openai_store": False}
        return OpenAIResponsesModel(endpoint.model, provider=OpenAIProvider(**access), settings=unstored)
    plain: Any = {
        # Local servers pass over `max_completion_tokens` in silence, and some cannot follow a schema's `$ref`.
        "openai_chat_supports_max_completion_tokens": "max_completion_tokens" in quirks,
        "json_schema_transformer": InlineDefsJsonSchemaTransformer,
        # Leave the text whole: pydantic-ai would pass off thoughts that were cut short as the answer.
        "thinking_tags": ("<\0>", "</\0>"),
    }
    return OpenAIChatModel(endpoint.model, provider=OpenAIProvider(**access), profile=plain)


async def send(
    model: models.Model, endpoint: Endpoint, call: Call, quirks: Collection[Quirk], watch: Callable[[], None]
) -> Reply | Fault:
    """`watch` is called often, and ends the call by raising."""
    start = time.monotonic()
    async with model:
        request = asyncio.ensure_future(_request(model, endpoint, call, quirks))
        try:
            while not (await asyncio.wait([request], timeout=_WATCH_SECONDS))[0]:
                watch()
                if time.monotonic() - start >= call.seconds:
                    return stall(endpoint, call.seconds)
            response = request.result()
        except SimgenError:
            raise
        except exceptions.ModelEmptyResponseError:
            response = library.ModelResponse([])
        except Exception as error:  # The SDKs raise all sorts of errors at a reply of the wrong shape.
            return diagnose(error, endpoint, bool(call.tools), any(each.pictures for each in call.messages))
        finally:
            request.cancel()
            await asyncio.gather(request, return_exceptions=True)
    return _reply(response, call, time.monotonic() - start)


async def _request(
    model: models.Model, endpoint: Endpoint, call: Call, quirks: Collection[Quirk]
) -> library.ModelResponse:
    settings: Any = {"max_tokens": call.max_tokens, "timeout": call.seconds + _SDK_GRACE, "max_retries": 0}
    if call.temperature is not None:
        settings["temperature"] = call.temperature
    if "no_seed" not in quirks and (endpoint.provider == "google" or (endpoint.provider == "openai" and endpoint.url)):
        settings["seed"] = call.seed
    tools = [
        ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=tool.schema, strict=False)
        for tool in call.tools
    ]
    parameters = models.ModelRequestParameters(function_tools=tools)
    return await direct.model_request(
        model, _conversation(call.messages), model_settings=settings, model_request_parameters=parameters
    )


def _conversation(messages: Sequence[Message]) -> list[library.ModelMessage]:
    """Turns that follow one another are joined, so that no picture comes between the results of two tools."""
    turns: list[library.ModelMessage] = []
    for message in messages:
        if message.role == "assistant":
            turns.append(_own_turn(message))
        elif turns and isinstance(last := turns[-1], library.ModelRequest):
            last.parts = [*last.parts, _part(message)]
        else:
            turns.append(library.ModelRequest([_part(message)]))
    return turns


def _part(message: Message) -> library.ModelRequestPart:
    text = _encodable(message.text)
    if message.role == "system":
        return library.SystemPromptPart(text)
    pictures = [library.BinaryContent(picture, media_type="image/png") for picture in message.pictures]
    content: Any = [*pictures, text] if pictures else text
    if message.role == "tool":
        return library.ToolReturnPart(message.calls[0].name, content, message.calls[0].id)
    return library.UserPromptPart(content)


def _own_turn(message: Message) -> library.ModelMessage:
    if message.state:
        (kept,) = library.ModelMessagesTypeAdapter.validate_json(message.state)
        if isinstance(kept, library.ModelResponse) and _content(kept) == (message.text, message.calls):
            return kept
    calls = [library.ToolCallPart(call.name, call.arguments, call.id) for call in message.calls]
    # Providers refuse an empty turn, and many chat templates refuse two of the user's in a row.
    text = _encodable(message.text) if message.text.strip() else "" if calls else "(no reply)"
    return library.ModelResponse([library.TextPart(text), *calls] if text else calls)


def _content(response: library.ModelResponse) -> tuple[str, tuple[ToolCall, ...]]:
    def safe(text: str) -> str:
        return without_keys(_encodable(text))

    calls = tuple(
        ToolCall(
            safe(call.tool_call_id),
            safe(call.tool_name),
            safe(call.args if isinstance(call.args, str) and call.args else call.args_as_json_str()),
        )
        for call in response.tool_calls
    )
    return safe(response.text or ""), calls


def _reply(response: library.ModelResponse, call: Call, seconds: float) -> Reply:
    text, calls = _content(response)
    reply = Reply(text, calls, response.finish_reason == "length")
    read = response.usage.input_tokens or estimate_tokens(call.messages, call.tools)
    written = response.usage.output_tokens or min(estimate_tokens([reply.message]), call.max_tokens)
    usage = Usage(1, read, written, round(seconds, 3))
    return replace(reply, usage=usage, state=_state(response) if calls or text.strip() else "")


def _state(response: library.ModelResponse) -> str:
    """The whole turn as JSON, if it holds more than text and calls."""
    if not any(isinstance(part, library.ThinkingPart) or part.provider_details for part in response.parts):
        return ""
    try:
        return without_keys(library.ModelMessagesTypeAdapter.dump_json([replace(response, provider_url=None)]).decode())
    except ValueError:
        return ""


def _encodable(text: str) -> str:
    """JSON can hold half of a surrogate pair, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()
