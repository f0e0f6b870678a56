"""One call to a language or vision model, through pydantic-ai."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from simgen.errors import InputError, KeyRefusedError, ModelError
from simgen.llm.account import Account
from simgen.llm.messages import Exchange, Message, Reply, ToolCall, ToolSpec, Usage

DEFAULT_TIMEOUT = 300.0

_MAX_TOKENS = 4096


class ModelClient:
    """A model named `PROVIDER:NAME`. Keys come from the environment, and are never stored or shown."""

    def __init__(self, name: str, account: Account | None = None) -> None:
        provider, _, model = name.partition(":")
        if not provider or not model:
            raise InputError(f"Give a model as PROVIDER:NAME, such as openai:gpt-5, not {name!r}.")
        if provider == "openai" and not (os.environ.get("OPENAI_API_KEY") or os.environ.get("OPENAI_BASE_URL")):
            raise InputError(f"{name} needs OPENAI_API_KEY set, or OPENAI_BASE_URL for a server of your own.")
        self.name, self.account = name, account or Account()
        # pydantic-ai's own `openai:` means the Responses API, which local servers lack.
        self._library_name = f"openai-chat:{model}" if provider == "openai" else name
        self._timeout = self.account.budget.reply_seconds or _setting("SIMGEN_MODEL_TIMEOUT", DEFAULT_TIMEOUT)
        self._max_tokens = self.account.budget.reply_tokens or int(_setting("SIMGEN_MODEL_MAX_TOKENS", _MAX_TOKENS))
        os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")
        os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
        self._model()

    def ask(
        self,
        messages: Sequence[Message],
        purpose: str = "coder",
        *,
        tools: Sequence[ToolSpec] = (),
        sample: int = 0,
    ) -> Reply:
        """The model's reply, which is charged to the account. Each `sample` of the same messages is a fresh draw."""
        self.account.require_funds()
        if _loop_is_running():
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(self.ask, messages, purpose, tools=tools, sample=sample).result()
        reply = asyncio.run(self._ask(messages, tools))
        self.account.charge(Exchange(self.name, purpose, tuple(messages), reply))
        return reply

    def _model(self) -> Any:
        # pydantic-ai takes a second to import, and the offline coder never needs it.
        from pydantic_ai.exceptions import UserError
        from pydantic_ai.models import infer_model

        try:
            return infer_model(self._library_name)
        except (UserError, ValueError, ImportError) as error:
            raise InputError(f"Cannot use the model {self.name}: {_without_keys(error)}") from None

    async def _ask(self, messages: Sequence[Message], tools: Sequence[ToolSpec]) -> Reply:
        from pydantic_ai import ToolDefinition, direct, exceptions
        from pydantic_ai.models import ModelRequestParameters

        offered = [
            ToolDefinition(name=t.name, description=t.description, parameters_json_schema=t.schema) for t in tools
        ]
        try:
            async with asyncio.timeout(self._timeout), self._model() as model:
                settings: Any = {"timeout": self._timeout, "max_tokens": self._max_tokens}
                reply = await direct.model_request(
                    model,
                    _library_messages(messages),
                    model_settings=settings,
                    model_request_parameters=ModelRequestParameters(function_tools=offered),
                )
        except exceptions.ModelEmptyResponseError:
            return Reply("", usage=Usage(1))
        except (TimeoutError, exceptions.ModelTimeoutError):
            raise ModelError(
                f"{self.name} gave no reply within {self._timeout:g} s. Set SIMGEN_MODEL_TIMEOUT to wait longer."
            ) from None
        except exceptions.ModelAuthenticationError:
            raise KeyRefusedError(f"{self.name} refused the key. Check the provider's API key variable.") from None
        except exceptions.ModelConnectionError:
            raise ModelError(f"Could not reach {self.name}. Is its server running, and its base URL right?") from None
        except (exceptions.AgentRunError, exceptions.UserError) as error:
            raise ModelError(f"The call to {self.name} failed: {_without_keys(error)}") from None
        calls = tuple(ToolCall(c.tool_call_id, c.tool_name, c.args_as_json_str()) for c in reply.tool_calls)
        usage = Usage(1, reply.usage.input_tokens, reply.usage.output_tokens)
        return Reply(reply.text or "", calls, reply.finish_reason == "length", usage)


def _library_messages(messages: Sequence[Message]) -> list[Any]:
    from pydantic_ai import messages as library

    converted: list[Any] = []
    for message in messages:
        if message.role == "assistant":
            calls = [library.ToolCallPart(call.name, call.arguments, call.id) for call in message.calls]
            converted.append(library.ModelResponse([library.TextPart(message.text), *calls]))
        elif message.role == "system":
            converted.append(library.ModelRequest([library.SystemPromptPart(message.text)]))
        else:
            pictures = [library.BinaryContent(picture, media_type="image/png") for picture in message.pictures]
            content: Any = [*pictures, message.text] if pictures else message.text
            answered: list[Any] = [library.ToolReturnPart(call.name, content, call.id) for call in message.calls]
            converted.append(library.ModelRequest(answered or [library.UserPromptPart(content)]))
    return converted


def _setting(variable: str, default: float) -> float:
    try:
        value = float(os.environ.get(variable) or default)
    except ValueError:
        value = 0.0
    if not 0 < value < float("inf"):
        raise InputError(f"{variable} must be a number above 0, not {os.environ[variable]!r}.")
    return value


def _without_keys(error: Exception) -> str:
    """Some servers quote the key that they were sent."""
    text = str(error)
    for variable, value in os.environ.items():
        if variable.endswith("_API_KEY") and len(value) > 3:
            text = text.replace(value, f"<{variable}>")
    return text[:500]


def _loop_is_running() -> bool:
    """True in a notebook, where `asyncio.run` needs a thread of its own."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
