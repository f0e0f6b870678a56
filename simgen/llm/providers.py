"""Resolving a model's name to a provider, a server and an API key, and redacting secrets from all output.

Each secret is replaced by its variable's name in replies, errors, logs, transcripts and the cache. Secrets are the
values of custom headers, of OpenAI's account ids and of every variable that ends in `_API_KEY` or `_AUTH_TOKEN`, and a
base URL's login, query values and path segments of 16 characters or more. Placeholders such as "ollama" are left alone.
"""

import base64
import logging
import os
import re
from dataclasses import dataclass, replace
from urllib.parse import unquote, urlsplit

from simgen.core.errors import InputError

# For each provider: the environment variables for its key, and the variable for its base URL.
PROVIDERS = {
    "openai": (("OPENAI_API_KEY",), "OPENAI_BASE_URL"),
    "anthropic": (("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL"),
    "google": (("GOOGLE_API_KEY", "GEMINI_API_KEY"), "GOOGLE_GEMINI_BASE_URL"),
}

# The key for a server given as `PROVIDER:NAME@URL`, which is never sent the provider's own key.
_NAMED_SERVER_KEY = "SIMGEN_SERVER_API_KEY"
_BEFORE_URL = re.compile(r"@(?=\w+://|localhost\b|[\w.-]+:\d+(?:/|$))")

_SHORTEST_SECRET_IN_PATH = 16
_SECRET_ENDINGS = ("_API_KEY", "_AUTH_TOKEN")
_SECRET_VARIABLES = ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY", "AZURE_OPENAI_AD_TOKEN")
_HEADER_VARIABLES = ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS")


def public_name(name: str) -> str:
    """`PROVIDER:NAME`, without the server's address."""
    return _BEFORE_URL.split(name, maxsplit=1)[0]


@dataclass(frozen=True)
class Endpoint:
    """The place where a model is served. With no `url` that is the provider's own service.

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
        """Parse `PROVIDER:NAME` or `PROVIDER:NAME@URL`."""
        public = public_name(str(name))
        provider, _, model = public.partition(":")
        if not provider or not model.strip() or model.startswith("//"):
            shown = redact_keys(public).rpartition("@")[2]
            raise InputError(f"Give a model as PROVIDER:NAME, such as anthropic:claude-sonnet-5-5, not {shown!r}.")
        keys, url_variable = PROVIDERS.get(provider, ((), ""))
        if public == name:
            url = os.environ.get(url_variable, "").strip() if keys else ""
            return cls(provider, model, _valid_url(url, url_variable) if url else None, keys)
        url = name[len(public) + 1 :]
        if not keys:
            raise InputError(f"Only these providers take a server's address: {', '.join(PROVIDERS)}.")
        if "@" in url or "?" in url or redact_keys(url) != url:
            raise InputError(f"The address of {public} must hold no login, query or key. Set {_NAMED_SERVER_KEY}.")
        url = _valid_url(url, f"The address of {public}")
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
        """Whether it may be a server that cuts a long prompt and gives no error. The providers' services never do."""
        return self.url is not None or self.provider not in PROVIDERS

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def place(self) -> str:
        """The name with the server's host, which is safe to show."""
        return self.name if self.url is None else f"{self.name} at {urlsplit(self.url).netloc.rpartition('@')[2]}"

    def key(self) -> str:
        """The API key. It is never empty, since an SDK that is given none goes looking for credentials."""
        for variable in self.key_variables:
            if key := os.environ.get(variable, "").strip():
                if not (key.isascii() and key.isprintable()):
                    raise InputError(f"{variable} holds characters that no key has. Copy the key again.")
                return key
        if self.url is None:
            keys, url_variable = PROVIDERS[self.provider]
            raise InputError(f"{self.name} needs {keys[0]} set, or {url_variable} for a server of your own.")
        return "no-key"


def _valid_url(url: str, what: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if not usable:
        raise InputError(f"{what} must be a URL such as http://127.0.0.1:11434/v1.")
    return url


def redact_keys(text: str) -> str:
    """The text with every key that the environment holds replaced by the name of its variable."""
    for secret, variable in sorted(_secrets().items(), key=lambda item: -len(item[0])):
        text = text.replace(secret, f"<{variable}>")
    return text


def censor(record: logging.LogRecord) -> bool:
    """A filter for the loggers of libraries, which quote URLs and replies."""
    record.msg = redact_keys(record.getMessage())
    record.args = ()
    record.exc_info = None
    return True


def custom_headers() -> list[tuple[str, str, str]]:
    """The variable, name and value of each header that the providers' SDKs read from the environment."""
    headers = []
    for variable in _HEADER_VARIABLES:
        for line in os.environ.get(variable, "").split("\n"):
            name, colon, value = line.partition(":")
            if colon:
                headers.append((variable, name.strip(), value.strip()))
    return headers


def _secrets() -> dict[str, str]:
    """Each secret in the environment, with the name of its variable."""
    found: dict[str, str] = {}
    for variable, _, value in custom_headers():
        found[value] = variable
        found[re.sub(r"(?i)^(bearer|basic|token) +", "", value)] = variable
    for variable in os.environ:
        if variable.endswith(_SECRET_ENDINGS) or variable in _SECRET_VARIABLES:
            found[os.environ[variable].strip()] = variable
        elif variable.endswith("_BASE_URL"):
            found |= dict.fromkeys(_secrets_in(os.environ[variable]), variable)
    return {secret: variable for secret, variable in found.items() if not _is_placeholder(secret)}


def _secrets_in(url: str) -> list[str]:
    """A URL's login (also in its Basic auth encoding), the values of its query, and any long path segment."""
    address, _, query = url.strip().split("://")[-1].partition("?")
    login, _, place = address.rpartition("@")
    user, _, password = login.partition(":")
    parts = [login, password or user, *re.findall(r"=([^&]+)", query)]
    parts += [part for part in place.split("/")[1:] if len(part) >= _SHORTEST_SECRET_IN_PATH]
    header = base64.b64encode(unquote(f"{user}:{password}").encode(errors="replace")).decode()
    return [*parts, *map(unquote, parts), header]


def _is_placeholder(key: str) -> bool:
    """Whether a key is a dummy for a local server, such as "ollama". Redacting such words would corrupt programs."""
    return len(key) < 6 or (len(key) < 10 and key.isalpha())
