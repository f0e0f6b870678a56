"""What the page asks of the server. These routes are private, and change with the page.

Starting and ending Studio.
"""

import contextlib
import secrets
import socket
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

import uvicorn
from pydantic import RootModel

from simgen.apps.studio import browse, run_status
from simgen.apps.studio.create import overridden_values
from simgen.apps.studio.drafts import (
    ApiMessage,
    DraftVersion,
    Id,
    WorldDraft,
    WorldRef,
    all_drafts,
    keep_picture,
    picture_file,
)
from simgen.apps.studio.jobs import AnyTask, JobManager, StudioJob
from simgen.apps.studio.play import DRIVERS, PlayerCache, PlayRequest
from simgen.apps.studio.scenery import encode_scenery, navigation_overlays
from simgen.apps.studio.task import StudioConfig
from simgen.apps.studio.train import choices
from simgen.apps.studio.transport import AccessGuard, Png, RouteHandler, Upload, application, is_loopback
from simgen.apps.studio.workspace import StudioWorkspace
from simgen.coder.config import OFFLINE
from simgen.core.errors import InputError
from simgen.core.files.readers import read_bytes, to_data
from simgen.version import __version__


class _Nothing(ApiMessage):
    pass


class _ById(ApiMessage):
    id: Id


class _ByName(ApiMessage):
    name: str


class _Search(ApiMessage):
    search: str = ""


class _View(WorldRef):
    cut: bool = True


class _Picture(WorldRef):
    hash: str = ""
    """Makes the address that of one picture, so that a browser may keep it."""


class _Order(RootModel[AnyTask]):
    pass


class StudioApi:
    def __init__(self, setup: StudioConfig, jobs: JobManager) -> None:
        self._setup, self._workspace, self._jobs = setup, setup.workspace, jobs
        self._terms, self._playground = setup.engage(setup.robot.body)[0], PlayerCache(setup)

    def routes(self) -> dict[str, RouteHandler]:
        workspace = self._workspace
        return {
            "GET about": RouteHandler(_Nothing, lambda _: self._about()),
            "GET jobs": RouteHandler(_Nothing, lambda _: [_job(job) for job in self._jobs.listed()]),
            "GET drafts": RouteHandler(_Nothing, lambda _: self._drafts()),
            "GET packs": RouteHandler(_Nothing, lambda _: browse.packs(workspace)),
            "GET assets": RouteHandler(_Search, lambda asked: browse.assets(asked.search)),
            "GET skills": RouteHandler(_Nothing, lambda _: browse.skills(self._setup.skills())),
            "GET runs": RouteHandler(_Nothing, lambda _: run_status.run_list(workspace)),
            "GET draft": RouteHandler(_ById, self._draft),
            "GET gallery": RouteHandler(WorldRef, lambda place: browse.gallery(workspace, place)),
            "GET run": RouteHandler(_ByName, lambda run: run_status.run_details(workspace, run.name)),
            "GET scenery": RouteHandler(_View, lambda view: encode_scenery(view.load(workspace), view.cut)),
            "GET overlays": RouteHandler(WorldRef, lambda place: navigation_overlays(place.load(workspace))),
            "GET preview": RouteHandler(_Picture, lambda place: Png(browse.preview(workspace, place))),
            "GET portrait": RouteHandler(_ByName, lambda asset: Png(browse.portrait(asset.name))),
            "GET picture": RouteHandler(_ById, lambda picture: Png(read_bytes(picture_file(workspace, picture.id)))),
            "POST picture": RouteHandler(Upload, lambda content: {"id": keep_picture(workspace, content)}),
            "POST start": RouteHandler(_Order, lambda order: _job(self._jobs.start(order.root))),
            "POST stop": RouteHandler(_ById, lambda job: self._jobs.stop(job.id)),
            "POST delete-draft": RouteHandler(_ById, self._delete),
            "POST play": RouteHandler(PlayRequest, self._playground.play),
        }

    def _about(self) -> dict[str, Any]:
        names = self._terms.job_settings(0)
        coder = {"model": None if names.model == OFFLINE else names.model, "critic": names.critic}
        return {
            "version": __version__,
            "workspace": str(self._workspace.root),
            "drivers": DRIVERS,
            **coder,
            **choices(),
        }

    def _drafts(self) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        for draft in all_drafts(self._workspace):
            versions, damage = draft.readable()
            found.append({"id": draft.name, "about": versions[0].words if versions else damage[0]})
            for last in versions[-1:]:
                found[-1] |= {"versions": last.number, "hash": last.info and last.info.hash}
                found[-1]["partial"] = last.report.ok and bool(last.report.unmet)
        return found

    def _draft(self, asked: _ById) -> dict[str, Any]:
        """`last_job` is the latest job that had ended before the versions were read, so all of its own are there."""
        draft = WorldDraft(self._workspace, asked.id)
        ended = [job.id for job in self._jobs.listed() if job.ended and job.task.target == f"draft {asked.id}"]
        versions, damage = draft.readable()
        return {
            "versions": [_version(each) for each in versions],
            "damage": damage,
            "last_job": next(iter(ended), None),
        }

    def _delete(self, asked: _ById) -> None:
        if any(job.ended is None and getattr(job.task, "draft", None) == asked.id for job in self._jobs.listed()):
            raise InputError("A job is still working on this draft. Stop it first.")
        WorldDraft(self._workspace, asked.id).delete()


def _job(job: StudioJob) -> dict[str, Any]:
    data: dict[str, Any] = to_data(job, exclude={"task": {"program"}})
    return data | {"title": job.task.title, "target": job.task.target}


def _version(version: DraftVersion) -> dict[str, Any]:
    data: dict[str, Any] = to_data(version, exclude={"family", "info", "report", "parameters"})
    return data | {
        "program": version.family.program,
        "values": version.values | overridden_values(version.family.program),
        "hash": version.info and version.info.hash,
        "report": browse.report_data(version.report),
        # JavaScript cannot tell 1 from 1.0.
        "parameters": [asdict(each) | {"type": type(each.default).__name__} for each in version.parameters],
    }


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
