"""The coder that is a language model with tools. It goes on without them if the model cannot call any.

One round of the repair loop is up to 12 replies of up to 8 calls each. The round's program is the run that is given to
`write_pack`, or else the one in the final reply, or else the last that was run. The loop checks it as usual, and
its findings continue the same conversation.

- If the server refuses tools, or the model calls none, the job goes on with the plain coder, unless `tools=True`.
- If the conversation overflows the context, old results are shortened, then it starts again from the latest program,
  and then the plain coder takes over.
- If the model refuses pictures, it goes on without `look`.
- If the budget runs out during a round, the round's last run is kept if it was valid.
"""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from weakref import WeakKeyDictionary

from simgen.coder.config import CoderConfig
from simgen.coder.feedback import feedback
from simgen.coder.model_coder import ModelCoder, program_in
from simgen.coder.protocol import CoderWrapper, CodingTask
from simgen.coder.request import SceneRequest
from simgen.coder.tools.context import ProgramRun, ToolContext, ToolResult
from simgen.coder.tools.toolbox import available_tools, run_tool
from simgen.core.errors import BudgetError, ContextError, ModelError, NoPicturesError, NoToolsError
from simgen.generation.family import Family
from simgen.llm.budget import BudgetTracker
from simgen.llm.client import ModelClient, load_prompt
from simgen.llm.messages import Message, Reply, ToolCall, ToolSpec
from simgen.llm.parsing import extract_program, strip_reasoning
from simgen.skills.library import SkillLibrary
from simgen.world.origin import ProgramOrigin

MAX_TOOL_STEPS = 12
"""The most replies in one round."""

_MAX_CALLS_PER_STEP = 8
_SHORTENED_RESULT = 300
_HOW_TO_FINISH = "Call write_pack, or reply with the whole program in a ```python block."
_MORE_TURNS = f"You may use the tools first, for {MAX_TOOL_STEPS} more turns."
_NO_PICTURES = "You cannot be shown pictures. Use inspect_objects."

_tool_support: WeakKeyDictionary[BudgetTracker, dict[str, bool]] = WeakKeyDictionary()
"""For each job, whether each model calls tools, according to the job's requests so far."""
_log = logging.getLogger(__name__)


class ToolCoder(CoderWrapper):
    """A model with tools. The `plain` coder states the expectations, gives the opening prompt, and is the fallback.

    `add_skills` gives a family its skills, as the loop will. `called_tools` is whether the model has called a tool.
    """

    def __init__(
        self,
        client: ModelClient,
        plain: ModelCoder,
        scene_request: SceneRequest,
        config: CoderConfig,
        add_skills: Callable[[Family], Family],
    ) -> None:
        super().__init__(plain)
        self.called_tools = False
        self._client = client
        self._plain = plain
        self._requires_tools = config.tools is True
        self._tool_support = _tool_support.setdefault(client.tracker.job, {})
        self._context = ToolContext(
            make_recipe=lambda program, _: plain.recipe(add_skills(plain.family(program)), 0),
            author=client.name,
            library=None if config.skills is None else SkillLibrary(config.skills),
            learn=config.learn,
            checks=config.tool_checks,
            progress=lambda *_: client.tracker.require_time(),
        )
        base = scene_request.edited_world
        self._base_program = base.origin.program if base and isinstance(base.origin, ProgramOrigin) else ""
        self._offers_tools: bool | None = None
        self._conversation: Conversation | None = None
        self._last_program: str | None = None
        self._hints_shown: set[str] = set()

    def write(self, task: CodingTask) -> Family:
        if self._offers_tools is None:
            self._offers_tools = self._requires_tools or self._may_support_tools(task)
        if self._offers_tools:
            try:
                family = self._plain.family(self._converse(task))
                self._last_program = family.program
                return family
            except (NoToolsError, ContextError) as error:
                if self._requires_tools:
                    raise type(error)(f"{error} Leave out `tools=True` to let it go without them.") from None
                self._stop_offering_tools(str(error), for_whole_job=True)
        return self._plain.write(task)

    def _may_support_tools(self, task: CodingTask) -> bool:
        """False if another request found that the model calls no tools. That depends on timing, so it is cached."""
        name = self._client.name
        key = ["tools", name, task.sample, [message.text for message in self._plain.messages(task)]]
        return self._client.tracker.cache.remember(key, lambda: self._tool_support.get(name, True))

    def _stop_offering_tools(self, reason: str, for_whole_job: bool) -> None:
        _log.info("Going on without tools. %s", reason)
        self._offers_tools = False
        if for_whole_job:
            self._tool_support.setdefault(self._client.name, False)

    def _converse(self, task: CodingTask) -> str:
        """Let the model call tools until it submits a program or its steps are over, and return the program."""
        context = self._context
        conversation = self._conversation_for(task)
        context.seed = task.seed
        context.submitted = None
        run_before_round = context.latest_run
        # Only the round's latest run is ever taken: an earlier one may have been an experiment.
        latest: ProgramRun | None = None
        for step in range(1, MAX_TOOL_STEPS + 1):
            tools = [tool.spec(external=False) for tool in available_tools(context).values()]
            try:
                reply = conversation.ask(tools, context.program)
            except (BudgetError, ContextError):
                # Keep a usable run, since it has been paid for.
                if latest is not None and (latest.has_valid_world or not context.checks):
                    return latest.program
                raise
            self._answer_calls(reply, conversation, is_next_to_last=step == MAX_TOOL_STEPS - 1)
            if context.latest_run is not run_before_round:
                latest = context.latest_run
            if context.submitted is not None:
                return context.submitted.program
            if not self.called_tools:
                return self._program_without_tools(reply)
            if not reply.calls:
                latest_program = "" if latest is None else latest.program
                if program := _final_program(reply, latest_program, is_edit=bool(self._base_program)):
                    return program
                cut = f"Your reply was cut short. {reply.cut_reason} " if reply.truncated else ""
                conversation.add(
                    Message("user", f"{cut}That holds no whole program. Use run_program. {_HOW_TO_FINISH}")
                )
        if latest is not None:
            return latest.program
        return program_in(reply) if reply.truncated else ""

    def _conversation_for(self, task: CodingTask) -> "Conversation":
        """The conversation that led to the latest attempt, with its feedback added. For any other task, a new one."""
        system, *rest = self._plain.messages(task)
        instructions = load_prompt("tools", steps=str(MAX_TOOL_STEPS))
        opening = [replace(system, text=f"{system.text}\n\n{instructions}"), *rest]
        is_own_attempt = bool(task.attempts) and task.attempts[-1].family.program == self._last_program
        if self._conversation is not None and is_own_attempt and self.called_tools:
            latest = task.attempts[-1]
            new_advice = [hint.advice for hint in task.hints if hint.name not in self._hints_shown]
            text = "\n\n".join([*new_advice, feedback(latest), _MORE_TURNS])
            self._conversation.start_next_round(Message("user", text), opening)
            self._context.program = latest.family.program or self._context.program
        else:
            self._conversation = Conversation(self._client, opening, task.sampling_seed)
            self._hints_shown = set()
            self._context.program = self._base_program if task.best is None else task.best.family.program
        self._hints_shown |= {hint.name for hint in task.hints}
        return self._conversation

    def _answer_calls(self, reply: Reply, conversation: "Conversation", is_next_to_last: bool) -> None:
        """Add a result for every call of the reply, since providers refuse a conversation in which one has none."""
        for number, call in enumerate(reply.calls, 1):
            self.called_tools = True
            self._tool_support[self._client.name] = True
            if self._context.submitted is not None:
                result = ToolResult("Not done: the work is already submitted.", failed=True)
            elif number > _MAX_CALLS_PER_STEP:
                result = ToolResult(f"Not done: make at most {_MAX_CALLS_PER_STEP} calls in a turn.", failed=True)
            else:
                result = self._run_call(call, conversation)
            text = f"Error: {result.text}" if result.failed else result.text
            if is_next_to_last and number == len(reply.calls) and self._context.submitted is None:
                text += f"\nThe next turn is your last. {_HOW_TO_FINISH}"
            conversation.add(Message("tool", text, result.pictures, (call,)))

    def _run_call(self, call: ToolCall, conversation: "Conversation") -> ToolResult:
        """The skill library changes as it learns, so the results of its tools are cached for a replay."""
        if call.name not in ("search_skills", "save_skill") or not self._context.learn:
            return run_tool(self._context, call.name, call.arguments)
        key = conversation.cache_key(call.name, call.arguments)
        text, _, failed = self._client.tracker.cache.remember(
            key, lambda: astuple(run_tool(self._context, call.name, call.arguments))
        )
        return ToolResult(text, failed=failed)

    def _program_without_tools(self, reply: Reply) -> str:
        """The program from a model that called no tool. Also stop offering tools, if they seem unsupported."""
        if not self._requires_tools and not self._tool_support.get(self._client.name):
            # An empty or cut reply says little about the model.
            is_whole = bool(strip_reasoning(reply.text).strip()) and not reply.truncated
            self._stop_offering_tools(f"{self._client.name} called none.", for_whole_job=is_whole)
        return program_in(reply)


def _final_program(reply: Reply, last_run: str, is_edit: bool) -> str:
    """The program in a final reply, or `last_run` if the reply only discusses that run or quotes a part of it."""
    program = extract_program(reply.text)
    if "```" not in strip_reasoning(reply.text) or "```" in program or (reply.truncated and last_run):
        return last_run
    # An editor is asked for only a few lines, so a short answer can be complete.
    is_complete = is_edit or re.search(r"\b(ground|room)\(", program) is not None
    is_new = is_complete and program.strip() not in last_run
    return program if is_new or 2 * len(program) >= len(last_run) else last_run


class Conversation:
    """A conversation with tools, which shrinks to fit the model's context and drops pictures that the model refuses.

    The `opening` messages hold the whole task, so the conversation can start again from them.
    """

    def __init__(self, client: ModelClient, opening: Sequence[Message], sample: int) -> None:
        self._client = client
        self._opening = list(opening)
        self._messages = list(opening)
        self._sample = sample
        self._refuses_pictures = False
        self._restarted_from: set[str] = set()

    def add(self, message: Message) -> None:
        self._messages.append(message)

    def start_next_round(self, message: Message, opening: Sequence[Message]) -> None:
        """Go on with `message`. `opening` is what a new conversation for this round would begin with."""
        self._opening = list(opening)
        self.add(message)

    def cache_key(self, *words: str) -> list[object]:
        """The key under which to cache something that happens at this point of the conversation."""
        return ["conversation", self._client.name, self._sample, [each.text for each in self._messages], *words]

    def ask(self, tools: Sequence[ToolSpec], program: str) -> Reply:
        """The next reply. The latest `program` is kept whatever else is trimmed."""
        while True:
            try:
                reply = self._send(tools)
            except ContextError:
                shorter = self._with_short_results()
                if shorter == self._messages:
                    # A second restart from the same program would overflow in the same way.
                    if program in self._restarted_from or len(self._messages) <= len(self._opening):
                        raise
                    self._restarted_from.add(program)
                    shorter = self._restart_messages(program)
                _log.info("Trimming the conversation with %s to fit its context.", self._client.name)
                self._messages = shorter
            else:
                self.add(reply.message)
                return reply

    def _send(self, tools: Sequence[ToolSpec]) -> Reply:
        """Servers word a refusal of pictures in many ways, so the test is whether the call succeeds without them."""
        cache = self._client.tracker.cache
        refusal_key = self.cache_key("blind")
        has_pictures = any(map(_is_picture_result, self._messages))
        if not self._refuses_pictures and not (has_pictures and cache.find(refusal_key)):
            try:
                return self._client.ask(self._messages, tools=tools, sample=self._sample)
            except ModelError as error:
                may_be_refusal = type(error) is ModelError or isinstance(error, NoPicturesError)
                if not (has_pictures and may_be_refusal):
                    raise
                _log.info("Going on without pictures. %s", error)
        self._refuses_pictures = True
        self._messages = [
            replace(message, text=_NO_PICTURES, pictures=()) if _is_picture_result(message) else message
            for message in self._messages
        ]
        text_tools = [tool for tool in tools if tool.name != "look"]
        reply = self._client.ask(self._messages, tools=text_tools, sample=self._sample)
        if has_pictures:
            cache.store(refusal_key, True)
        return reply

    def _with_short_results(self) -> list[Message]:
        """The messages with only the start of each tool result that the model has already answered."""
        last = max((index for index, each in enumerate(self._messages) if each.role == "assistant"), default=0)
        return [*map(_shorten_result, self._messages[:last]), *self._messages[last:]]

    def _restart_messages(self, program: str) -> list[Message]:
        """The opening, with a note of how far the work has got."""
        *before, last = self._opening
        note = "\n\nYour earlier turns no longer fit. Keep to short look-ups."
        if program and not any(program in message.text for message in self._opening):
            note += f" Your latest program was:\n```python\n{program}```"
        return [*before, replace(last, text=last.text + note)]


def _is_picture_result(message: Message) -> bool:
    return message.role == "tool" and bool(message.pictures)


def _shorten_result(message: Message) -> Message:
    if message.role != "tool":
        return message
    text = message.text
    if len(text) > _SHORTENED_RESULT:
        text = f"{text[: _SHORTENED_RESULT - 6]} (cut)"
    return replace(message, text=text, pictures=())
