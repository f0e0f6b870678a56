"""The real `simgen studio`, in a process of its own on loopback."""

import http.client
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

OWN_PAGE = {"x-simgen-studio": "1"}
BROWSER_FLAGS = [
    *("--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic", "--no-proxy-server"),
    # No name but these resolves, so the browser can reach nothing else.
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class RefusedError(Exception):
    pass


def until(condition, seconds=240):
    """The first value of `condition` that is true."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)
    return value


class Studio:
    def __init__(self, workspace, *arguments, port=0, **environment):
        self.workspace = Path(workspace).absolute()
        command = [sys.executable, "-m", "simgen", "studio", "--workspace", self.workspace, "--port", str(port)]
        self.process = subprocess.Popen(
            [*command, *arguments], stdout=subprocess.PIPE, text=True, env=os.environ | environment
        )
        self.url = self.process.stdout.readline().split()[-1]
        self.port = urlsplit(self.url).port

    def __enter__(self):
        return self

    def __exit__(self, *raised):
        self.end()

    def end(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.communicate(timeout=60)
        return self.process.returncode

    def request(self, method, path, body=None, headers=None):
        """The status, the headers and the content."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=240)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.headers, response.read()
        finally:
            connection.close()

    def _answer(self, *request):
        status, headers, content = self.request(*request)
        content = json.loads(content) if headers["content-type"] == "application/json" else content
        if status != 200:
            raise RefusedError(f"{status}: {content['error'] if isinstance(content, dict) else content}")
        return content

    def get(self, route, **given):
        return self._answer("GET", f"/_/{route}?{urlencode(given)}")

    def post(self, route, content=None, **given):
        return self._answer("POST", f"/_/{route}", content or json.dumps(given), OWN_PAGE)

    def job(self, job):
        return next(each for each in self.get("jobs") if each["id"] == job["id"])

    def ended(self, job):
        return until(lambda: (now := self.job(job))["ended"] and now)

    def do(self, kind, **task):
        """Start a job, and give it as it ended."""
        return self.ended(self.post("start", kind=kind, **task))

    def workers(self):
        listed = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True, text=True).stdout
        return set(map(int, listed.split()))
