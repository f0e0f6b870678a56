"""Starting Studio, and the routes that the page calls. The routes are private, and change with the page."""

import contextlib
import secrets
import socket
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

import uvicorn
from pydantic import RootModel

from simgen.apps.cli.display import with_flags
from simgen.apps.studio import browse, run_status
from simgen.apps.studio.create import overridden_values
from simgen.apps.studio.drafts import (
    ApiMessage,
    DraftVersion,
    Id,
    WorldDraft,
    WorldRef,
    all_drafts,
    picture_file,
    store_picture,
)
from simgen.apps.studio.jobs import AnyTask, JobManager, StudioJob
from simgen.apps.studio.play import DRIVERS, PlayerCache, PlayRequest
from simgen.apps.studio.scenery import encode_scenery, navigation_overlays
from simgen.apps.studio.task import StudioConfig
from simgen.apps.studio.train import choices
from simgen.apps.studio.transport import AccessGuard, Png, RouteHandler, Upload, application, is_loopback
from simgen.apps.studio.workspace import StudioWorkspace
from simgen.core.errors import InputError
from simgen.core.files.readers import read_bytes, to_data
from simgen.version import __version__

USUAL_PORT = 8765


def serve(config: StudioConfig, host: str, port: int | None, announce: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. `announce` is given the address once it can be opened. With no `port`, any free one does."""
    token = None if is_loopback(host) else secrets.token_urlsafe(24)
    with _listen(host, port) as listener, _working_in(config.workspace), contextlib.closing(JobManager(config)) as jobs:
        app = AccessGuard(application(StudioApi(config, jobs).routes()), token)
        server_config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=3,
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
        )
        announce(_address(host, listener.getsockname()[1], token))
        uvicorn.Server(server_config).run([listener])


def _address(host: str, port: int, token: str | None) -> str:
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    elif ":" in host:
        host = f"[{host}]"
    query = f"?token={token}" if token else ""
    return f"http://{host}:{port}/{query}"


def _listen(host: str, port: int | None) -> socket.socket:
    if port is None:
        with contextlib.suppress(OSError):
            return _open_socket(host, USUAL_PORT)
        port = 0
    try:
        return _open_socket(host, port)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host.") from None


def _open_socket(host: str, port: int) -> socket.socket:
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    # Headers and body are sent separately. With Nagle's algorithm the body would wait 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextlib.contextmanager
def _working_in(workspace: StudioWorkspace) -> Iterator[None]:
    """Open the workspace and make it the current folder, where the user's own assets and curricula are looked for.

    Temporary files stay inside it too.
    """
    with workspace.opened(), contextlib.chdir(workspace.root):
        usual_tempdir = tempfile.tempdir
        tempfile.tempdir = str(workspace.temporary)
        try:
            yield
        finally:
            tempfile.tempdir = usual_tempdir


class _NoArguments(ApiMessage):
    pass


class _ById(ApiMessage):
    id: Id


class _ByName(ApiMessage):
    name: str


class _AssetSearch(ApiMessage):
    search: str = ""


class _SceneryRequest(WorldRef):
    cut: bool = True


class _PreviewRequest(WorldRef):
    hash: str = ""
    """The world's hash. It makes the URL unique to one picture, so that a browser may cache it."""


class _StartRequest(RootModel[AnyTask]):
    pass


class StudioApi:
    """The handlers of the page's requests."""

    def __init__(self, config: StudioConfig, jobs: JobManager) -> None:
        self._config = config
        self._workspace = config.workspace
        self._jobs = jobs
        self._coder_config = config.coder_config(config.robot.body)
        self._players = PlayerCache(config)

    def routes(self) -> dict[str, RouteHandler]:
        workspace = self._workspace
        return {
            "GET about": RouteHandler(_NoArguments, lambda _: self._about()),
            "GET jobs": RouteHandler(_NoArguments, lambda _: [_job_data(job) for job in self._jobs.newest_first()]),
            "GET drafts": RouteHandler(_NoArguments, lambda _: [_draft_card(each) for each in all_drafts(workspace)]),
            "GET packs": RouteHandler(_NoArguments, lambda _: browse.packs(workspace)),
            "GET assets": RouteHandler(_AssetSearch, lambda asked: browse.assets(asked.search)),
            "GET skills": RouteHandler(_NoArguments, lambda _: browse.skills(self._config.skills())),
            "GET runs": RouteHandler(_NoArguments, lambda _: run_status.run_list(workspace)),
            "GET draft": RouteHandler(_ById, self._draft),
            "GET gallery": RouteHandler(WorldRef, lambda ref: browse.gallery(workspace, ref)),
            "GET run": RouteHandler(_ByName, lambda run: run_status.run_details(workspace, run.name)),
            "GET scenery": RouteHandler(_SceneryRequest, lambda ref: encode_scenery(ref.load(workspace), ref.cut)),
            "GET overlays": RouteHandler(WorldRef, lambda ref: navigation_overlays(ref.load(workspace))),
            "GET preview": RouteHandler(_PreviewRequest, lambda ref: Png(browse.preview(workspace, ref))),
            "GET portrait": RouteHandler(_ByName, lambda asset: Png(browse.portrait(asset.name))),
            "GET picture": RouteHandler(_ById, lambda picture: Png(read_bytes(picture_file(workspace, picture.id)))),
            "POST picture": RouteHandler(Upload, lambda content: {"id": store_picture(workspace, content)}),
            "POST start": RouteHandler(_StartRequest, lambda asked: _job_data(self._jobs.start(asked.root))),
            "POST stop": RouteHandler(_ById, lambda job: self._jobs.stop(job.id)),
            "POST delete-draft": RouteHandler(_ById, self._delete_draft),
            "POST play": RouteHandler(PlayRequest, self._players.play),
        }

    def _about(self) -> dict[str, Any]:
        # These have the models' names without their URLs.
        settings = self._coder_config.job_settings(0)
        return {
            "version": __version__,
            "workspace": str(self._workspace.root),
            "drivers": DRIVERS,
            "model": settings.model if self._coder_config.uses_model else None,
            "critic": settings.critic,
            **choices(),
        }

    def _draft(self, asked: _ById) -> dict[str, Any]:
        """A draft's versions. `last_job` is the latest job that had ended, so its versions are all included."""
        draft = WorldDraft(self._workspace, asked.id)
        ended = [job.id for job in self._jobs.newest_first() if job.ended and job.task.target == f"draft {asked.id}"]
        versions, damage = draft.read_versions()
        return {
            "versions": [_version_data(each) for each in versions],
            "damage": damage,
            "last_job": ended[0] if ended else None,
        }

    def _delete_draft(self, asked: _ById) -> None:
        running = [job.task for job in self._jobs.newest_first() if job.ended is None]
        if any(getattr(task, "draft", None) == asked.id for task in running):
            raise InputError("A job is still working on this draft. Stop it first.")
        WorldDraft(self._workspace, asked.id).delete()


def _job_data(job: StudioJob) -> dict[str, Any]:
    data: dict[str, Any] = to_data(job, exclude={"task": {"program"}})
    return data | {"title": job.task.title, "target": job.task.target}


def _draft_card(draft: WorldDraft) -> dict[str, Any]:
    versions, damage = draft.read_versions()
    if not versions:
        return {"id": draft.name, "about": damage[0]}
    last = versions[-1]
    return {
        "id": draft.name,
        "about": versions[0].words,
        "versions": last.number,
        "hash": last.hash,
        "partial": last.report.ok and bool(last.report.unmet),
    }


def _version_data(version: DraftVersion) -> dict[str, Any]:
    data: dict[str, Any] = to_data(version, exclude={"family", "info", "report", "parameters"})
    return data | {
        "program": version.family.program,
        "values": version.values | overridden_values(version.family.program),
        "hash": version.hash,
        "notes": [with_flags(note) for note in version.notes],
        "report": browse.report_data(version.report),
        # JavaScript cannot tell 1 from 1.0.
        "parameters": [asdict(each) | {"type": type(each.default).__name__} for each in version.parameters],
    }
