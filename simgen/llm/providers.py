"""What a model's name means: whose protocol, which server and which key."""

import os
import re
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from simgen.errors import InputError
from simgen.llm.keys import redact_keys

# For each provider: the variables of its key, and that of its base URL.
PROVIDERS = {
    "openai": (("OPENAI_API_KEY",), "OPENAI_BASE_URL"),
    "anthropic": (("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL"),
    "google": (("GOOGLE_API_KEY", "GEMINI_API_KEY"), "GOOGLE_GEMINI_BASE_URL"),
}

# A server that is named with the model is never sent a provider's key.
_NAMED_SERVER_KEY = "SIMGEN_SERVER_API_KEY"
_SERVER = re.compile(r"@(?=\w+://|localhost\b|[\w.-]+:\d+(?:/|$))")


def public_name(name: str) -> str:
    """`PROVIDER:NAME`, without the server's address."""
    return _SERVER.split(name, maxsplit=1)[0]


@dataclass(frozen=True)
class Endpoint:
    """Where a model is served. With no `url` that is the provider's own service.

    A provider outside `PROVIDERS` has no `key_variables`, and is left to pydantic-ai. With `is_named_server`, the URL
    came with the model's name, and the server gets nothing that is meant for the provider.
    """

    provider: str
    model: str
    url: str | None
    key_variables: tuple[str, ...]
    is_named_server: bool = False

    @classmethod
    def named(cls, name: str) -> "Endpoint":
        """From `PROVIDER:NAME` or `PROVIDER:NAME@URL`."""
        public = public_name(str(name))
        provider, _, model = public.partition(":")
        if not provider or not model.strip() or model.startswith("//"):
            shown = redact_keys(public).rpartition("@")[2]
            raise InputError(f"Give a model as PROVIDER:NAME, such as anthropic:claude-sonnet-5-5, not {shown!r}.")
        keys, url_variable = PROVIDERS.get(provider, ((), ""))
        if public == name:
            url = os.environ.get(url_variable, "").strip() if keys else ""
            return cls(provider, model, _checked(url, url_variable) if url else None, keys)
        url = name[len(public) + 1 :]
        if not keys:
            raise InputError(f"Only these providers take a server's address: {', '.join(PROVIDERS)}.")
        if "@" in url or "?" in url or redact_keys(url) != url:
            raise InputError(f"The address of {public} must hold no login, query or key. Set {_NAMED_SERVER_KEY}.")
        url = _checked(url, f"The address of {public}")
        own_key = f"SIMGEN_{re.sub(r'[^A-Z0-9]', '_', urlsplit(url).netloc.upper())}_API_KEY"
        return cls(provider, model, url, (own_key, _NAMED_SERVER_KEY), is_named_server=True)

    def in_job(self, key_holders: dict[str, str]) -> "Endpoint":
        """The endpoint without `SIMGEN_SERVER_API_KEY`, if that belongs to another server of the job.

        It belongs to the first named server that has no key of its own. `key_holders` is the job's record of that.
        """
        if not self.is_named_server:
            return self
        own_key = self.key_variables[0]
        if not os.environ.get(own_key) and key_holders.setdefault(_NAMED_SERVER_KEY, own_key) == own_key:
            return self
        return replace(self, key_variables=(own_key,))

    @property
    def may_cut_prompts(self) -> bool:
        """Whether it may be a server that cuts a long prompt and gives no error. The providers' own never do."""
        return self.url is not None or self.provider not in PROVIDERS

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def place(self) -> str:
        """The name with the server's host, which is safe to show."""
        return self.name if self.url is None else f"{self.name} at {urlsplit(self.url).netloc.rpartition('@')[2]}"

    def key(self) -> str:
        """It is never empty, since an SDK that is given none goes looking for credentials."""
        for variable in self.key_variables:
            if key := os.environ.get(variable, "").strip():
                if not (key.isascii() and key.isprintable()):
                    raise InputError(f"{variable} holds characters that no key has. Copy the key again.")
                return key
        if self.url is None:
            keys, url_variable = PROVIDERS[self.provider]
            raise InputError(f"{self.name} needs {keys[0]} set, or {url_variable} for a server of your own.")
        return "no-key"


def _checked(url: str, what: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if not usable:
        raise InputError(f"{what} must be a URL such as http://127.0.0.1:11434/v1.")
    return url
