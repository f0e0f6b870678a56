"""Tool calls that may take long. They run in threads, and go on when the client has been told to ask again."""

import json
import threading
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from simgen.coder.tools.tool import ToolResult
from simgen.coder.tools.toolbox import run_tool
from simgen.coder.tools.workbench import ToolContext

_PACKING = "write_pack"


class _Stopped(BaseException):
    """Ends a call at its next report of progress. Like Ctrl-C, it passes handlers, and finished worlds are kept."""


@dataclass
class PendingCall:
    """A call that has been started. `reports` are its steps that the client has yet to hear: done, total and a note."""

    name: str
    arguments: Mapping[str, object]
    result: Future[ToolResult] = field(default_factory=Future)
    reports: deque[tuple[int, int, str]] = field(default_factory=deque)
    status: str = "It has finished no world yet."
    stop: threading.Event = field(default_factory=threading.Event)

    def run(self, bench: ToolContext) -> None:
        bench.progress = self._progress
        try:
            self._require_going_on()
            self.result.set_result(run_tool(bench, self.name, self.arguments))
        except _Stopped:
            self.result.set_result(
                ToolResult(f"This {self.name} was cancelled, or a later one replaced it.", failed=True)
            )

    def unfinished(self) -> ToolResult:
        """What the client is told when the call outlasts its wait."""
        again = f"To wait for the result, call {self.name} again with the same arguments"
        arguments = f": {json.dumps(self.arguments)}" if self.name == _PACKING else "."
        return ToolResult(f"Not finished yet. {self.status} The work goes on. {again}{arguments}")

    def _progress(self, task: str, done: int, total: int, note: str) -> None:
        self._require_going_on()
        self.status = f"{task}: {done:,} of {total:,} so far."
        self.reports.append((done, total, f"{task} ({note})" if note else task))

    def _require_going_on(self) -> None:
        if self.stop.is_set():
            raise _Stopped


class CallQueue:
    """The calls of one client whose results it has yet to get.

    Calls that use the runs take turns. Packs are written in a thread of their own, so that other work can go on.
    """

    def __init__(self, bench: ToolContext) -> None:
        self._bench = bench
        self._turns = ThreadPoolExecutor(1)
        self._packing = ThreadPoolExecutor(1)
        self._open: list[PendingCall] = []

    def start(self, name: str, arguments: Mapping[str, object]) -> PendingCall:
        """The open call with these arguments, or else a new one."""
        is_idle = all(call.result.done() or call.name == _PACKING for call in self._open)
        if name == _PACKING and arguments.get("run") is None and self._bench.runs and is_idle:
            # Another run may be the latest by the time the client asks again.
            arguments = {**arguments, "run": self._bench.runs[-1].number}
        for call in self._open:
            if call.name == name and call.arguments == arguments:
                return call
        for call in list(self._open):
            if name == _PACKING == call.name and call.arguments.get("out") == arguments.get("out"):
                self.end(call)
            elif call.name != _PACKING and call.result.done():
                # The client has moved on, and the same arguments may now mean another run.
                self.end(call)
        call = PendingCall(name, arguments)
        self._open.append(call)
        if name == _PACKING:
            copy = self._turns.submit(replace, self._bench)
            self._packing.submit(lambda: call.run(copy.result()))
        else:
            self._turns.submit(call.run, self._bench)
        return call

    def end(self, call: PendingCall) -> None:
        """Forget a call, and stop it if it is still at work."""
        call.stop.set()
        self._open = [other for other in self._open if other is not call]

    def close(self) -> None:
        """Stop every call, and wait until each has put its work away."""
        for call in self._open:
            self.end(call)
        self._packing.shutdown()
        self._turns.shutdown()
