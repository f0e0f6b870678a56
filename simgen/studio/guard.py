"""Letting only Studio's own page in.

Any site that the user visits can send requests to a local port, and can make its own name resolve to this machine.
"""

import ipaddress
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADER = "x-simgen-studio"
"""A browser lets no other site add a header to a request, unless the server says that it may."""

_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    # The browser then refuses to parse any string as markup, whatever a script may try.
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class AccessGuard:
    """With no `token`, only this machine's own names are answered. With one, any name is, for whoever has the token."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                (headers := MutableHeaders(scope=message)).update(_HEADERS)
                headers.setdefault("cache-control", "no-cache")
            await send(message)

        if scope["type"] == "http":
            await (self._refusal(Request(scope)) or self._app)(scope, receive, hardened)

    def _refusal(self, request: Request) -> Response | None:
        headers, host = request.headers, request.headers.get("host", "")
        is_reading = request.method in ("GET", "HEAD")
        if self._token is None and not is_loopback(_name_in(host)):
            return _refused(
                "Studio answers only to 127.0.0.1 and localhost. To use another name, start it with --host."
            )
        # A link from anywhere may open the page, which then does nothing until it is used.
        is_visit = is_reading and request.scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
        is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not is_visit
        if is_foreign or headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return _refused("Studio takes no requests from other sites.")
        if not is_reading and HEADER not in headers:
            return _refused("Studio takes changes only from its own page.")
        return None if self._token is None else self._sign_in(request, self._token)

    @staticmethod
    def _sign_in(request: Request, token: str) -> Response | None:
        # Cookies do not tell ports apart, so the name does.
        cookie = f"simgen-studio-{request.scope['server'][1]}"
        if secrets.compare_digest(request.query_params.get("token", "").encode(), token.encode()):
            (response := RedirectResponse("/", 303)).set_cookie(cookie, token, httponly=True, samesite="lax")
            return response
        if secrets.compare_digest(request.cookies.get(cookie, "").encode(errors="replace"), token.encode()):
            return None
        return _refused("Open the whole address that `simgen studio` printed, with its token.")


def _name_in(host: str) -> str | None:
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _refused(why: str) -> Response:
    return PlainTextResponse(why, 403)
