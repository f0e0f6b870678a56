"""The MCP server, which offers the coder's tools on standard input and output.

Calls that use the runs take turns in one thread. Look-ups do not wait for them, and a pack is written in another
thread. A long call reports progress at least every 5 s. After 45 s it answers "Not finished yet" and goes on, and the
same call again waits for its result.

A `write_pack` that is cancelled, or is replaced by another to the same `out`, stops after the current world. Its
finished worlds stay in a hidden folder, and a later call with the same program, count and seed makes only the rest.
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

_WRITE_PACK = "write_pack"
_HEARTBEAT = 5.0
# Many clients give up on a call after 60 s, whatever progress it reports.
_LONGEST_WAIT = 45.0
_POLL_SECONDS = 0.02


class _CallStopped(BaseException):
    """The signal that ends a call at its next report of progress. Like Ctrl-C, it bypasses `except Exception`."""


@dataclass
class PendingCall:
    """A call that has been started. `reports` is its unsent progress, as (done, total, note)."""

    name: str
    arguments: Mapping[str, object]
    result: Future[ToolResult] = field(default_factory=Future)
    reports: deque[tuple[int, int, str]] = field(default_factory=deque)
    status: str = "It has finished no world yet."
    stop: threading.Event = field(default_factory=threading.Event)

    def run(self, tool_context: ToolContext) -> None:
        tool_context.progress = self._progress
        try:
            self._raise_if_stopped()
            self.result.set_result(run_tool(tool_context, self.name, self.arguments))
        except _CallStopped:
            self.result.set_result(
                ToolResult(f"This {self.name} was cancelled, or a later one replaced it.", failed=True)
            )

    def unfinished(self) -> ToolResult:
        """What the client is told when the call outlasts its wait."""
        again = f"To wait for the result, call {self.name} again with the same arguments"
        arguments = f": {json.dumps(self.arguments)}" if self.name == _WRITE_PACK else "."
        return ToolResult(f"Not finished yet. {self.status} The work goes on. {again}{arguments}")

    def _progress(self, task: str, done: int, total: int, note: str) -> None:
        self._raise_if_stopped()
        self.status = f"{task}: {done:,} of {total:,} so far."
        self.reports.append((done, total, f"{task} ({note})" if note else task))

    def _raise_if_stopped(self) -> None:
        if self.stop.is_set():
            raise _CallStopped


class CallQueue:
    """One client's calls whose results have not yet been returned.

    Calls that use the runs take turns. Packs are written in a thread of their own, so that other work can go on.
    """

    def __init__(self, tool_context: ToolContext) -> None:
        self._tool_context = tool_context
        self._run_thread = ThreadPoolExecutor(1)
        self._pack_thread = ThreadPoolExecutor(1)
        self._open: list[PendingCall] = []

    def start(self, name: str, arguments: Mapping[str, object]) -> PendingCall:
        """The open call with these arguments, or else a new one."""
        is_idle = all(call.result.done() or call.name == _WRITE_PACK for call in self._open)
        if name == _WRITE_PACK and arguments.get("run") is None and self._tool_context.runs and is_idle:
            # Another run may be the latest by the time the client asks again.
            arguments = {**arguments, "run": self._tool_context.runs[-1].number}
        for call in self._open:
            if call.name == name and call.arguments == arguments:
                return call
        for call in list(self._open):
            if call.name == _WRITE_PACK:
                if name == _WRITE_PACK and call.arguments.get("out") == arguments.get("out"):
                    self.end(call)
            elif call.result.done():
                # The client has moved on, and the same arguments may now mean another run.
                self.end(call)
        call = PendingCall(name, arguments)
        self._open.append(call)
        if name == _WRITE_PACK:
            # The copy is taken once the earlier calls have finished, so that it has their runs.
            copy = self._run_thread.submit(replace, self._tool_context)
            self._pack_thread.submit(lambda: call.run(copy.result()))
        else:
            self._run_thread.submit(call.run, self._tool_context)
        return call

    def end(self, call: PendingCall) -> None:
        """Forget a call, and stop it if it is still at work."""
        call.stop.set()
        self._open = [other for other in self._open if other is not call]

    def close(self) -> None:
        """Stop every call, and wait until each has cleaned up."""
        for call in self._open:
            self.end(call)
        self._pack_thread.shutdown()
        self._run_thread.shutdown()


def serve(tool_context: ToolContext) -> None:
    """Answer one client, until it closes the input or the process is told to stop."""
    anyio.run(_serve, tool_context)


async def _serve(tool_context: ToolContext) -> None:
    server = make_server(tool_context)
    stopped_by: list[int] = []

    async def stop_on_signal(scope: anyio.CancelScope) -> None:
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            stopped_by.append(await anext(signals))
            scope.cancel()

    # The transport redirects descriptor 1 to standard error, which covers MuJoCo and the workers. `sys.stdout` is
    # redirected too, since its buffer would be flushed only after the descriptor is restored.
    async with stdio_server() as (incoming, outgoing):
        with contextlib.redirect_stdout(sys.stderr):
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(stop_on_signal, tasks.cancel_scope)
                await server.run(incoming, outgoing, server.create_initialization_options())
                tasks.cancel_scope.cancel()
        if stopped_by:
            # Every call has cleaned up by now, but the transport would wait for one more line of input.
            os._exit(128 + stopped_by[0])


def make_server(tool_context: ToolContext) -> Server[Any]:
    tools = available_tools(tool_context)

    @contextlib.asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[CallQueue]:
        with contextlib.closing(CallQueue(tool_context)) as calls:
            yield calls

    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_mcp_tool(tool) for tool in tools.values()])

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name in tools and tools[call.name].lookup:
            return _mcp_result(await anyio.to_thread.run_sync(run_tool, tool_context, call.name, call.arguments or {}))
        calls: CallQueue = context.lifespan_context
        started = calls.start(call.name, call.arguments or {})
        try:
            await _report_progress(started, context)
        except anyio.get_cancelled_exc_class():
            calls.end(started)
            raise
        if not started.result.done():
            return _mcp_result(started.unfinished())
        calls.end(started)
        return _mcp_result(started.result.result())

    server: Server[Any] = Server(
        "simgen",
        version=__version__,
        instructions=load_prompt("mcp", workspace=str(tool_context.workspace)),
        lifespan=lifespan,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    # The only default middleware is for telemetry.
    server.middleware.clear()
    return server


async def _report_progress(call: PendingCall, context: ServerRequestContext[Any]) -> None:
    """Report a call's progress until it ends, or the client has waited long enough."""
    start = reported_at = anyio.current_time()
    done = 0
    heartbeats = 0
    total: int | None = None
    note = "Working"
    while True:
        has_ended = call.result.done()
        while call.reports:
            now_done, total, note = call.reports.popleft()
            if now_done > done:
                done = now_done
                heartbeats = 0
                reported_at = anyio.current_time()
                await context.session.report_progress(done, total, note)
        if has_ended or anyio.current_time() - start >= _LONGEST_WAIT:
            return
        if anyio.current_time() - reported_at >= _HEARTBEAT:
            # Clients give up on a silent call, and the protocol wants each report to be higher than the last.
            heartbeats += 1
            reported_at = anyio.current_time()
            await context.session.report_progress(done + heartbeats / (heartbeats + 100), total, note)
        await anyio.sleep(_POLL_SECONDS)


def _mcp_tool(tool: Tool) -> types.Tool:
    spec = tool.spec(external=True)
    hints = types.ToolAnnotations(read_only_hint=not tool.writes, open_world_hint=False)
    return types.Tool(name=spec.name, description=spec.description, input_schema=spec.schema, annotations=hints)


def _mcp_result(result: ToolResult) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=result.text)]
    for picture in result.pictures:
        content.append(types.ImageContent(type="image", data=base64.b64encode(picture).decode(), mime_type="image/png"))
    return types.CallToolResult(content=content, is_error=result.failed)
