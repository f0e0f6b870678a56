"""Keeping keys out of whatever is shown or stored."""

import base64
import logging
import os
import re
from urllib.parse import unquote

_SHORTEST_IN_PATH = 16
_SECRET_ENDINGS = ("_API_KEY", "_AUTH_TOKEN")
_SECRET_VARIABLES = ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY", "AZURE_OPENAI_AD_TOKEN")
_HEADER_VARIABLES = ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS")


def redact_keys(text: str) -> str:
    """The text with every key that the environment holds replaced by the name of its variable."""
    for secret, variable in sorted(_secrets().items(), key=lambda item: -len(item[0])):
        text = text.replace(secret, f"<{variable}>")
    return text


def censor(record: logging.LogRecord) -> bool:
    """A filter for the loggers of libraries, which quote URLs and replies."""
    record.msg, record.args, record.exc_info = redact_keys(record.getMessage()), (), None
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
    """A URL's login, also as a header has it, the values of its query, and any long part of its path."""
    address, _, query = url.strip().split("://")[-1].partition("?")
    login, _, place = address.rpartition("@")
    user, _, password = login.partition(":")
    parts = [login, password or user, *re.findall(r"=([^&]+)", query)]
    parts += [part for part in place.split("/")[1:] if len(part) >= _SHORTEST_IN_PATH]
    header = base64.b64encode(unquote(f"{user}:{password}").encode(errors="replace")).decode()
    return [*parts, *map(unquote, parts), header]


def _is_placeholder(key: str) -> bool:
    """Local servers are given keys such as "none" or "ollama", and to replace those words would spoil programs."""
    return len(key) < 6 or (len(key) < 10 and key.isalpha())
