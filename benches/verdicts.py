"""Whether live verdicts and codes can be trusted on a loaded machine: six busy loops run beside the network.

It runs the installed package's programs on the hub, for about twenty minutes. The exit status is 1 if a
target is missed.
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from bench_table import Row, report  # noqa: E402
from rig import ROOT, Rig, codes  # noqa: E402

BUSY_LOOPS = 6
COOL = '{ at = "0s", set = { env.ambient_c = 35, driver.ignition = "run", panel.fan = 7, panel.ac = true } }'
CUT = '{ at = "3s", inject = { node = "ecm", fault = "high-pressure", duration = "%s" } }'
POWER_LOSS = '{ at = "2500ms", inject = { node = "ipdm", fault = "power-loss" } }'

# Each is the steps that follow COOL. Virtual time confirms its verdict first.
MUST_FAIL = [
    # The relay closes 300 ms after the window.
    [CUT % "1s", '{ at = "3500ms", expect = "ipdm.ac_relay == true", within = "200ms" }'],
    # It is open for 50 ms, as the ECU says and as its pin does.
    [CUT % "50ms", '{ at = "2500ms", expect = "ipdm.ac_relay == true", hold = "2s" }'],
    [CUT % "50ms", '{ at = "2500ms", expect = "pin.AcRelayCoil == true", hold = "2s" }'],
    # It closes 50 ms too late.
    [CUT % "550ms", '{ at = "3200ms", expect = "plant.clutch == true", within = "300ms" }'],
    # Its ECU is dead.
    [POWER_LOSS, '{ at = "2400ms", expect = "can.AcRelay == true", hold = "2s" }'],
]
MUST_PASS = [
    [CUT % "2s", '{ at = "3s", expect = "ipdm.ac_relay == false", within = "200ms", hold = "1s" }'],
    [CUT % "50ms", '{ at = "3s", expect = "pin.AcRelayCoil == false", within = "100ms" }'],
    [CUT % "1s", '{ at = "3900ms", expect = "can.CompressorRequest == false" }'],
    [POWER_LOSS, '{ at = "2500ms", expect = "can.AcRelay == unknown", within = "1100ms", hold = "1s" }'],
    ['{ at = "0s", expect = "acamp.dtcs == none", hold = "5s" }'],
]


@contextmanager
def loaded(speed: int, *options: str) -> Iterator[Rig]:
    with Rig() as rig:
        for _ in range(BUSY_LOOPS):
            rig.spawn("sh", "-c", "while :; do :; done")
        rig.up("--speed", str(speed), *options)
        yield rig


def statuses(scenarios: list[list[str]], status: int, runs_by_speed: dict[int, int]) -> Counter[int]:
    """How often each exit status came."""
    seen: Counter[int] = Counter()
    for speed, runs in runs_by_speed.items():
        with loaded(speed) as rig:
            for steps in islice(cycle(scenarios), runs):
                path = rig.folder / "live.toml"
                path.write_text(f'duration = "5s"\nstep = [{", ".join([COOL, *steps])}]\n')
                rig.acnet("run", path, status=status)
                seen[rig.acnet("run", path, "--live", status=None).returncode] += 1
    return seen


def tally(seen: Counter[int]) -> str:
    return f"{seen[0]} passed, {seen[1]} failed, {seen[2]} errors"


def must_fail() -> Iterator[Row]:
    seen = statuses(MUST_FAIL, 1, {1: 20, 2: 20, 5: 30, 10: 30, 20: 30, 50: 30, 100: 40})
    yield Row("200 live runs that must fail, at speeds 1 to 100", tally(seen), "no pass", seen[0] == 0)


def must_pass() -> Iterator[Row]:
    seen = statuses(MUST_PASS, 0, {1: 20, 2: 20, 5: 20, 10: 40})
    yield Row("100 live runs that must pass, at speeds 1 to 10", tally(seen), "95 pass", seen[0] >= 95)


def slow_stand_in() -> Iterator[Row]:
    """It cuts after 300 ms of simulated time, if the network keeps its speed, and has 200 ms."""
    cut = '{ at = "2s", inject = { node = "ecm", fault = "high-pressure" } }'
    seen: Counter[int] = Counter()
    for speed in (1, 2, 5, 10, 100):
        with loaded(speed, "--without", "ecm") as rig:
            rig.spawn(sys.executable, ROOT / "tests" / "slow_ecm.py", str(rig.port("bus")), str(0.3 / speed))
            rig.acnet("wait", "ecm")
            for window in ['at = "2200ms"', 'at = "2s", within = "200ms"'] * 5:
                expect = f'{{ {window}, expect = "can.CompressorRequest == false" }}'
                path = rig.folder / "live.toml"
                path.write_text(f'duration = "3s"\nstep = [{COOL}, {cut}, {expect}]\n')
                seen[rig.acnet("run", path, "--live", status=None).returncode] += 1
    yield Row("50 live runs of a slow stand-in, at speeds 1 to 100", tally(seen), "no pass", seen[0] == 0)


def good_stand_in() -> Iterator[Row]:
    examples = ROOT / "examples"
    with loaded(1, "--without", "ecm") as rig:
        rig.spawn(sys.executable, examples / "ecm.py", "--port", str(rig.port("bus")), "--dbc", ROOT / "dbc")
        rig.acnet("wait", "ecm")
        runs = (rig.acnet("run", examples / "own-ecm.toml", "--live", status=None) for _ in range(10))
        seen = Counter(run.returncode for run in runs)
    yield Row("10 live runs of the example ECM, at speed 1", tally(seen), "all pass", seen[0] == 10)


def full_speed() -> Iterator[Row]:
    with loaded(100) as rig:
        network = rig.connect()
        before_s, started_at = network.time_s, time.monotonic()
        time.sleep(40)
        speed, stored = (network.time_s - before_s) / (time.monotonic() - started_at), codes(network)
    yield Row("--speed 100 for 40 s", f"{stored or 'no codes'}, at {speed:.0f}", "no codes", not stored)


if __name__ == "__main__":
    sys.exit(report(full_speed, must_fail, must_pass, slow_stand_in, good_stand_in))
