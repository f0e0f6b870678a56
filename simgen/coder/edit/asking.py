"""Asking a language model for a change."""

from collections import Counter, defaultdict

from simgen.coder.attempt import CodingTask
from simgen.coder.brief import SceneRequest
from simgen.coder.complaint import feedback
from simgen.coder.config import CoderConfig
from simgen.coder.edit.revision import EditRecipe, edited_family, origin_of
from simgen.coder.edit.splicing import added_lines, program_for_prompt, splice_edit
from simgen.coder.edit.statement import StatedChange
from simgen.coder.model_coder import ModelCoder, asset_list, reminder
from simgen.coder.prompts import load_prompt
from simgen.coder.statement import StatementStore
from simgen.generation.family import Family
from simgen.generation.harvest import Recipe
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message
from simgen.verify.request.survey import WorldGeometry
from simgen.world.world import World

_LONGEST_PROGRAM = 6000
_MOST_ROOMS = 30


class ModelEditor(ModelCoder):
    """A model that edits a world. It writes either lines to add to the base's program, or the whole program anew."""

    schema = StatedChange

    def __init__(
        self,
        client: ModelClient,
        scene_request: SceneRequest,
        config: CoderConfig,
        statement: StatementStore | None = None,
    ) -> None:
        super().__init__(client, scene_request, config, statement)
        assert scene_request.base is not None
        self._change = scene_request.request
        self._base = scene_request.base
        self._program = origin_of(scene_request.base).program

    def expectation_messages(self, is_short: bool = False) -> list[Message]:
        return [
            Message("system", load_prompt("edit_expectations", assets=asset_list(is_short))),
            Message("user", f"World: {contents(self._base)}\nChange: {self._change}"),
        ]

    def messages(self, task: CodingTask, is_short: bool = False) -> list[Message]:
        program, longest = program_for_prompt(self._program), _LONGEST_PROGRAM // (10 if is_short else 1)
        if len(program) > longest:
            program = program[:longest].rpartition("\n")[0] + "\n# The rest is too long to show.\n"
        parts = [] if is_short else [lesson.advice for lesson in task.hints]
        parts.append(f"This program has run:\n\n```python\n{program}```")
        parts += reminder(self._stated_change().lines())
        parts.append(f"World: {contents(self._base)}")
        messages = [
            Message("system", load_prompt("editor", assets=asset_list(is_short, ", "))),
            Message("user", "\n\n".join(parts) + f"\nChange: {self._change}"),
        ]
        if (best := task.best) is not None:
            lines = added_lines(self._program, self._change, best.family.program) or program_for_prompt(
                best.family.program
            )
            findings = feedback(best, with_fixes=self._config.suggestions).split("\n")[:-1]
            messages += [
                Message("assistant", f"```python\n{lines}```"),
                Message(
                    "user", "\n".join([*findings, "None of it was kept. Reply with only the new lines, corrected."])
                ),
            ]
        return messages

    def family(self, program: str) -> Family:
        whole = splice_edit(self._program, self._change, program)
        return edited_family(self._base, self._change, whole, "The model's edit", self._client.name)

    def recipe(self, family: Family, seed: int) -> Recipe:
        return EditRecipe.of(family, self._base, self._stated_change().intent(self._base), self._config.sampling)

    def _stated_change(self) -> StatedChange:
        return StatedChange.model_validate_json(self._statement.text or "{}")


def contents(world: World) -> str:
    """What a world holds, room by room. A room goes by its kind if it is the only one."""
    survey, held = WorldGeometry(world), defaultdict[str | None, Counter[str]](Counter)
    for item in world.objects:
        if not item.is_wall:
            held[survey.room_of(item)][item.category] += 1
    spaces: dict[str | None, str] = {
        room.id: room.kind if world.room_counts[room.kind] == 1 else room.id for room in world.rooms[:_MOST_ROOMS]
    }
    if held[None] or not spaces:
        spaces[None] = "outside" if spaces else "ground of {:g} by {:g} m".format(*world.bounds[2:])

    def listed(counts: Counter[str]) -> str:
        return ", ".join(name if count == 1 else f"{count} {name}" for name, count in counts.items()) or "nothing"

    return "; ".join(f"{name} with {listed(held[space])}" for space, name in spaces.items())
