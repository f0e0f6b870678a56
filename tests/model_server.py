"""A scripted server on loopback that speaks OpenAI's Chat Completions."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STALL = object()


class ModelServer(ThreadingHTTPServer):
    """`script[model]` is a list of replies: text, an HTTP status, raw bytes, or STALL. The last one repeats."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.closing = {}, [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def asked(self, model):
        return [request["messages"] for request in self.requests if request["model"] == model]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**request, "path": self.path})
        replies = self.server.script[request["model"]]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if reply is STALL:
            self.server.closing.wait(30)
        elif isinstance(reply, int):
            self._send(reply, json.dumps({"error": {"message": f"no: {self.headers['Authorization']}"}}).encode())
        elif isinstance(reply, bytes):
            self._send(200, reply)
        else:
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": reply}}
            body = {
                "id": "1",
                "object": "chat.completion",
                "created": 1,
                "model": request["model"],
                "choices": [choice],
            }
            self._send(200, json.dumps(body).encode())

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass
