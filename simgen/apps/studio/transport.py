"""Letting only Studio's own page in.

Any site that the user visits can send requests to a local port, and can make its own name resolve to this machine.

Between HTTP and plain functions: reading what was sent, and turning results and errors into responses.
"""

import ipaddress
import json
import logging
import secrets
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from simgen.core.errors import InputError, SimgenError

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


_PAGE = Path(__file__).with_name("page")
_MOST_MEGABYTES = {True: 32, False: 2}
"""For an upload, and for a message."""
_log = logging.getLogger(__name__)


class Upload(bytes):
    """A request's body as it came."""


class Png(bytes):
    pass


class RouteHandler(NamedTuple):
    """`call` is given what it `takes`, in a thread. It gives a `Png`, other bytes, or data for JSON."""

    takes: type[BaseModel] | type[Upload]
    call: Callable[[Any], object]


def application(handlers: Mapping[str, RouteHandler]) -> Starlette:
    """The page's files, and under /_/ the handlers, whose keys are a method and a name."""
    routes = [_route(key, handler) for key, handler in handlers.items()]
    return Starlette(routes=[*routes, Mount("/", StaticFiles(directory=_PAGE, html=True, follow_symlink=True))])


def _route(key: str, handler: RouteHandler) -> Route:
    method, name = key.split()

    async def endpoint(request: Request) -> Response:
        try:
            given = await _given(request, handler.takes)
            return await run_in_threadpool(lambda: _response(handler.call(given), "hash" in request.query_params))
        except ClientDisconnect:
            return Response(status_code=400)
        except (SimgenError, OSError) as error:
            return _json({"error": str(error)}, 400 if isinstance(error, InputError) else 500)
        except Exception as error:
            _log.exception("Studio could not answer %s.", name)
            return _json({"error": f"{error!r}. This is a fault in simgen, and Studio's terminal has more."}, 500)

    return Route(f"/_/{name}", endpoint, methods=[method])


async def _given(request: Request, takes: type[BaseModel] | type[Upload]) -> object:
    content, most = bytearray(), _MOST_MEGABYTES[takes is Upload]
    async for chunk in request.stream():
        content += chunk
        if len(content) > most << 20:
            raise InputError(f"That is over {most} MB, which is the most that Studio takes. Make it smaller.")
    if issubclass(takes, Upload):
        return Upload(content)
    try:
        if request.method == "POST":
            return takes.model_validate_json(content)
        return takes.model_validate(dict(request.query_params))
    except ValidationError as error:
        problems = (f"{each['loc'][-1] if each['loc'] else 'The message'}: {each['msg']}." for each in error.errors())
        raise InputError(" ".join(problems)[:1000]) from None


def _response(result: object, is_lasting: bool) -> Response:
    if isinstance(result, Png):
        return Response(
            result, media_type="image/png", headers={"cache-control": f"private, max-age={3600 * is_lasting}"}
        )
    return Response(result, media_type="application/octet-stream") if isinstance(result, bytes) else _json(result)


def _json(data: object, status: int = 200) -> Response:
    return Response(json.dumps(data, allow_nan=False), status, media_type="application/json")
