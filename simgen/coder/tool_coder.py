"""A conversation with tools, which shrinks to fit the model's context and sheds pictures that the model refuses.

The coder that is a language model with tools, and that does without them if the model cannot call any.
"""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from weakref import WeakKeyDictionary

from simgen.coder.config import CoderConfig
from simgen.coder.feedback import feedback
from simgen.coder.model_coder import ModelCoder
from simgen.coder.protocol import Coder, CodingTask
from simgen.coder.request import SceneRequest
from simgen.coder.tools.context import ProgramRun, ToolContext, ToolResult
from simgen.coder.tools.toolbox import available_tools, run_tool
from simgen.core.errors import BudgetError, ContextError, ModelError, NoPicturesError, NoToolsError
from simgen.generation.builder import Recipe
from simgen.generation.family import Family
from simgen.llm.budget import BudgetTracker
from simgen.llm.client import ModelClient, load_prompt
from simgen.llm.messages import Message, Reply, ToolCall, ToolSpec
from simgen.llm.parsing import extract_program, strip_reasoning
from simgen.skills.library import SkillLibrary
from simgen.world.origin import ProgramOrigin

_SHORTENED = 300
_UNSEEN = "You cannot be shown pictures. Use inspect_objects."
_log = logging.getLogger(__name__)


class Conversation:
    """The `opening` holds the whole task, so the conversation can start again from it."""

    def __init__(self, client: ModelClient, opening: Sequence[Message], sample: int) -> None:
        self._client, self._opening, self._messages = client, list(opening), list(opening)
        self._sample, self._is_blind = sample, False
        self._restarts: set[str] = set()

    def add(self, message: Message) -> None:
        self._messages.append(message)

    def carry_on(self, message: Message, opening: Sequence[Message]) -> None:
        """Start the next round, whose task would on its own have this `opening`."""
        self._opening = list(opening)
        self.add(message)

    def key(self, *words: str) -> list[object]:
        """For the cache, to keep something that happened at this point."""
        return ["conversation", self._client.name, self._sample, [each.text for each in self._messages], *words]

    def ask(self, tools: Sequence[ToolSpec], program: str) -> Reply:
        """The next reply. The latest `program` is kept whatever else is trimmed."""
        while True:
            try:
                reply = self._send(tools)
            except ContextError:
                if (shorter := self._shortened()) == self._messages:
                    # To start again twice from one program would only lead the same way.
                    if program in self._restarts or len(self._messages) <= len(self._opening):
                        raise
                    self._restarts.add(program)
                    shorter = self._restarted(program)
                _log.info("Trimming the conversation with %s to fit its context.", self._client.name)
                self._messages = shorter
            else:
                self.add(reply.message)
                return reply

    def _send(self, tools: Sequence[ToolSpec]) -> Reply:
        """Servers word a refusal of pictures in many ways, so the test is whether the call succeeds without them."""
        cache, key = self._client.tracker.cache, self.key("blind")
        has_pictures = any(message.role == "tool" and message.pictures for message in self._messages)
        if not self._is_blind and not (has_pictures and cache.find(key)):
            try:
                return self._client.ask(self._messages, tools=tools, sample=self._sample)
            except ModelError as error:
                if not (has_pictures and (type(error) is ModelError or isinstance(error, NoPicturesError))):
                    raise
                _log.info("Going on without pictures. %s", error)
        self._is_blind = True
        self._messages = [
            replace(message, text=_UNSEEN, pictures=()) if message.role == "tool" and message.pictures else message
            for message in self._messages
        ]
        others = [tool for tool in tools if tool.name != "look"]
        reply = self._client.ask(self._messages, tools=others, sample=self._sample)
        if has_pictures:
            cache.store(key, True)
        return reply

    def _shortened(self) -> list[Message]:
        """With only the start of each result that the model has already answered."""
        last = max((index for index, each in enumerate(self._messages) if each.role == "assistant"), default=0)
        return [*(_short(each) for each in self._messages[:last]), *self._messages[last:]]

    def _restarted(self, program: str) -> list[Message]:
        """The opening, with a note of how far the work has got."""
        *before, task = self._opening
        note = "\n\nYour earlier turns no longer fit. Keep to short look-ups."
        if program and not any(program in message.text for message in self._opening):
            note += f" Your latest program was:\n```python\n{program}```"
        return [*before, replace(task, text=task.text + note)]


def _short(message: Message) -> Message:
    if message.role != "tool":
        return message
    text = message.text if len(message.text) <= _SHORTENED else f"{message.text[: _SHORTENED - 6]} (cut)"
    return replace(message, text=text, pictures=())


MAX_TOOL_STEPS = 12
"""The most replies in one round."""

_CALLS_PER_STEP = 8
_FINISH = "Call write_pack, or reply with the whole program in a ```python block."
_AGAIN = f"You may use the tools first, for {MAX_TOOL_STEPS} more turns."

_verdicts: WeakKeyDictionary[BudgetTracker, dict[str, bool]] = WeakKeyDictionary()
"""For each job, whether its models call tools, as far as its requests have found."""


class ToolCoder(Coder):
    """A model with tools. `plain` states its expectations, opens the conversation, and takes over if need be.

    `equip` gives a family its skills, as the loop will. `called_tools` is whether the model has really called one.
    """

    def __init__(
        self,
        client: ModelClient,
        plain: ModelCoder,
        scene_request: SceneRequest,
        config: CoderConfig,
        equip: Callable[[Family], Family],
    ) -> None:
        self.called_tools = False
        self._client, self._plain, self._insists = client, plain, config.tools is True
        self._verdicts = _verdicts.setdefault(client.tracker.job, {})
        self._bench = ToolContext(
            lambda program, _: plain.recipe(equip(plain.family(program)), 0),
            client.name,
            None if config.skills is None else SkillLibrary(config.skills),
            config.learn,
            config.tool_checks,
            progress=lambda *_: client.tracker.require_time(),
        )
        self._base = (
            scene_request.base.origin.program
            if scene_request.base and isinstance(scene_request.base.origin, ProgramOrigin)
            else ""
        )
        self._has_tools: bool | None = None
        self._talk: Conversation | None = None
        self._written: str | None = None
        self._taught: set[str] = set()

    def start_round(self, task: CodingTask) -> CodingTask:
        return self._plain.start_round(task)

    def recipe(self, family: Family, seed: int) -> Recipe:
        return self._plain.recipe(family, seed)

    def relax(self, family: Family) -> Family | None:
        return self._plain.relax(family)

    def write(self, task: CodingTask) -> Family:
        if self._has_tools is None:
            self._has_tools = self._insists or self._is_worth_offering(task)
        if self._has_tools:
            try:
                family = self._plain.family(self._round(task))
                self._written = family.program
                return family
            except (NoToolsError, ContextError) as error:
                if self._insists:
                    raise type(error)(f"{error} Leave out --tools to let it go without them.") from None
                self._go_without(f"{error}")
        return self._plain.write(task)

    def _is_worth_offering(self, task: CodingTask) -> bool:
        """What other requests have found by now depends on timing, so a replay must be told what it was."""
        key = ["tools", self._client.name, task.sample, [each.text for each in self._plain.messages(task)]]
        return self._client.tracker.cache.remember(key, lambda: self._verdicts.get(self._client.name, True))

    def _go_without(self, reason: str, whole_job: bool = True) -> None:
        _log.info("Going on without tools. %s", reason)
        self._has_tools = False
        if whole_job:
            self._verdicts.setdefault(self._client.name, False)

    def _round(self, task: CodingTask) -> str:
        bench, talk = self._bench, self._conversation(task)
        bench.seed, bench.submitted = task.seed, None
        earlier = bench.runs[-1] if bench.runs else None
        last: ProgramRun | None = None
        for step in range(1, MAX_TOOL_STEPS + 1):
            try:
                reply = talk.ask([tool.spec(external=False) for tool in available_tools(bench).values()], bench.program)
            except (BudgetError, ContextError):
                # What has been paid for is kept. An earlier run than the last may have been a mere experiment.
                if last is not None and (last.has_valid_world or not bench.checks):
                    return last.program
                raise
            self._answer(reply, talk, is_nearly_over=step == MAX_TOOL_STEPS - 1)
            last = bench.runs[-1] if bench.runs and bench.runs[-1] is not earlier else None
            if bench.submitted is not None:
                return bench.submitted.program
            if not self.called_tools:
                return self._plain_answer(reply)
            if not reply.calls:
                if program := _final_program(reply, "" if last is None else last.program, is_edit=bool(self._base)):
                    return program
                cut = f"Your reply was cut short. {reply.cut_reason} " if reply.truncated else ""
                talk.add(Message("user", f"{cut}That holds no whole program. Use run_program. {_FINISH}"))
        if last is not None:
            return last.program
        return self._plain.program_in(reply) if reply.truncated else ""

    def _conversation(self, task: CodingTask) -> Conversation:
        """The one that led to the latest attempt, with its findings. For any other task, a new one."""
        opening, latest = self._plain.messages(task), task.attempts[-1] if task.attempts else None
        opening[0] = replace(opening[0], text=f"{opening[0].text}\n\n{load_prompt('tools', steps=str(MAX_TOOL_STEPS))}")
        if self._talk is None or latest is None or latest.family.program != self._written or not self.called_tools:
            self._talk, self._taught = Conversation(self._client, opening, task.draw), set()
            self._bench.program = self._base if task.best is None else task.best.family.program
        else:
            hints = [lesson.advice for lesson in task.hints if lesson.name not in self._taught]
            self._talk.carry_on(Message("user", "\n\n".join([*hints, feedback(latest), _AGAIN])), opening)
            self._bench.program = latest.family.program or self._bench.program
        self._taught |= {lesson.name for lesson in task.hints}
        return self._talk

    def _answer(self, reply: Reply, talk: Conversation, is_nearly_over: bool) -> None:
        """Every call gets a result, since providers refuse a conversation in which one has none."""
        for number, call in enumerate(reply.calls, 1):
            self.called_tools = self._verdicts[self._client.name] = True
            if self._bench.submitted is not None:
                result = ToolResult("Not done: the work is already submitted.", failed=True)
            elif number > _CALLS_PER_STEP:
                result = ToolResult(f"Not done: make at most {_CALLS_PER_STEP} calls in a turn.", failed=True)
            else:
                result = self._use(call, talk)
            text = "Error: " * result.failed + result.text
            if is_nearly_over and number == len(reply.calls) and self._bench.submitted is None:
                text += f"\nThe next turn is your last. {_FINISH}"
            talk.add(Message("tool", text, result.pictures, (call,)))

    def _use(self, call: ToolCall, talk: Conversation) -> ToolResult:
        """The library changes as it learns, so a replay gets what it said then, and leaves it alone."""
        if call.name not in ("search_skills", "save_skill") or not self._bench.learn:
            return run_tool(self._bench, call.name, call.arguments)
        key = talk.key(call.name, call.arguments)
        text, _, failed = self._client.tracker.cache.remember(
            key, lambda: astuple(run_tool(self._bench, call.name, call.arguments))
        )
        return ToolResult(text, failed=failed)

    def _plain_answer(self, reply: Reply) -> str:
        """A model that calls nothing has answered as it would without tools.

        An empty or cut reply proves little.
        """
        if not self._insists and not self._verdicts.get(self._client.name):
            is_whole = bool(strip_reasoning(reply.text).strip()) and not reply.truncated
            self._go_without(f"{self._client.name} called none.", whole_job=is_whole)
        return self._plain.program_in(reply)


def _final_program(reply: Reply, last_run: str, is_edit: bool) -> str:
    """The program in a closing reply. One that only talks of the last run, or quotes a part of it, means that run."""
    program = extract_program(reply.text)
    if "```" not in strip_reasoning(reply.text) or "```" in program or (reply.truncated and last_run):
        return last_run
    # An editor is asked for a few lines, so its answer is no mere snippet for being short.
    is_new = (is_edit or re.search(r"\b(ground|room)\(", program)) and program.strip() not in last_run
    return program if is_new or 2 * len(program) >= len(last_run) else last_run
