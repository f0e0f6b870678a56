"""What the page asks of the server. These routes are private, and change with the page."""

from dataclasses import asdict
from typing import Any

from pydantic import RootModel

from simgen.coder.config import OFFLINE
from simgen.errors import InputError
from simgen.files.reading import read_bytes, to_data
from simgen.studio import browsing, watching
from simgen.studio.drafts import DraftVersion, Id, WorldDraft, all_drafts, keep_picture, picture_file
from simgen.studio.jobs import AnyTask, JobManager, StudioJob
from simgen.studio.overrides import overridden_values
from simgen.studio.places import ApiMessage, WorldRef
from simgen.studio.playing import DRIVERS, PlayerCache, PlayRequest
from simgen.studio.scenery import encode_scenery, navigation_overlays
from simgen.studio.task import StudioConfig
from simgen.studio.training import choices
from simgen.studio.transport import Png, RouteHandler, Upload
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
            "GET packs": RouteHandler(_Nothing, lambda _: browsing.packs(workspace)),
            "GET assets": RouteHandler(_Search, lambda asked: browsing.assets(asked.search)),
            "GET skills": RouteHandler(_Nothing, lambda _: browsing.skills(self._setup.skills())),
            "GET runs": RouteHandler(_Nothing, lambda _: watching.run_list(workspace)),
            "GET draft": RouteHandler(_ById, self._draft),
            "GET gallery": RouteHandler(WorldRef, lambda place: browsing.gallery(workspace, place)),
            "GET run": RouteHandler(_ByName, lambda run: watching.run_details(workspace, run.name)),
            "GET scenery": RouteHandler(_View, lambda view: encode_scenery(view.load(workspace), view.cut)),
            "GET overlays": RouteHandler(WorldRef, lambda place: navigation_overlays(place.load(workspace))),
            "GET preview": RouteHandler(_Picture, lambda place: Png(browsing.preview(workspace, place))),
            "GET portrait": RouteHandler(_ByName, lambda asset: Png(browsing.portrait(asset.name))),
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
        "report": browsing.report_data(version.report),
        # JavaScript cannot tell 1 from 1.0.
        "parameters": [asdict(each) | {"type": type(each.default).__name__} for each in version.parameters],
    }
