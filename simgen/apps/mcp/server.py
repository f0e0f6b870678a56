"""Tool calls that may take long. They run in threads, and go on when the client has been told to ask again.

The MCP server, on standard input and output.
"""

import base64
import contextlib
import json
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from simgen.coder.tools.context import Tool, ToolContext, ToolResult
from simgen.coder.tools.toolbox import available_tools, run_tool
from simgen.llm.client import load_prompt
from simgen.version import __version__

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


_HEARTBEAT = 5.0
# Many clients give up on a call after 60 s, whatever progress it reports.
_LONGEST_WAIT = 45.0
_POLL_SECONDS = 0.02


def serve(bench: ToolContext) -> None:
    """Answer one client, until it closes the input or the process is told to stop."""
    anyio.run(_serve, bench)


async def _serve(bench: ToolContext) -> None:
    server, stopped_by = make_server(bench), list[int]()

    async def stop_on_signal(scope: anyio.CancelScope) -> None:
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            stopped_by.append(await anext(signals))
            scope.cancel()

    # The transport turns descriptor 1 to standard error, for MuJoCo and for workers. Python's own buffer would be
    # flushed after that has ended.
    async with stdio_server() as (incoming, outgoing):
        with contextlib.redirect_stdout(sys.stderr):
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(stop_on_signal, tasks.cancel_scope)
                await server.run(incoming, outgoing, server.create_initialization_options())
                tasks.cancel_scope.cancel()
        if stopped_by:
            # Any call has cleared its work away by now, but the transport would wait for one more line of input.
            os._exit(128 + stopped_by[0])


def make_server(bench: ToolContext) -> Server[Any]:
    tools = available_tools(bench)

    @contextlib.asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[CallQueue]:
        with contextlib.closing(CallQueue(bench)) as calls:
            yield calls

    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in tools.values()])

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name in tools and tools[call.name].lookup:
            return _answer(await anyio.to_thread.run_sync(run_tool, bench, call.name, call.arguments or {}))
        calls: CallQueue = context.lifespan_context
        started = calls.start(call.name, call.arguments or {})
        try:
            await _follow(started, context)
        except anyio.get_cancelled_exc_class():
            calls.end(started)
            raise
        if not started.result.done():
            return _answer(started.unfinished())
        calls.end(started)
        return _answer(started.result.result())

    server: Server[Any] = Server(
        "simgen",
        version=__version__,
        instructions=load_prompt("mcp", workspace=str(bench.workspace)),
        lifespan=lifespan,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    # The only one there by default is for telemetry.
    server.middleware.clear()
    return server


async def _follow(call: PendingCall, context: ServerRequestContext[Any]) -> None:
    """Report a call's progress until it ends, or the client has waited long enough."""
    start = reported_at = anyio.current_time()
    done, beats = 0, 0
    total: int | None = None
    note = "Working"
    while True:
        has_ended = call.result.done()
        while call.reports:
            now_done, total, note = call.reports.popleft()
            if now_done > done:
                done, beats, reported_at = now_done, 0, anyio.current_time()
                await context.session.report_progress(done, total, note)
        if has_ended or anyio.current_time() - start >= _LONGEST_WAIT:
            return
        if anyio.current_time() - reported_at >= _HEARTBEAT:
            # Clients give up on a silent call, and the protocol wants each report to be higher than the last.
            beats, reported_at = beats + 1, anyio.current_time()
            await context.session.report_progress(done + beats / (beats + 100), total, note)
        await anyio.sleep(_POLL_SECONDS)


def _listed(tool: Tool) -> types.Tool:
    spec = tool.spec(external=True)
    hints = types.ToolAnnotations(read_only_hint=not tool.writes, open_world_hint=False)
    return types.Tool(name=spec.name, description=spec.description, input_schema=spec.schema, annotations=hints)


def _answer(result: ToolResult) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=result.text)]
    for picture in result.pictures:
        content.append(types.ImageContent(type="image", data=base64.b64encode(picture).decode(), mime_type="image/png"))
    return types.CallToolResult(content=content, is_error=result.failed)
