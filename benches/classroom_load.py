"""A class at work: the server's processor time and memory, and the time from an action to its answer.

Each student has their page's stream open, and their scan tool reading. Besides, they act about every
two seconds, which is several times as often as a person does, and so finish a job in about a minute.
"""

import asyncio
import json
import random
import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from bench_table import Row, report  # noqa: E402
from classroom import Class, Client  # noqa: E402
from rig import Rig  # noqa: E402

SECONDS = 120
ACTION_PERIOD_S = 2.0
SCAN_PERIOD_S = 0.6
LIMIT = 250

Action = tuple[str, dict[str, Any]]


def setting(name: str, value: str) -> Action:
    return "set", {"name": name, "value": value}


def skip(minutes: int) -> Action:
    return "bay", {"do": "fast-forward", "seconds": 60 * minutes + 2}


TEST: list[Action] = [("bay", {"do": "performance-test"}), skip(10)]
JOB: list[Action] = [
    *TEST,
    *(setting("workshop.sniffing", place) for place in ("compressor", "condenser", "drier", "evaporator")),
    *(setting("panel.fan", speed) for speed in "357"),
    setting("workshop.meter", "volts"),
    *(setting("workshop.red", f"ac-relay-{terminal}") for terminal in "1235"),
    setting("workshop.unplugged", "compressor"),
    setting("workshop.meter", "ohms"),
    setting("workshop.unplugged", "none"),
    ("service", {"do": "recover"}),
    skip(12),
    ("service", {"do": "replace", "part": "expansion-valve"}),
    skip(30),
    ("service", {"do": "evacuate"}),
    skip(25),
    ("service", {"do": "charge"}),
    skip(4),
    *TEST,
]


@dataclass
class Tally:
    answers_s: list[float] = field(default_factory=list)
    scans_s: list[float] = field(default_factory=list)
    refusals: list[int] = field(default_factory=list)
    streamed_bytes: int = 0
    states: int = 0


class Browser:
    """One connection, kept open."""

    def __init__(self, client: Client, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.client, self.reader, self.writer = client, reader, writer

    @staticmethod
    async def open(client: Client) -> "Browser":
        return Browser(client, *await asyncio.open_connection("127.0.0.1", client.port))

    def send(self, route: str, body: object = None) -> None:
        data = b"" if body is None else json.dumps(body).encode()
        head = f"{'POST' if data else 'GET'} /api/{route}?{self.client.query} HTTP/1.1\r\nHost: localhost\r\n"
        self.writer.write(
            f"{head}Content-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n".encode() + data
        )

    async def asks(self, route: str, body: object = None) -> tuple[int, float]:
        """The status, and the seconds until the whole answer had come."""
        started = time.perf_counter()
        self.send(route, body)
        head = await self.reader.readuntil(b"\r\n\r\n")
        await self.reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
        return int(head.split()[1]), time.perf_counter() - started


async def watch(client: Client, tally: Tally) -> None:
    page = await Browser.open(client)
    page.send("stream")
    try:
        while chunk := await page.reader.read(1 << 20):
            tally.streamed_bytes += len(chunk)
            tally.states += chunk.count(b'{"state":')
    finally:
        page.writer.close()


async def scan(client: Client, tally: Tally) -> None:
    tool = await Browser.open(client)
    try:
        while True:
            _, seconds = await tool.asks("scan", {"node": "ecm", "do": "read", "screen": "data"})
            tally.scans_s.append(seconds)
            await asyncio.sleep(SCAN_PERIOD_S)
    finally:
        tool.writer.close()


async def work(client: Client, dice: random.Random, tally: Tally) -> None:
    page = await Browser.open(client)

    async def act(route: str, body: object) -> None:
        await asyncio.sleep(dice.uniform(0.25, 1.75) * ACTION_PERIOD_S)
        status, seconds = await page.asks(route, body)
        tally.answers_s.append(seconds)
        tally.refusals += [status] * (status != 200)

    while True:
        await act("start", {"marked": False})
        tasks = [asyncio.create_task(task(client, tally)) for task in (watch, scan)]
        for route, body in JOB:
            await act(route, body)
        for task in tasks:
            task.cancel()
        await act("hand-back", {})


async def supervise(client: Client) -> None:
    page = await Browser.open(client)
    while True:
        await page.asks("room")
        await asyncio.sleep(1)


async def lesson(room: Class, students: list[Client], tally: Tally) -> None:
    tasks = [work(client, random.Random(seed), tally) for seed, client in enumerate(students)]
    try:
        await asyncio.wait_for(asyncio.gather(supervise(room.instructor), *tasks), SECONDS)
    except TimeoutError:
        return


def p99_ms(seconds: list[float]) -> float:
    return 1000 * statistics.quantiles(seconds, n=100)[-1]


def peak_memory_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def class_of(count: int) -> Iterator[Row]:
    with Rig() as rig:
        room, tally = Class(rig, rig.folder / "class"), Tally()
        students = [room.join(f"Student {number}") for number in range(count)]
        server = psutil.Process(room.process.pid)
        before_s = sum(server.cpu_times()[:2])
        asyncio.run(lesson(room, students, tally))
        cores = (sum(server.cpu_times()[:2]) - before_s) / SECONDS
        memory_mb, answer_ms = peak_memory_mb(server.pid), p99_ms(tally.answers_s)
        for what, measured, target, is_met in [
            ("processor", f"{cores:.2f} cores", "0.25", cores <= 0.25),
            ("peak memory", f"{memory_mb:.0f} MB", "200 MB", memory_mb <= 200),
            (f"p99 of {len(tally.answers_s)} actions", f"{answer_ms:.0f} ms", "100 ms", answer_ms <= 100),
        ]:
            yield Row(
                f"{count} students: {what}", measured, *((target, is_met) if count == 40 else ("", True))
            )
        yield Row(f"{count} students: p99 of the scan tool's readings", f"{p99_ms(tally.scans_s):.0f} ms")
        yield Row(f"{count} students: actions refused", str(len(tally.refusals)), "0", not tally.refusals)
        yield Row(f"{count} students: states a second, on each page", f"{tally.states / count / SECONDS:.1f}")
        yield Row(
            f"{count} students: stream to each page",
            f"{tally.streamed_bytes / count / SECONDS / 1000:.0f} kB/s",
        )
        room.process.kill()
        room.process.wait()
        started = time.perf_counter()
        room = Class(rig, rig.folder / "class")
        yield Row(f"{count} students: a restart after kill -9", f"{time.perf_counter() - started:.1f} s")
        for number in range(count, LIMIT):
            room.join(f"Student {number}")
        status, reason = Client(room.port).asks("/api/join", {"code": room.code, "name": "One more"})
        yield Row(f"student {LIMIT + 1}", f"{status}: {reason.decode()}", "a refusal", status == 503)


if __name__ == "__main__":
    sys.exit(report(lambda: class_of(40), lambda: class_of(200)))
