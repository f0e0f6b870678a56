"""Running untrusted scene code in pydantic-monty, under limits."""

import datetime
import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import pydantic_monty as monty

from simgen.core.errors import InputError, SimgenError, nearest, printable
from simgen.core.seeds import derive_seed
from simgen.scene.assets.catalogue import normalize_name
from simgen.scene.calls.changes import DeclaredAll
from simgen.scene.calls.settings import SettingError
from simgen.scene.incremental.keep import Solving
from simgen.scene.language import CALLS, Language
from simgen.scene.skill_index import SkillIndex
from simgen.scene.spec import SceneError, SceneSpec
from simgen.scene.tracing import LineTracer, with_line_marks
from simgen.world.navigation import DEFAULT_BODY, Body
from simgen.world.origin import SkillCode

MAX_SECONDS = 3.0
"""For the program's own work. Its calls to the language take longer, and have `MAX_TOTAL_SECONDS`."""
MAX_TOTAL_SECONDS = 20.0
MAX_MEMORY = 128 << 20
MAX_OUTPUT = 64 << 10
MAX_SOURCE = 1 << 20
MAX_CALLS = 20_000
MAX_SKILLS = 8

_TOO_MANY_CALLS = f"The program made over {MAX_CALLS:,} scene calls. Look for a loop that does not end."
_SCENE_FILE = "<python-input-1>"
_log = logging.getLogger(__name__)


def run_program(
    program: str,
    seed: int,
    settings: Mapping[str, object],
    skills: Sequence[SkillCode] = (),
    body: Body | None = DEFAULT_BODY,
    found: Sequence[float] | None = None,
) -> SceneSpec:
    """What a program orders for one seed, with `skills` to call. Raises `SceneError` for whatever it does wrong.

    keep() solves for the `body`. With none, the run ends there. On a base, `found` are the areas of its rooms.
    """

    def rerun(text: str, solving: Solving) -> SceneSpec:
        return _run(text, seed, settings, skills, solving)

    return _run(program, seed, settings, skills, None if body is None else Solving(body, rerun), found)


def _run(
    program: str,
    seed: int,
    settings: Mapping[str, object],
    skills: Sequence[SkillCode],
    solving: Solving | None,
    found: Sequence[float] | None = None,
) -> SceneSpec:
    if len(program) > MAX_SOURCE:
        raise SceneError(f"The program is over {MAX_SOURCE >> 20} MB long. Use loops.")
    output = monty.CollectString(MAX_OUTPUT)
    try:
        draft = _Run(seed, settings, skills, output, solving, found).finish(program, MAX_SECONDS)
    except monty.MontyError as error:
        message, line = _explain(error)
        if line is None and isinstance(error.exception(), TimeoutError | MemoryError):
            line = _line_at_limit(program, seed, settings, skills, found)
        raise SceneError(message, line) from None
    if output.output:
        _log.debug("Scene code printed %r", output.output)
    return draft


@contextmanager
def _session(seed: int, seconds: float) -> Iterator[monty.MontySession]:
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


class _Run:
    """One run of a program.

    Each skill that it uses has a sandbox of its own, so neither sees the other's names or draws from its `random`.
    They share the deadline, the output and the count of calls.
    """

    def __init__(
        self,
        seed: int,
        settings: Mapping[str, object],
        skills: Sequence[SkillCode],
        output: monty.PrintCallback,
        solving: Solving | None = None,
        found: Sequence[float] | None = None,
    ) -> None:
        self._seed, self._output = seed, output
        self._language, self._index = Language(seed, settings, solving, found), SkillIndex(skills)
        self._deadline, self._calls = time.monotonic() + MAX_TOTAL_SECONDS, 0
        self._open = ExitStack()
        self._sessions: dict[str, monty.MontySession] = {}
        self._running: list[str] = []
        self._loading = False

    def finish(self, program: str, seconds: float) -> SceneSpec:
        with self._open, suppress(DeclaredAll):
            self._drive(self._open.enter_context(_session(self._seed, seconds)), program)
        return self._language.draft

    def _drive(
        self, session: monty.MontySession, code: str, inputs: dict[str, Any] | None = None, line: int | None = None
    ) -> object:
        """Answer each call that the code makes, until it ends. Inside a skill, `line` stays that of the program."""
        source = code.encode(errors="replace")
        state = session.feed_start(source.decode(), inputs=inputs, print_callback=self._output)
        while not isinstance(state, monty.MontyComplete):
            if not self._running:
                known = state.position.filename == _SCENE_FILE
                line = source.count(b"\n", 0, state.position.start) + 1 if known else None
            self._calls += 1
            if self._calls > MAX_CALLS:
                raise SceneError(_TOO_MANY_CALLS, line)
            if time.monotonic() > self._deadline + self._language.changes.seconds:
                raise SceneError(
                    f"The program ran for over {MAX_TOTAL_SECONDS:g} s. Look for a loop that does not end.", line
                )
            if isinstance(state, monty.FunctionSnapshot):
                state = state.resume({"return_value": self._answer(state, line)})
            elif not isinstance(state, monty.NameLookupSnapshot):
                raise SceneError("Scene code cannot await anything.", line)
            elif (name := state.variable_name) in CALLS:
                raise SceneError(
                    f"{name} is a call of the language, not a value. Call it, and keep what it returns.", line
                )
            else:
                raise SceneError(f"The name {name[:60]!r} is not defined. Assign it first, or put it in quotes.", line)
        return state.output if inputs else None

    def _answer(self, call: monty.FunctionSnapshot, line: int | None) -> object:
        name, index, draft = str(call.function_name)[:60], self._index, self._language.draft
        if name == "import":
            raise SceneError(
                "That module is not in the sandbox. The scene calls, math and random need no import.", line
            )
        if call.is_os_function:
            raise SceneError(f"Scene code cannot use files or the system ({name}). Put the data in the program.", line)
        if name in index.functions:
            draft.used_exports.add(name)
            inputs = {"_args": call.args, "_kwargs": call.kwargs}
            session = self._loaded(index.functions[name], line)
            with self._inside(index.functions[name], line):
                return self._drive(session, f"{name}(*_args, **_kwargs)", inputs, line)
        if name not in CALLS:
            close = nearest(name, CALLS, 1, cutoff=0.6) or nearest(name, index.functions, 1, cutoff=0.8)
            hint = f" Did you mean {close[0]}()?" if close else ""
            raise SceneError(f"There is no call {name}().{hint} The calls are: {', '.join(CALLS)}.", line)
        if self._loading and name not in ("part", "asset"):
            raise SceneError(f"Outside its functions a skill may call only part() and asset(), not {name}().", line)
        if name == "place":
            for asset, skill in index.assets_in(call.args, call.kwargs).items():
                draft.used_exports.add(asset)
                self._loaded(skill, line)
        return self._call_language(name, call, line)

    def _call_language(self, name: str, call: monty.FunctionSnapshot, line: int | None) -> object:
        try:
            result = self._language.call(name, call.args, call.kwargs, line)
        except SettingError:
            raise
        except InputError as error:
            raise SceneError(f"{name}(): {error}", line) from None
        if name in ("asset", "group") and not self._loading:
            self._index.own.add(normalize_name(str(result)))
        return result

    def _loaded(self, skill: SkillCode, line: int | None) -> monty.MontySession:
        """The skill's sandbox. Its code runs when the program first uses it."""
        if skill.name not in self._sessions:
            if len(self._sessions) == MAX_SKILLS:
                raise SceneError(f"A program may use {MAX_SKILLS} skills, and {skill.name} is one too many.", line)
            session = self._open.enter_context(_session(derive_seed(self._seed, "skill", skill.name), MAX_SECONDS))
            self._sessions[skill.name] = session
            self._language.draft.skills.append(skill)
            before, self._loading = self._loading, True
            with self._inside(skill, line):
                self._drive(session, skill.code, line=line)
            self._loading = before
        return self._sessions[skill.name]

    @contextmanager
    def _inside(self, skill: SkillCode, line: int | None) -> Iterator[None]:
        """Whatever goes wrong in here is laid at the program's line."""
        if skill.name in self._running:
            raise SceneError(f"Skills cannot call each other in a circle, and {skill.name} is already running.", line)
        self._running.append(skill.name)
        try:
            yield
        except (monty.MontyError, SceneError) as error:
            message = str(error) if isinstance(error, SceneError) else _explain(error)[0]
            raise SceneError(f"In the skill {skill.name}: {message}", line) from None
        finally:
            self._running.pop()


def _explain(error: monty.MontyError) -> tuple[str, int | None]:
    frames = error.traceback() if isinstance(error, monty.MontyRuntimeError | monty.MontySyntaxError) else []
    line = next((frame.line for frame in reversed(frames) if frame.filename == _SCENE_FILE), None)
    cause, text = error.exception(), printable(str(error)[:300])
    if isinstance(cause, TimeoutError) or (isinstance(error, monty.MontyCrashedError) and error.timed_out):
        return (
            f"The program ran past its time limit of {MAX_SECONDS:g} s. Look for a loop that does not end.",
            line,
        )
    if isinstance(cause, MemoryError) and text.endswith(f"> {MAX_OUTPUT} bytes"):
        return (
            f"The program printed more than its output limit of {MAX_OUTPUT >> 10} kB. Remove the print().",
            line,
        )
    if isinstance(cause, MemoryError):
        return f"The program used more than its memory limit of {MAX_MEMORY >> 20} MB. Keep less data.", line
    if isinstance(error, monty.MontySyntaxError):
        return f"The program is not valid Python: {text}.", line
    if "suspension limit" in text:
        return _TOO_MANY_CALLS, line
    if "cannot suspend" in text:
        return "Scene calls cannot be made inside map() or a sort key. Use a for loop.", line
    return f"The program stopped with {text}", line


def _line_at_limit(
    program: str, seed: int, settings: Mapping[str, object], skills: Sequence[SkillCode], found: Sequence[float] | None
) -> int | None:
    """Where a program is stuck. Monty gives no traceback at a limit, so run it again and follow its lines."""
    tracer = LineTracer()
    with suppress(SceneError, SyntaxError, ValueError, RecursionError, MemoryError):
        try:
            _Run(seed, settings, skills, tracer, found=found).finish(with_line_marks(program), MAX_SECONDS / 3)
        except monty.MontyError:
            return tracer.line
    return None
