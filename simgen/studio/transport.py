"""Between HTTP and plain functions: reading what was sent, and turning results and errors into responses."""

import json
import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from simgen.errors import InputError, SimgenError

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
