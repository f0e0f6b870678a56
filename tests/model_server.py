"""A scripted server on loopback that speaks the protocols of OpenAI (both of them), Anthropic and Google."""

import contextlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from simgen.llm.parsing import INSTRUCTION

STALL = object()
HANG_UP = object()


@dataclass(frozen=True)
class Say:
    """A reply. `calls` are (tool, arguments), the arguments as a dict or as raw text. `usage` is (input, output).

    With a `signature`, the model has thought, and the provider wants that back on the next turn. `thoughts` are its
    reasoning in a field of their own. In a stream, `pause` is the seconds between events, and `ending` is STALL or
    HANG_UP in place of the events that end the reply. A reply that is not `streamed` ignores the wish for a stream.
    """

    text: str | None = ""
    calls: tuple | list = ()
    truncated: bool = False
    usage: tuple[int, int] | None = None
    delay: float = 0.0
    signature: str | None = None
    thoughts: str | None = None
    refusal: str | None = None
    pause: float = 0.0
    ending: object = None
    streamed: bool = True


@dataclass(frozen=True)
class Fail:
    """An HTTP error. `body` is its message, or the whole JSON. By default it quotes the key that was sent."""

    status: int
    body: str | dict | None = None
    headers: dict = field(default_factory=lambda: {"Retry-After-Ms": "1"})


OVERFLOW = Fail(400, "This model's maximum context length is 2048 tokens. However, you requested 4100 tokens.")
NO_TOOLS = Fail(400, "registry.ollama.ai/library/m:latest does not support tools")


def call(tool, /, **arguments):
    """A reply that is one tool call."""
    return Say(None, [(tool, arguments)])


class ModelServer(ThreadingHTTPServer):
    """`script[model]` is a list of replies, of which the last repeats.

    A reply is text, a `Say`, a `Fail`, an HTTP status, raw bytes, STALL, HANG_UP, or a function from the request to
    one of those. `requests` are the JSON bodies, with their "path" and "headers". `peak` is the most served at once.

    Calls for structured output are kept apart: `structured_script[model]` answers them, by default with `{}`, and
    `structured_requests` lists them.
    """

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.closing = {}, [], threading.Event()
        self.structured_script, self.structured_requests = {}, []
        self.active, self.peak, self.lock = 0, 0, threading.Lock()
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.root}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *raised):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def asked(self, model):
        return [request["messages"] for request in self.requests if request["model"] == model]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if gemini := re.search(r"/models/(.+):(streamG|g)enerateContent", self.path):
            request["model"] = gemini[1]
        request |= {"path": self.path, "headers": {name.lower(): value for name, value in self.headers.items()}}
        with server.lock:
            if INSTRUCTION in json.dumps(request):
                server.structured_requests.append(request)
                replies = server.structured_script.get(request["model"], ["{}"])
            else:
                server.requests.append(request)
                replies = server.script.get(request["model"], [Fail(404, "No such model")])
            number = len(server.requests)
            reply = replies.pop(0) if len(replies) > 1 else replies[0]
            server.active += 1
            server.peak = max(server.peak, server.active)
        try:
            answer = self._answer(reply(request) if callable(reply) else reply, request, number)
        finally:
            with server.lock:
                server.active -= 1
        if answer is not None:
            with contextlib.suppress(ConnectionError):
                self._send(*answer)

    def _answer(self, reply, request, number):
        if reply is STALL:
            self.server.closing.wait(30)
        if reply is STALL or reply is HANG_UP:
            return None
        if isinstance(reply, bytes):
            return 200, reply, {}
        reply = Fail(reply) if isinstance(reply, int) else reply
        if isinstance(reply, Fail):
            key = self.headers["Authorization"] or self.headers["X-Api-Key"] or self.headers["X-Goog-Api-Key"]
            body = reply.body if isinstance(reply.body, dict) else {"error": {"message": reply.body or f"no: {key}"}}
            return reply.status, json.dumps(body).encode(), reply.headers
        say = reply if isinstance(reply, Say) else Say(reply)
        self.server.closing.wait(say.delay)
        endings = {"/completions": _openai, "/responses": _responses, "/messages": _anthropic, "Content": _google}
        speak = next(speak for ending, speak in endings.items() if self.path.partition("?")[0].endswith(ending))
        calls = [(f"call_{number}_{index}", *made) for index, made in enumerate(say.calls)]
        body = speak(say, calls, request["model"])
        if say.streamed and (request.get("stream") or ":stream" in self.path):
            with contextlib.suppress(ConnectionError):
                self._stream(say, *_EVENTS[speak](body))
            return None
        return 200, json.dumps(body).encode(), {}

    def _stream(self, say, events, last_events):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events if say.ending else [*events, *last_events]:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            self.server.closing.wait(say.pause)
        if say.ending is STALL:
            self.server.closing.wait(30)

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


def _openai(say, calls, model):
    message = {"role": "assistant", "content": say.text}
    for id_, name, arguments in calls:
        function = {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
        message.setdefault("tool_calls", []).append({"id": id_, "type": "function", "function": function})
    if say.signature:
        detail = {"type": "reasoning.encrypted", "data": say.signature, "format": "google-gemini-v1", "index": 0}
        message["reasoning_details"] = [detail]
    message |= {name: value for name, value in (("reasoning", say.thoughts), ("refusal", say.refusal)) if value}
    reason = "length" if say.truncated else "tool_calls" if calls else "stop"
    body = {"id": "1", "object": "chat.completion", "created": 1, "model": model}
    if say.usage:
        read, written = say.usage
        body["usage"] = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return body | {"choices": [{"index": 0, "finish_reason": reason, "message": message}]}


def _responses(say, calls, model):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": say.signature}
    content = [{"type": "output_text", "text": say.text, "annotations": []}]
    if say.refusal:
        content = [{"type": "refusal", "refusal": say.refusal}]
    said = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}
    output = [thought] * bool(say.signature) + [said] * bool(say.text or say.refusal)
    for id_, name, arguments in calls:
        function = {"name": name, "arguments": json.dumps(arguments)}
        output.append({"type": "function_call", "id": f"fc_{id_}", "call_id": id_, **function})
    body = {"id": "resp_1", "object": "response", "created_at": 1, "model": model, "status": "completed"}
    if say.truncated:
        body |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    if say.usage:
        body["usage"] = dict(zip(("input_tokens", "output_tokens"), say.usage, strict=True))
    return body | {"output": output}


def _anthropic(say, calls, model):
    blocks = [{"type": "thinking", "thinking": "Hm.", "signature": say.signature}] if say.signature else []
    blocks += [{"type": "text", "text": say.text}] if say.text else []
    blocks += [{"type": "tool_use", "id": id_, "name": name, "input": arguments} for id_, name, arguments in calls]
    reason = "max_tokens" if say.truncated else "tool_use" if calls else "end_turn"
    reason = "refusal" if say.refusal else reason
    usage = dict(zip(("input_tokens", "output_tokens"), say.usage or (0, 0), strict=True))
    body = {"id": "msg_1", "type": "message", "role": "assistant", "model": model}
    return body | {"content": blocks, "stop_reason": reason, "stop_sequence": None, "usage": usage}


def _google(say, calls, model):
    parts = [{"text": say.text}] if say.text else []
    parts += [{"functionCall": {"name": name, "args": arguments}} for _, name, arguments in calls]
    if say.signature:
        parts[-len(calls) if calls else 0]["thoughtSignature"] = say.signature
    reason = "SAFETY" if say.refusal else "MAX_TOKENS" if say.truncated else "STOP"
    body = {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": reason}]}
    if say.usage:
        body["usageMetadata"] = dict(zip(("promptTokenCount", "candidatesTokenCount"), say.usage, strict=True))
    return body | {"modelVersion": model}


def _openai_events(body):
    """Each of these turns a whole reply into the events of its content, and those that end it."""
    (choice,) = body.pop("choices")
    usage, message = body.pop("usage", None), choice["message"]
    text, calls = message.pop("content") or "", message.pop("tool_calls", [])
    deltas = [message, {"content": text[: len(text) // 2]}, {"content": text[len(text) // 2 :]}]
    deltas += [{"tool_calls": [made | {"index": index}]} for index, made in enumerate(calls)]
    chunk = body | {"object": "chat.completion.chunk"}
    events = [chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    finish = chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    return events, [finish, chunk | {"choices": [], "usage": usage}]


def _responses_events(body):
    events = [{"type": "response.created", "response": body | {"status": "in_progress", "output": [], "usage": None}}]
    for index, item in enumerate(body["output"]):
        place = {"output_index": index, "item_id": item["id"], "content_index": 0}
        events.append({"type": "response.output_item.added", "item": item | {"content": []}, **place})
        for part in item.get("content", ()):
            events.append(
                {"type": f"response.{part['type']}.delta", "delta": part.get("text") or part["refusal"], **place}
            )
        events.append({"type": "response.output_item.done", "item": item, **place})
    return events, [{"type": f"response.{body['status']}", "response": body}]


def _anthropic_events(body):
    opening = body | {"content": [], "stop_reason": None, "usage": body["usage"] | {"output_tokens": 0}}
    events = [{"type": "message_start", "message": opening}]
    for index, block in enumerate(body["content"]):
        if block["type"] == "tool_use":
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            events.append({"type": "content_block_start", "index": index, "content_block": block | {"input": {}}})
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
        else:
            events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_stop", "index": index})
    finish = {"type": "message_delta", "delta": {"stop_reason": body["stop_reason"]}, "usage": body["usage"]}
    return events, [finish, {"type": "message_stop"}]


_EVENTS = {
    _openai: _openai_events,
    _responses: _responses_events,
    _anthropic: _anthropic_events,
    _google: lambda body: ([], [body]),
}
