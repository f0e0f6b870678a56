"""The pydantic-ai model for an endpoint: its protocol, its key and its headers. This takes a second to import."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
from pydantic_ai import exceptions, models, providers

from simgen.core.errors import InputError
from simgen.llm.failures import Quirk
from simgen.llm.providers import PROVIDERS, Endpoint, censor, custom_headers, redact_keys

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

    from simgen.llm.chat import ChatModel

    if endpoint.url is None:
        # OpenAI's newer models take tools while they reason only through the Responses API.
        return _responses_model(endpoint, OpenAIProvider(**access))
    return ChatModel(endpoint.model, OpenAIProvider(**access), "max_completion_tokens" in quirks)


def _responses_model(endpoint: Endpoint, provider: Any) -> models.Model:
    from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings

    settings = OpenAIResponsesModelSettings(openai_store=False)
    return OpenAIResponsesModel(endpoint.model, provider=provider, settings=settings)


def _withhold_account_headers(sdk_client: Any) -> None:
    """OpenAI's and Anthropic's SDKs read these from the environment for any server, and no option stops them."""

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
