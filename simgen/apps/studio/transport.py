"""Studio's HTTP layer: the guard that lets only its own page in, and the routes that call plain functions.

The guard is needed because any site that the user visits can send requests to a local port, and can make its own name
resolve to this machine.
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

from simgen.apps.cli.display import with_flags
from simgen.core.errors import InputError, SimgenError

HEADER = "x-simgen-studio"
"""Required on every write, against CSRF: a browser lets another site add a header only if CORS allows it."""

_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    # The browser then refuses to parse any string as markup, whatever a script may try.
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_SECURITY_HEADERS = {
    "content-security-policy": _CONTENT_SECURITY_POLICY,
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_PAGE = Path(__file__).with_name("page")
_MAX_UPLOAD_MEGABYTES = 32
_MAX_MESSAGE_MEGABYTES = 2
_log = logging.getLogger(__name__)


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class AccessGuard:
    """An ASGI middleware that refuses requests from other sites, and adds security headers to every response.

    With no `token`, only this machine's own names are answered. With one, any name is, for whoever has the token.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_SECURITY_HEADERS)
                headers.setdefault("cache-control", "no-cache")
            await send(message)

        if scope["type"] == "http":
            response = self._intercept(Request(scope))
            app = self._app if response is None else response
            await app(scope, receive, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        """The response to give in place of the app's, or None to let the request through."""
        headers = request.headers
        host = headers.get("host", "")
        is_reading = request.method in ("GET", "HEAD")
        if self._token is None and not is_loopback(_hostname(host)):
            return _forbidden(
                "Studio answers only to 127.0.0.1 and localhost. To use another name, start it with --host."
            )
        # A link from anywhere may open the page, which then does nothing until it is used.
        is_visit = is_reading and request.scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
        is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not is_visit
        if is_foreign or headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return _forbidden("Studio takes no requests from other sites.")
        if not is_reading and HEADER not in headers:
            return _forbidden("Studio takes changes only from its own page.")
        return None if self._token is None else self._sign_in(request, self._token)

    @staticmethod
    def _sign_in(request: Request, token: str) -> Response | None:
        # Cookies are not scoped by port, so the port goes in the cookie's name.
        cookie = f"simgen-studio-{request.scope['server'][1]}"
        if secrets.compare_digest(request.query_params.get("token", "").encode(), token.encode()):
            response = RedirectResponse("/", 303)
            response.set_cookie(cookie, token, httponly=True, samesite="lax")
            return response
        if secrets.compare_digest(request.cookies.get(cookie, "").encode(errors="replace"), token.encode()):
            return None
        return _forbidden("Open the whole address that `simgen studio` printed, with its token.")


def _hostname(host: str) -> str | None:
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _forbidden(why: str) -> Response:
    return PlainTextResponse(why, 403)


class Upload(bytes):
    """A request's raw body."""


class Png(bytes):
    """A response's body that is a picture."""


class RouteHandler(NamedTuple):
    """A route's function. `call` runs in a thread on an instance of `takes`. It returns a `Png`, bytes or JSON data."""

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
            given = await _read_arguments(request, handler.takes)
            is_cacheable = "hash" in request.query_params
            return await run_in_threadpool(lambda: _response(handler.call(given), is_cacheable))
        except ClientDisconnect:
            return Response(status_code=400)
        except (SimgenError, OSError) as error:
            return _json({"error": with_flags(str(error))}, 400 if isinstance(error, InputError) else 500)
        except Exception as error:
            _log.exception("Studio could not answer %s.", name)
            return _json({"error": f"{error!r}. This is a fault in simgen, and Studio's terminal has more."}, 500)

    return Route(f"/_/{name}", endpoint, methods=[method])


async def _read_arguments(request: Request, takes: type[BaseModel] | type[Upload]) -> object:
    most = _MAX_UPLOAD_MEGABYTES if takes is Upload else _MAX_MESSAGE_MEGABYTES
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > most * 2**20:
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


def _response(result: object, is_cacheable: bool) -> Response:
    if isinstance(result, Png):
        max_age = 3600 if is_cacheable else 0
        return Response(result, media_type="image/png", headers={"cache-control": f"private, max-age={max_age}"})
    if isinstance(result, bytes):
        return Response(result, media_type="application/octet-stream")
    return _json(result)


def _json(data: object, status: int = 200) -> Response:
    return Response(json.dumps(data, allow_nan=False), status, media_type="application/json")
