"""OpenAI's Chat Completions, as local servers and gateways speak it."""

import json
from collections.abc import Iterable
from typing import Any

import httpx2
from openai.types.chat import ChatCompletion
from openai.types.chat.chat_completion_chunk import Choice
from pydantic import TypeAdapter
from pydantic_ai.messages import ModelResponseStreamEvent
from pydantic_ai.models._reasoning_details import ReasoningDetail, from_reasoning_detail
from pydantic_ai.models.openai import OpenAIStreamedResponse
from pydantic_ai.models.openrouter import OpenRouterModel
from pydantic_ai.profiles import InlineDefsJsonSchemaTransformer
from pydantic_ai.providers.openai import OpenAIProvider

_PROFILE = {
    # Some local servers cannot follow a schema's `$ref`.
    "json_schema_transformer": InlineDefsJsonSchemaTransformer,
    # Thoughts in the text stay there, for `parsing.strip_reasoning`, which knows more kinds of tag.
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
        """Only OpenRouter itself names the `provider` behind a reply."""
        return super().validate_completion(response.model_copy(update={"provider": ""}))

    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _ChatStream


class _ChatStream(OpenAIStreamedResponse):
    """A streamed reply with `reasoning_details`. OpenRouter's own reader rejects what other servers do differently."""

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
