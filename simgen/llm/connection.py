"""The pydantic-ai model for an endpoint: its protocol, its key and its headers.

It adapts OpenAI's Chat Completions to local servers and gateways. This module takes a second to import.
"""

import json
import logging
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
from openai.types.chat import ChatCompletion
from openai.types.chat.chat_completion_chunk import Choice
from pydantic import TypeAdapter
from pydantic_ai import exceptions, models, providers
from pydantic_ai.messages import ModelResponseStreamEvent
from pydantic_ai.models._reasoning_details import ReasoningDetail, from_reasoning_detail
from pydantic_ai.models.openai import OpenAIStreamedResponse
from pydantic_ai.models.openrouter import OpenRouterModel
from pydantic_ai.profiles import InlineDefsJsonSchemaTransformer
from pydantic_ai.providers.openai import OpenAIProvider

from simgen.core.errors import InputError
from simgen.llm.failures import Quirk
from simgen.llm.providers import PROVIDERS, Endpoint, censor, custom_headers, redact_keys

_PROFILE = {
    # Some local servers cannot follow a schema's `$ref`.
    "json_schema_transformer": InlineDefsJsonSchemaTransformer,
    # Tags that never match leave reasoning in the text for `parsing.strip_reasoning`, which knows more kinds of tag.
    "thinking_tags": ("<\0>", "</\0>"),
    # Whether a gateway takes tools from a reasoning model is for the gateway to say.
    "openai_chat_function_tools_require_reasoning_off": False,
    # Otherwise a stream that broke off would pass for a whole reply.
    "openai_chat_streaming_requires_finish_reason": True,
    "supports_cache": False,
}
# Claude caches a prompt only where it is marked, and gateways pass the marks on.
_CLAUDE_PROFILE = {"supports_cache": True, "openrouter_supports_cache_control": True}
_REASONING_DETAILS = TypeAdapter(list[ReasoningDetail])


class ChatModel(OpenRouterModel):
    """A model at a base URL. It sends OpenRouter's `reasoning_details` and cache marks, as other gateways take them."""

    def __init__(self, name: str, provider: OpenAIProvider, use_max_completion_tokens: bool) -> None:
        profile: Any = _PROFILE | (_CLAUDE_PROFILE if "claude" in name.lower() else {})
        # Local servers ignore `max_completion_tokens`, so it goes only to a server that asks for it.
        profile["openai_chat_supports_max_completion_tokens"] = use_max_completion_tokens
        provider.client._client.event_hooks["response"].append(_stream_whole_reply)
        super().__init__(name, provider=provider, profile=profile)

    def validate_completion(self, response: ChatCompletion) -> Any:
        """Fill in the `provider` field, which only OpenRouter itself sends."""
        return super().validate_completion(response.model_copy(update={"provider": ""}))

    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _ChatStream


class _ChatStream(OpenAIStreamedResponse):
    """A streamed reply with `reasoning_details`. The reader for OpenRouter is too strict for other servers."""

    def _map_thinking_delta(self, choice: Choice) -> Iterable[ModelResponseStreamEvent]:
        details = _REASONING_DETAILS.validate_python(getattr(choice.delta, "reasoning_details", None) or [])
        if not details:
            yield from super()._map_thinking_delta(choice)
        for position, detail in enumerate(details):
            part = from_reasoning_detail(detail, self.provider_name)
            yield from self._parts_manager.handle_thinking_delta(
                vendor_part_id=(detail.type, position if detail.index is None else detail.index),
                id=part.id,
                content=part.content,
                signature=part.signature,
                provider_name=part.provider_name,
                provider_details=part.provider_details,
            )


async def _stream_whole_reply(response: httpx2.Response) -> None:
    """Present a whole completion as a stream of one event. Some servers ignore `stream`, and the reply is paid for."""
    if not response.is_success or "event-stream" in response.headers.get("content-type", ""):
        return
    body = await response.aread()
    if not json.loads(response.request.content).get("stream") or body.lstrip().startswith(b"data:"):
        return
    try:
        event = _as_chunk(json.loads(body))
    except (ValueError, LookupError, TypeError, AttributeError):
        event = {"error": {"message": f"the reply is no chat completion: {body.decode(errors='replace')}"}}
    response._content = f"data: {json.dumps(event)}\n\n".encode()
    response.headers["content-type"] = "text/event-stream"


def _as_chunk(completion: dict[str, Any]) -> dict[str, Any]:
    if completion.get("error"):
        return completion
    for choice in completion["choices"]:
        choice["delta"] = choice.pop("message")
        choice["finish_reason"] = choice.get("finish_reason") or "stop"
        for index, call in enumerate(choice["delta"].get("tool_calls") or ()):
            call["index"] = index
    return completion | {"object": "chat.completion.chunk"}


_HOSTED = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "google": "https://generativelanguage.googleapis.com",
}
# These look for credentials in files and on metadata servers.
_CLOUD_PROVIDERS = ("google-", "bedrock", "anthropic-", "openai-codex", "openai-chatgpt", "github-copilot")
_LOGGERS = ("httpx", "httpcore", "openai", "anthropic", "google_genai")


def connect(endpoint: Endpoint, quirks: Collection[Quirk] = ()) -> models.Model:
    """A model for one call, since its connections belong to one event loop. Nothing is sent yet."""
    if endpoint.provider in PROVIDERS:
        model = _built_in_model(endpoint, quirks)
    else:
        with _other_provider_errors(endpoint):
            model = models.infer_model(endpoint.name)
    if "responses" in quirks:
        model = _responses_model(endpoint, model.provider)
    sdk_client = getattr(model.provider, "client", None)
    is_foreign = endpoint.is_named_server or model.system not in PROVIDERS
    if is_foreign and type(sdk_client).__module__.startswith(("openai", "anthropic")):
        _withhold_account_headers(sdk_client)
    for name in list(logging.root.manager.loggerDict):
        if name.startswith(_LOGGERS):
            logging.getLogger(name).addFilter(censor)
    return model


def require_provider(endpoint: Endpoint) -> None:
    """Refuse a provider that pydantic-ai does not have. This needs no key."""
    with _other_provider_errors(endpoint):
        providers.infer_provider_class(endpoint.provider)


@contextmanager
def _other_provider_errors(endpoint: Endpoint) -> Iterator[None]:
    """Turn pydantic-ai's errors about a provider that is not built in into `InputError`, and refuse the cloud ones."""
    if endpoint.provider.removeprefix("gateway/").startswith(_CLOUD_PROVIDERS):
        raise InputError(f"Cannot use {endpoint.name}: keys come from variables only. Use {', '.join(PROVIDERS)}.")
    try:
        yield
    except (exceptions.UserError, ValueError, ImportError) as error:
        reason = redact_keys(str(error)).rstrip(".")
        raise InputError(f"Cannot use {endpoint.name}: {reason}. Built in are: {', '.join(PROVIDERS)}.") from None


def _built_in_model(endpoint: Endpoint, quirks: Collection[Quirk]) -> models.Model:
    access: Any = {"api_key": endpoint.key(), "base_url": endpoint.url or _HOSTED[endpoint.provider]}
    if endpoint.provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(endpoint.model, provider=AnthropicProvider(**access))
    if endpoint.provider == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(endpoint.model, provider=GoogleProvider(**access))
    from pydantic_ai.providers.openai import OpenAIProvider

    if endpoint.url is None:
        # OpenAI's newer models take tools while they reason only through the Responses API.
        return _responses_model(endpoint, OpenAIProvider(**access))
    return ChatModel(endpoint.model, OpenAIProvider(**access), "max_completion_tokens" in quirks)


def _responses_model(endpoint: Endpoint, provider: Any) -> models.Model:
    from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings

    settings = OpenAIResponsesModelSettings(openai_store=False)
    return OpenAIResponsesModel(endpoint.model, provider=provider, settings=settings)


def _withhold_account_headers(sdk_client: Any) -> None:
    """Strip the account and custom headers, which OpenAI's and Anthropic's SDKs would send to any server."""

    async def remove_headers(request: httpx2.Request) -> None:
        for name in ("OpenAI-Organization", "OpenAI-Project"):
            request.headers.pop(name, None)
        for _, name, value in custom_headers():
            if request.headers.get(name) == value:
                del request.headers[name]
                # A custom header may have taken the place of the server's own key.
                if own_key := httpx2.Headers(sdk_client.auth_headers).get(name):
                    request.headers[name] = own_key

    sdk_client._client.event_hooks["request"].append(remove_headers)
