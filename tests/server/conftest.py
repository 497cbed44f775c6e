import http.client
import json
import os
import subprocess
import sys
from contextlib import closing

import pytest


class Server:
    """A real `moodgraph serve` process on a free loopback port."""

    def __init__(self, *options, **environment):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "moodgraph", "serve", "--port", "0", *options],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | environment,
        )
        self.url = self.process.stdout.readline().removeprefix("Serving on ").strip()
        self.port = int(self.url.rpartition(":")[2])

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60))

    def ask(self, path, body=None, **headers):
        """The status and the JSON. A dict is sent as JSON, and bytes as they are."""
        with self.connect() as connection:
            content = json.dumps(body) if isinstance(body, dict) else body
            connection.request("GET" if body is None else "POST", path, content, headers)
            response = connection.getresponse()
            return response.status, json.loads(response.read())

    def stop(self):
        """All that it logged."""
        self.process.terminate()
        return self.process.communicate(timeout=60)[0]


@pytest.fixture(scope="module")
def start():
    started = []
    yield lambda *options, **environment: started.append(Server(*options, **environment)) or started[-1]
    for server in started:
        server.process.kill()
        server.process.communicate()


@pytest.fixture(scope="module")
def server(start):
    return start()
