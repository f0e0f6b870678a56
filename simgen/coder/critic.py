"""The critic: a vision model that looks at a world's preview and says whether it answers the request."""

import re
from dataclasses import replace

from simgen.coder.brief import Brief
from simgen.coder.prompts import prompt
from simgen.errors import printable
from simgen.generation.family import Trial
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message
from simgen.llm.replies import object_in, without_thinking
from simgen.render.preview import preview_png
from simgen.world.findings import Finding

_MOST_PROBLEMS, _LONGEST = 5, 300


class Critic:
    def __init__(self, client: ModelClient, brief: Brief) -> None:
        self._client, self._request = client, brief.request

    def __call__(self, trial: Trial) -> Trial:
        """The trial with the verdict added to its report, if it has passed the other checks."""
        if (world := trial.world) is None or not trial.report.ok:
            return trial
        counts = world.room_counts | {name: count for name, count in world.object_counts.items() if name != "wall"}
        contents = ", ".join(f"{count} {name}" for name, count in counts.items()) or "no objects"
        question = Message("user", prompt("critic", request=self._request, contents=contents), (preview_png(world),))
        report = trial.report.add("critic", read_verdict(self._client.ask([question], "critic").text))
        return replace(trial, report=report, world=replace(world, report=report))


def read_verdict(reply: str) -> list[Finding]:
    """The findings in a critic's reply. One that cannot be read is an error, never a pass."""
    if (answer := object_in(reply, "verdict")) is not None:
        verdict, listed = str(answer["verdict"]).strip().lower(), answer.get("problems") or []
        problems = [str(problem) for problem in (listed if isinstance(listed, list) else [listed])]
    else:
        # Small models drop the JSON. A bare "pass" counts, and so does anything that starts with "fail".
        bare = re.fullmatch(r"[^\w{]*(?:verdict\W*)?(?:(pass)\W*|fail\b\W*(.*))", without_thinking(reply), re.I | re.S)
        verdict = "" if bare is None else "pass" if bare[1] else "fail"
        problems = [bare[2]] if bare and bare[2] else []
    if verdict == "pass":
        return [Finding("critic", _tidy(problem), severity="warning") for problem in problems[:_MOST_PROBLEMS]]
    if verdict == "fail":
        problems = problems or ["The critic failed the world and gave no reason."]
        return [Finding("critic", _tidy(problem)) for problem in problems[:_MOST_PROBLEMS]]
    return [Finding("critic", f"The critic gave no readable verdict: {_tidy(reply)!r}. Try a stronger --critic.")]


def _tidy(text: str) -> str:
    return " ".join(printable(text).split())[:_LONGEST]
