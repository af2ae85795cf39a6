"""The network as real processes: timing, latency, CPU, memory and start-up, each beside its target.

It runs the installed package's programs on the hub, for about two minutes. Use a release build and an idle
machine. The exit status is 1 if a target is missed.
"""

import logging
import multiprocessing
import random
import statistics
import sys
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import can
import cantools
import psutil
from acnet import ECUS, Network

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from bench_table import Row, report  # noqa: E402
from rig import PATIENCE_S, ROOT, SOON, Rig, codes, wait_for  # noqa: E402

PERIOD_S = 0.01
ENGINE_DATA_ID = 0x180
UNUSED_ID = 0x7AA
SPAN_S = 20
INJECTIONS = 200
STARTS = 10
FLOOD = 100_000


def p99(samples: list[float]) -> float:
    return statistics.quantiles(samples, n=100, method="inclusive")[98]


def cooling(rig: Rig) -> psutil.Process:
    up = rig.up()
    with rig.connect() as network:
        network.expect("plant.clutch == true", within=SOON)
    return psutil.Process(up.pid)


def send_with_python_can(port: int) -> None:
    """In a process that does nothing else, with Nagle's algorithm off: python-can at its best."""
    with can.Bus(interface="socketcand", channel="vcan0", host="127.0.0.1", port=port, tcp_tune=True) as bus:
        bus.send_periodic(
            can.Message(arbitration_id=UNUSED_ID, is_extended_id=False, data=bytes(8)), PERIOD_S
        )
        time.sleep(SPAN_S + PATIENCE_S)


def period() -> Iterator[Row]:
    """Both senders' frames carry the hub's timestamps, from the same seconds."""
    with Rig() as rig:
        cooling(rig)
        rival = multiprocessing.get_context("spawn").Process(
            target=send_with_python_can, args=[rig.port("bus")]
        )
        rival.start()
        try:
            rig.acnet("dump", f"vcan0,{UNUSED_ID:X}:7FF", "-n", "10")
            source = f"vcan0,{ENGINE_DATA_ID:X}:7FF,{UNUSED_ID:X}:7FF"
            log = rig.folder / "period.log"
            log.write_text(rig.acnet("dump", source, "-L", "-n", str(round(2 * SPAN_S / PERIOD_S))).stdout)
        finally:
            rival.kill()
        frames = list(can.LogReader(log))

    own, theirs = (
        [it.timestamp for it in frames if it.arbitration_id == id] for id in (ENGINE_DATA_ID, UNUSED_ID)
    )
    own_ms, theirs_ms = (1000 * p99([abs(b - a - PERIOD_S) for a, b in pairwise(it)]) for it in (own, theirs))
    yield Row(
        "error in a 10 ms period, p99",
        f"{own_ms:.2f} ms",
        f"python-can's {theirs_ms:.2f} ms",
        own_ms <= theirs_ms,
    )
    # The slope of a line through all the frames, so that no single late one counts as drift.
    drift_ppm = 1e6 * (statistics.linear_regression(range(len(own)), own).slope / PERIOD_S - 1)
    yield Row("drift of that period", f"{drift_ppm:+.1f} ppm", "none (under 10 ppm)", abs(drift_ppm) < 10)


def latency() -> Iterator[Row]:
    """From just before the call to the hub's timestamp on the pin's frame."""
    dbc = cantools.database.Database()
    dbc.add_dbc_file(ROOT / "dbc" / "vcan1.dbc")
    outputs = dbc.get_message_by_name("IpdmOutputs")
    with Rig() as rig:
        cooling(rig)
        harness, inject = rig.can_bus("vcan1"), rig.rpc("ecm", "Control/InjectFault")

        def when_coil_is(level: int, after: float) -> float:
            while frame := harness.recv(PATIENCE_S):
                if frame.arbitration_id == outputs.frame_id and frame.timestamp > after:
                    if outputs.decode_simple(bytes(frame.data))["AcRelayCoil"] == level:
                        return frame.timestamp
                    assert frame.timestamp < after + PATIENCE_S, f"the relay's coil does not go to {level}"
            raise TimeoutError("the harness is silent")

        draw, samples_ms = random.Random(1), []
        for _ in range(INJECTIONS):
            # Any phase of the nodes' cycles.
            time.sleep(draw.uniform(0.02, 0.12))
            called_at = time.time()
            inject(name="high-pressure")
            samples_ms.append(1000 * (when_coil_is(0, called_at) - called_at))
            cleared_at = time.time()
            rig.call("ecm", "Control/ClearFaults")
            when_coil_is(1, cleared_at)
    measured = f"{p99(samples_ms):.1f} ms (median {statistics.median(samples_ms):.1f})"
    yield Row("InjectFault to the relay's pin, p99", measured, "50 ms", p99(samples_ms) <= 50)


def footprint() -> Iterator[Row]:
    """Everything that `acnet up` starts, and itself."""
    with Rig() as rig:
        up = cooling(rig)
        family = [up, *up.children()]

        def cpu_s() -> float:
            return float(sum(times.user + times.system for times in (it.cpu_times() for it in family)))

        before_s, started_at = cpu_s(), time.monotonic()
        time.sleep(SPAN_S)
        cpu_pct = 100 * (cpu_s() - before_s) / (time.monotonic() - started_at)
        largest_mb = max(psutil.Process(rig.pid(ecu)).memory_info().rss for ecu in ECUS) / 1e6
    yield Row("CPU of the whole network", f"{cpu_pct:.1f} % of a core", "20 %", cpu_pct <= 20)
    yield Row("resident memory of the largest ECU", f"{largest_mb:.1f} MB", "15 MB", largest_mb <= 15)


def start_up() -> Iterator[Row]:
    times_s = []
    for _ in range(STARTS):
        with Rig() as rig:
            started_at = time.monotonic()
            rig.up()
            times_s.append(time.monotonic() - started_at)
    measured = f"{max(times_s):.2f} s (median {statistics.median(times_s):.2f})"
    yield Row(f"`acnet up` to ready, slowest of {STARTS}", measured, "1 s", max(times_s) <= 1)


def under_exec() -> Iterator[Row]:
    """can-utils on the hub, beside the running car."""
    with Rig() as rig:
        cooling(rig)

        def seconds_for(*words: str) -> float:
            started_at = time.monotonic()
            rig.acnet("exec", "--", *words)
            return time.monotonic() - started_at

        start_ms = 1000 * statistics.median(seconds_for("cansend", "vcan0", "7AA#") for _ in range(50))
        dump = rig.start("exec", "--", "candump", "-L", f"vcan0,{UNUSED_ID:X}:7FE")
        wait_for(lambda: seconds_for("cansend", "vcan0", f"{UNUSED_ID + 1:X}#") and dump.output(), "candump")
        rate = FLOOD / seconds_for("cangen", "vcan0", f"-I{UNUSED_ID:X}", "-L8", "-g0", f"-n{FLOOD}")
        seconds_for("cansend", "vcan0", f"{UNUSED_ID + 1:X}#FF")
        dump.wait_for_output(f"{UNUSED_ID + 1:X}#FF")
        lost = FLOOD - dump.output().count(f" {UNUSED_ID:X}#")
    yield Row("`acnet exec -- cansend`, start to end", f"{start_ms:.1f} ms", "50 ms", start_ms <= 50)
    # A bus of 1 Mbit/s carries 9,009 frames of 111 bits in a second.
    measured = f"{rate:,.0f} frames/s, {lost} lost"
    yield Row(
        "`cangen -g 0` to `candump`, under exec", measured, "9,009, none lost", rate >= 9009 and not lost
    )


def ten_times() -> Iterator[Row]:
    with Network(speed=10) as network:
        network.expect("plant.clutch == true", within=SOON)
        before_s, started_at = network.time_s, time.monotonic()
        time.sleep(SPAN_S)
        speed = (network.time_s - before_s) / (time.monotonic() - started_at)
        stored = codes(network)
    measured = f"{speed:.2f}, {stored or 'no codes'}"
    yield Row("speed reached with --speed 10", measured, "9.9, no codes", speed >= 9.9 and not stored)


if __name__ == "__main__":
    # python-can warns of every record that is split between two reads.
    logging.getLogger("can").setLevel(logging.ERROR)
    sys.exit(report(period, latency, footprint, start_up, under_exec, ten_times))
