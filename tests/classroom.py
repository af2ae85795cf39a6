"""`acnet class` as a process, and its server as the pages speak to it."""

import http.client
import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rig import PATIENCE_S, Rig


class Class:
    def __init__(self, rig: Rig, data: Path, *args: str | Path, port: int = 0) -> None:
        self.process = rig.start("class", "--data", data, "--port", str(port), *args)
        self.process.wait_for_output("\nready\n")
        printed = re.search(r"^instructor: (\S+)\nstudents: (\S+)\nready$", self.process.output(), re.M)
        assert printed, self.process.output()
        self.instructor_url, self.students_url = printed.groups()
        self.port = urlsplit(self.students_url).port or 0
        self.code = urlsplit(self.students_url).query.removeprefix("code=")
        self.instructor = Client(self.port, urlsplit(self.instructor_url).query)

    def join(self, name: str) -> "Client":
        seat = Client(self.port).does("join", code=self.code, name=name)["seat"]
        return Client(self.port, f"seat={seat}")


class Client:
    def __init__(self, port: int, query: str = "") -> None:
        self.port, self.query = port, query

    def asks(self, path: str, body: object = None, **headers: str) -> tuple[int, bytes]:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        target = f"{path}{'&' if '?' in path else '?'}{self.query}"
        if body is None:
            connection.request("GET", target, headers=headers)
        else:
            connection.request(
                "POST", target, json.dumps(body), {"Content-Type": "application/json", **headers}
            )
        response = connection.getresponse()
        answer = response.status, response.read()
        connection.close()
        return answer

    def gets(self, route: str, body: object = None) -> Any:
        status, answer = self.asks(f"/api/{route}", body)
        assert status == 200, f"{route}: {status} {answer!r}"
        return json.loads(answer)

    def does(self, route: str, /, **body: object) -> Any:
        return self.gets(route, body)
