"""The MCP server, on standard input and output."""

import base64
import contextlib
import os
import signal
import sys
from collections.abc import Mapping
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from simgen.coder.prompts import prompt
from simgen.coder.tools.tool import Result, Tool
from simgen.coder.tools.toolbox import offered, use
from simgen.coder.tools.workbench import Workbench
from simgen.version import __version__

_HEARTBEAT = 5.0


def serve(bench: Workbench) -> None:
    """Answer one client, until it closes the input or the process is told to stop."""
    anyio.run(_serve, bench)


async def _serve(bench: Workbench) -> None:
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


def make_server(bench: Workbench) -> Server[Any]:
    tools, turn = offered(bench), anyio.Lock()

    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in tools.values()])

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name in tools and tools[call.name].lookup:
            return _answer(await anyio.to_thread.run_sync(use, bench, call.name, call.arguments or {}))
        return _answer(await _Work(context).do(bench, turn, call.name, call.arguments or {}))

    server: Server[Any] = Server(
        "simgen",
        version=__version__,
        instructions=prompt("mcp", workspace=str(bench.workspace)),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    # The only one there by default is for telemetry.
    server.middleware.clear()
    return server


class _Work:
    """One call that may take long. It runs in a thread, reports progress, and if cancelled stops at its next report."""

    def __init__(self, context: ServerRequestContext[Any]) -> None:
        self._session = context.session
        self._done, self._repeats, self._note = 0, 0, "Working"
        self._total: int | None = None

    async def do(self, bench: Workbench, turn: anyio.Lock, name: str, arguments: Mapping[str, object]) -> Result:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._beat)
            async with turn:
                bench.progress = self._progress
                result = await anyio.to_thread.run_sync(use, bench, name, arguments)
            tasks.cancel_scope.cancel()
        return result

    def _progress(self, task: str, done: int, total: int, note: str) -> None:
        anyio.from_thread.check_cancelled()
        anyio.from_thread.run(self._advance, done, total, f"{task} ({note})" if note else task)

    async def _advance(self, done: int, total: int, note: str) -> None:
        self._total, self._note = total, note
        if done > self._done:
            self._done, self._repeats = done, 0
            await self._session.report_progress(done, total, note)

    async def _beat(self) -> None:
        """Clients give up on a silent call, and the protocol wants each report to be higher than the last."""
        while True:
            await anyio.sleep(_HEARTBEAT)
            self._repeats += 1
            creep = self._repeats / (self._repeats + 100)
            await self._session.report_progress(self._done + creep, self._total, self._note)


def _listed(tool: Tool) -> types.Tool:
    spec = tool.spec(is_outside=True)
    hints = types.ToolAnnotations(read_only_hint=not tool.writes, open_world_hint=False)
    return types.Tool(name=spec.name, description=spec.description, input_schema=spec.schema, annotations=hints)


def _answer(result: Result) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=result.text)]
    for picture in result.pictures:
        content.append(types.ImageContent(type="image", data=base64.b64encode(picture).decode(), mime_type="image/png"))
    return types.CallToolResult(content=content, is_error=result.failed)
