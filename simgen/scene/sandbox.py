"""The sandbox, which runs untrusted scene code in pydantic-monty under limits on time, memory and output.

Monty suspends the program at each call to a name that it does not define. The host then runs that scene call or
skill function, and resumes the program with the result.
"""

import ast
import datetime
import logging
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import pydantic_monty as monty

from simgen.core.errors import InputError, SimgenError, nearest, printable
from simgen.core.seeds import derive_seed
from simgen.scene.assets.catalogue import normalize_name
from simgen.scene.calls.changes import StopBeforeSolving
from simgen.scene.calls.settings import SettingError
from simgen.scene.incremental.keep import SolverSettings
from simgen.scene.language import CALLS, SceneLanguage
from simgen.scene.skill_index import SkillIndex
from simgen.scene.spec import SceneError, SceneSpec
from simgen.scene.syntax import parse_code
from simgen.world.navigation import DEFAULT_BODY, Body
from simgen.world.origin import SkillCode

MAX_SECONDS = 3.0
"""The time limit for the program's own code. With its scene calls, the limit is `MAX_TOTAL_SECONDS`."""
MAX_TOTAL_SECONDS = 20.0
MAX_MEMORY = 128 << 20
MAX_OUTPUT = 64 << 10
MAX_SOURCE = 1 << 20
MAX_CALLS = 20_000
MAX_SKILLS = 8

_ENDLESS_LOOP = "Look for a loop that does not end."
_TOO_MANY_CALLS = f"The program made over {MAX_CALLS:,} scene calls. {_ENDLESS_LOOP}"
# Monty's name for the second piece of code in a session. The first is the imports.
_SCENE_FILE = "<python-input-1>"
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Inputs:
    """The inputs of a run, other than the program's text."""

    seed: int
    settings: Mapping[str, object]
    skills: Sequence[SkillCode]
    base_room_areas: Sequence[float] | None = None


def run_program(
    program: str,
    seed: int,
    settings: Mapping[str, object],
    skills: Sequence[SkillCode] = (),
    body: Body | None = DEFAULT_BODY,
    base_room_areas: Sequence[float] | None = None,
) -> SceneSpec:
    """Run a scene program, and return what it asked for.

    Args:
        program: Its source.
        seed: The seed of its `random`, and of all sampling in the scene calls.
        settings: Values for its parameters.
        skills: The skills that it may use.
        body: The robot's body, for which `keep()` solves. With None, the run ends at the first `keep()`.
        base_room_areas: The areas in m² of the rooms of the imported map that it furnishes, if there is one.

    Raises:
        SceneError: For any fault of the program.
        SettingError: For a setting that the program does not allow.
    """

    def run_earlier(text: str, solver: SolverSettings) -> SceneSpec:
        return _run(text, _Inputs(seed, settings, skills), solver)

    solver = None if body is None else SolverSettings(body, run_earlier)
    return _run(program, _Inputs(seed, settings, skills, base_room_areas), solver)


def _run(program: str, inputs: _Inputs, solver: SolverSettings | None) -> SceneSpec:
    if len(program) > MAX_SOURCE:
        raise SceneError(f"The program is over {MAX_SOURCE >> 20} MB long. Use loops.")
    output = monty.CollectString(MAX_OUTPUT)
    try:
        scene = _Host(inputs, output, solver).run(program, MAX_SECONDS)
    except monty.MontyError as error:
        line = _error_line(error)
        if line is None and isinstance(error.exception(), TimeoutError | MemoryError):
            line = _line_at_limit(program, inputs)
        raise SceneError(_error_message(error), line) from None
    if output.output:
        _log.debug("Scene code printed %r", output.output)
    return scene


@contextmanager
def _open_session(seed: int, seconds: float) -> Iterator[monty.MontySession]:
    limits: monty.ResourceLimits = {
        "max_feed_duration_secs": seconds,
        "max_memory": MAX_MEMORY,
        "max_recursion_depth": 500,
        "max_suspensions": MAX_CALLS,
    }
    policy: monty.OSPolicy = {
        "sleep": "zero",
        "random_start": {"seed": seed},
        "datetime": datetime.datetime(2000, 1, 1),
    }
    # A worker starts in milliseconds, so each run has its own and none can affect the next.
    with ExitStack() as stack:
        try:
            pool = stack.enter_context(monty.Monty(max_processes=1, request_timeout=seconds + 2))
        except (RuntimeError, FileNotFoundError) as error:
            raise SimgenError(
                f"The sandbox cannot start: {str(error).partition(';')[0]}. "
                "Install pydantic-monty again, or set MONTY_BIN to its program, monty."
            ) from None
        session = stack.enter_context(pool.checkout(script_name="scene.py", limits=limits, os_policy=policy))
        session.feed_run("import math, random")
        yield session


class _Host:
    """The host side of one run of a program, which answers the calls that come out of the sandbox.

    Each skill that the program uses has a session of its own, so the program and its skills share no names and no
    `random` state. They share the deadline, the output and the count of calls.
    """

    def __init__(self, inputs: _Inputs, output: monty.PrintCallback, solver: SolverSettings | None = None) -> None:
        self._seed = inputs.seed
        self._output = output
        self._language = SceneLanguage(inputs.seed, inputs.settings, solver, inputs.base_room_areas)
        self._scene = self._language.scene
        self._skills = SkillIndex(inputs.skills)
        self._deadline = time.monotonic() + MAX_TOTAL_SECONDS
        self._call_count = 0
        self._open_sessions = ExitStack()
        self._skill_sessions: dict[str, monty.MontySession] = {}
        self._skill_stack: list[str] = []
        self._is_loading_skill = False

    def run(self, program: str, seconds: float) -> SceneSpec:
        with self._open_sessions, suppress(StopBeforeSolving):
            session = self._open_sessions.enter_context(_open_session(self._seed, seconds))
            self._execute(session, program)
        return self._scene

    def _execute(
        self, session: monty.MontySession, code: str, inputs: dict[str, Any] | None = None, line: int | None = None
    ) -> object:
        """Answer each call that some code makes, until it ends. Inside a skill, `line` stays that of the program."""
        source = code.encode(errors="replace")
        state = session.feed_start(source.decode(), inputs=inputs, print_callback=self._output)
        while not isinstance(state, monty.MontyComplete):
            if not self._skill_stack:
                is_in_program = state.position.filename == _SCENE_FILE
                line = source.count(b"\n", 0, state.position.start) + 1 if is_in_program else None
            self._count_call(line)
            if isinstance(state, monty.NameLookupSnapshot):
                raise SceneError(_undefined_name_message(state.variable_name), line)
            if not isinstance(state, monty.FunctionSnapshot):
                raise SceneError("Scene code cannot await anything.", line)
            state = state.resume({"return_value": self._answer(state, line)})
        return state.output if inputs else None

    def _count_call(self, line: int | None) -> None:
        self._call_count += 1
        if self._call_count > MAX_CALLS:
            raise SceneError(_TOO_MANY_CALLS, line)
        if time.monotonic() > self._deadline + self._language.solver_seconds:
            raise SceneError(f"The program ran for over {MAX_TOTAL_SECONDS:g} s. {_ENDLESS_LOOP}", line)

    def _answer(self, call: monty.FunctionSnapshot, line: int | None) -> object:
        name = str(call.function_name)[:60]
        if name == "import":
            message = "That module is not in the sandbox. The scene calls, math and random need no import."
            raise SceneError(message, line)
        if call.is_os_function:
            raise SceneError(f"Scene code cannot use files or the system ({name}). Put the data in the program.", line)
        if name in self._skills.functions:
            return self._call_skill(name, call, line)
        if name in CALLS:
            return self._call_language(name, call, line)
        close = nearest(name, CALLS, 1, cutoff=0.6) or nearest(name, self._skills.functions, 1, cutoff=0.8)
        hint = f" Did you mean {close[0]}()?" if close else ""
        raise SceneError(f"There is no call {name}().{hint} The calls are: {', '.join(CALLS)}.", line)

    def _call_skill(self, name: str, call: monty.FunctionSnapshot, line: int | None) -> object:
        self._scene.used_exports.add(name)
        skill = self._skills.functions[name]
        inputs = {"_args": call.args, "_kwargs": call.kwargs}
        session = self._load_skill(skill, line)
        with self._inside_skill(skill, line):
            return self._execute(session, f"{name}(*_args, **_kwargs)", inputs, line)

    def _call_language(self, name: str, call: monty.FunctionSnapshot, line: int | None) -> object:
        if self._is_loading_skill and name not in ("part", "asset"):
            raise SceneError(f"Outside its functions a skill may call only part() and asset(), not {name}().", line)
        if name == "place":
            for asset, skill in self._skills.assets_in(call.args, call.kwargs).items():
                self._scene.used_exports.add(asset)
                self._load_skill(skill, line)
        try:
            result = self._language.call(name, call.args, call.kwargs, line)
        except SettingError:
            raise
        except InputError as error:
            raise SceneError(f"{name}(): {error}", line) from None
        if name in ("asset", "group") and not self._is_loading_skill:
            self._skills.program_assets.add(normalize_name(str(result)))
        return result

    def _load_skill(self, skill: SkillCode, line: int | None) -> monty.MontySession:
        """A skill's session. Its top level runs when the program first uses it."""
        if skill.name in self._skill_sessions:
            return self._skill_sessions[skill.name]
        if len(self._skill_sessions) == MAX_SKILLS:
            raise SceneError(f"A program may use {MAX_SKILLS} skills, and {skill.name} is one too many.", line)
        seed = derive_seed(self._seed, "skill", skill.name)
        session = self._open_sessions.enter_context(_open_session(seed, MAX_SECONDS))
        self._skill_sessions[skill.name] = session
        self._scene.skills.append(skill)
        was_loading = self._is_loading_skill
        self._is_loading_skill = True
        with self._inside_skill(skill, line):
            self._execute(session, skill.code, line=line)
        self._is_loading_skill = was_loading
        return session

    @contextmanager
    def _inside_skill(self, skill: SkillCode, line: int | None) -> Iterator[None]:
        """Report any error in a skill's code at the line of the program that used it."""
        if skill.name in self._skill_stack:
            raise SceneError(f"Skills cannot call each other in a circle, and {skill.name} is already running.", line)
        self._skill_stack.append(skill.name)
        try:
            yield
        except (monty.MontyError, SceneError) as error:
            message = str(error) if isinstance(error, SceneError) else _error_message(error)
            raise SceneError(f"In the skill {skill.name}: {message}", line) from None
        finally:
            self._skill_stack.pop()


def _undefined_name_message(name: str) -> str:
    if name in CALLS:
        return f"{name} is a call of the language, not a value. Call it, and keep what it returns."
    return f"The name {name[:60]!r} is not defined. Assign it first, or put it in quotes."


def _error_message(error: monty.MontyError) -> str:
    cause = error.exception()
    text = printable(str(error)[:300])
    if isinstance(cause, TimeoutError) or (isinstance(error, monty.MontyCrashedError) and error.timed_out):
        return f"The program ran past its time limit of {MAX_SECONDS:g} s. {_ENDLESS_LOOP}"
    if isinstance(cause, MemoryError) and text.endswith(f"> {MAX_OUTPUT} bytes"):
        return f"The program printed more than its output limit of {MAX_OUTPUT >> 10} kB. Remove the print()."
    if isinstance(cause, MemoryError):
        return f"The program used more than its memory limit of {MAX_MEMORY >> 20} MB. Keep less data."
    if isinstance(error, monty.MontySyntaxError):
        return f"The program is not valid Python: {text}."
    if "suspension limit" in text:
        return _TOO_MANY_CALLS
    if "cannot suspend" in text:
        return "Scene calls cannot be made inside map() or a sort key. Use a for loop."
    return f"The program stopped with {text}"


def _error_line(error: monty.MontyError) -> int | None:
    """The innermost line of the program in an error's traceback."""
    if not isinstance(error, monty.MontyRuntimeError | monty.MontySyntaxError):
        return None
    return next((frame.line for frame in reversed(error.traceback()) if frame.filename == _SCENE_FILE), None)


def _line_at_limit(program: str, inputs: _Inputs) -> int | None:
    """The line at which a program runs out of time or memory.

    Monty gives no traceback at a limit, so the program is run again with a print before each statement.
    """
    tracker = _LineTracker()
    with suppress(SceneError, SyntaxError, ValueError, RecursionError, MemoryError):
        instrumented = ast.unparse(_LinePrinter().visit(parse_code(program)))
        try:
            _Host(inputs, tracker).run(instrumented, MAX_SECONDS / 3)
        except monty.MontyError:
            return tracker.line
    return None


class _LinePrinter(ast.NodeTransformer):
    """A transformer that prints each statement's line number before it. A `while` body reports the loop's line."""

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, ast.While):
            self.generic_visit(node)
        if not isinstance(node, ast.stmt):
            return node
        print_line = parse_code(f"print('<line {node.lineno}>')").body[0]
        if isinstance(node, ast.While):
            node.body.insert(0, print_line)
        return [print_line, node]


class _LineTracker:
    """A print callback that keeps the last line number that was printed."""

    def __init__(self) -> None:
        self.line: int | None = None

    def __call__(self, stream: str, text: str) -> None:
        if lines := re.findall(r"<line (\d{1,7})>", text):
            self.line = int(lines[-1])
