"""Running untrusted scene code in pydantic-monty, under limits."""

import datetime
import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import pydantic_monty as monty

from simgen.errors import InputError, nearest, printable
from simgen.scene.calls.settings import SettingError
from simgen.scene.draft import Draft, SceneError
from simgen.scene.language import CALLS, Language
from simgen.scene.tracing import LineTracer, with_line_marks

MAX_SECONDS = 3.0
"""For the program's own work. Its calls to the language take longer, and have `MAX_TOTAL_SECONDS`."""
MAX_TOTAL_SECONDS = 20.0
MAX_MEMORY = 128 << 20
MAX_OUTPUT = 64 << 10
MAX_SOURCE = 1 << 20
MAX_CALLS = 20_000

_SCENE_FILE = "<python-input-1>"
_log = logging.getLogger(__name__)


def run_program(program: str, seed: int, settings: Mapping[str, object]) -> Draft:
    """What a program orders for one seed. Raises `SceneError` for whatever it does wrong."""
    if len(program) > MAX_SOURCE:
        raise SceneError(f"The program is over {MAX_SOURCE >> 20} MB long. Use loops.")
    language, output = Language(seed, settings), monty.CollectString(MAX_OUTPUT)
    try:
        with _session(seed, MAX_SECONDS) as session:
            _drive(session, program, language, output)
    except monty.MontyError as error:
        message, line = _explain(error)
        if line is None and isinstance(error.exception(), TimeoutError | MemoryError):
            line = _line_at_limit(program, seed, settings)
        raise SceneError(message, line) from None
    if output.output:
        _log.debug("Scene code printed %r", output.output)
    return language.draft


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
    with (
        monty.Monty(max_processes=1, request_timeout=seconds + 2) as pool,
        pool.checkout(script_name="scene.py", limits=limits, os_policy=policy) as session,
    ):
        session.feed_run("import math, random")
        yield session


def _drive(session: monty.MontySession, program: str, language: Language, output: monty.PrintCallback) -> None:
    """Answer each call that the program makes, until it ends."""
    source = program.encode(errors="replace")
    deadline = time.monotonic() + MAX_TOTAL_SECONDS
    state = session.feed_start(source.decode(), print_callback=output)
    while not isinstance(state, monty.MontyComplete):
        line = source.count(b"\n", 0, state.position.start) + 1 if state.position.filename == _SCENE_FILE else None
        if time.monotonic() > deadline:
            raise SceneError(
                f"The program ran for over {MAX_TOTAL_SECONDS:g} s. Look for a loop that does not end.", line
            )
        if isinstance(state, monty.FunctionSnapshot):
            state = state.resume({"return_value": _answer(state, language, line)})
        elif isinstance(state, monty.NameLookupSnapshot) and state.variable_name in CALLS:
            raise SceneError(
                f"{state.variable_name} is a call of the language, not a value. Call it, and keep what it returns.",
                line,
            )
        elif isinstance(state, monty.NameLookupSnapshot):
            raise SceneError(f"The name {state.variable_name[:60]!r} is not defined. Assign it before this line.", line)
        else:
            raise SceneError("Scene code cannot await anything.", line)


def _answer(call: monty.FunctionSnapshot, language: Language, line: int | None) -> object:
    name = str(call.function_name)[:60]
    if name == "import":
        raise SceneError("That module is not in the sandbox. The scene calls, math and random need no import.", line)
    if call.is_os_function:
        raise SceneError(f"Scene code cannot use files or the system ({name}). Put the data in the program.", line)
    if name not in CALLS:
        close = nearest(name, CALLS, 1, cutoff=0.6)
        hint = f" Did you mean {close[0]}()?" if close else ""
        raise SceneError(f"There is no call {name}().{hint} The calls are: {', '.join(CALLS)}.", line)
    try:
        return language.call(name, call.args, call.kwargs, line)
    except SettingError:
        raise
    except InputError as error:
        raise SceneError(f"{name}(): {error}", line) from None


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
        return f"The program made over {MAX_CALLS:,} scene calls. Look for a loop that does not end.", line
    if "cannot suspend" in text:
        return "Scene calls cannot be made inside map() or a sort key. Use a for loop.", line
    return f"The program stopped with {text}", line


def _line_at_limit(program: str, seed: int, settings: Mapping[str, object]) -> int | None:
    """Where a program is stuck. Monty gives no traceback at a limit, so run it again and follow its lines."""
    tracer = LineTracer()
    with suppress(SceneError, SyntaxError, ValueError, RecursionError, MemoryError):
        try:
            with _session(seed, MAX_SECONDS / 3) as session:
                _drive(session, with_line_marks(program), Language(seed, settings), tracer)
        except monty.MontyError:
            return tracer.line
    return None
