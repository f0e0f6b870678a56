"""Starting and ending Studio."""

import contextlib
import secrets
import socket
import tempfile
from collections.abc import Callable, Iterator

import uvicorn

from simgen.errors import InputError
from simgen.studio.api import StudioApi
from simgen.studio.guard import AccessGuard, is_loopback
from simgen.studio.jobs import JobManager
from simgen.studio.task import StudioConfig
from simgen.studio.transport import application
from simgen.studio.workspace import StudioWorkspace

USUAL_PORT = 8765


def serve(setup: StudioConfig, host: str, port: int | None, announce: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. `announce` is given the address once it can be opened. With no `port`, any free one does."""
    token = None if is_loopback(host) else secrets.token_urlsafe(24)
    with _listener(host, port) as listener, _working_in(setup.workspace), contextlib.closing(JobManager(setup)) as jobs:
        app = AccessGuard(application(StudioApi(setup, jobs).routes()), token)
        quiet = {"log_config": None, "access_log": False, "server_header": False, "proxy_headers": False}
        config = uvicorn.Config(app, lifespan="off", ws="none", timeout_graceful_shutdown=3, **quiet)  # type: ignore[arg-type]
        name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        announce(f"http://{name}:{listener.getsockname()[1]}/{f'?token={token}' if token else ''}")
        uvicorn.Server(config).run([listener])


def _listener(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with contextlib.suppress(OSError):
            return _prompt(socket.create_server((host, USUAL_PORT), family=family))
    try:
        return _prompt(socket.create_server((host, port or 0), family=family))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port or 0}: {cause}. Choose another --port or --host."
        ) from None


def _prompt(listener: socket.socket) -> socket.socket:
    """A reply's head and body are sent apart, and the second would otherwise wait 40 ms for the first's receipt."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextlib.contextmanager
def _working_in(workspace: StudioWorkspace) -> Iterator[None]:
    """The user's own assets and curricula are looked for in the current folder. Temporary files stay inside too."""
    with workspace.opened(), contextlib.chdir(workspace.root):
        before, tempfile.tempdir = tempfile.tempdir, str(workspace.temporary)
        try:
            yield
        finally:
            tempfile.tempdir = before
