"""Real timing, against can-utils, the response-time analysis of CAN, and figures from real Nissans."""

import math
import random
import re
import statistics
import sys
from collections import defaultdict
from pathlib import Path

import acnet
import can
import cantools
import pytest
from rig import EXEC, ROOT, SOON, wait_for
from scenario_files import read, rows, write
from traffic import message, notation, python_can_reads, start_bus, write_log

BIT_US = 2
INTERMISSION_BITS = 3
DBC = cantools.database.load_file(ROOT / "dbc" / "vcan0.dbc")
CYCLIC = [it for it in DBC.messages if it.cycle_time and it.name != "MeterRequests"]
RUNNING = {"driver.ignition": "run", "panel.auto": True}


def deserted_bus():
    car = acnet.Car(timing="real", ecus=dict.fromkeys(["acamp", "ecm", "bcm", "ipdm", "meter"]))
    return car, can.Bus(interface="acnet", car=car, receive_own_messages=True)


def random_frames(dice, count):
    """Runs of equal bits are common, so that there is much to stuff."""
    for _ in range(count):
        id = dice.choice([f"{dice.getrandbits(11):03X}", f"{dice.getrandbits(29):08X}", "000", "1FFFFFFF"])
        data = bytes(dice.choice([0, 0xFF, 0x3C, dice.getrandbits(8)]) for _ in range(dice.randrange(9)))
        # canbusload counts data for a remote frame that asks for some, and the wire has none.
        yield f"{id}#{'R' if dice.random() < 0.1 else data.hex().upper()}"


def bits_of(frames):
    """Each is sent on an idle bus, so its time stamp tells its length."""
    car, bus = deserted_bus()
    with bus:
        for frame in python_can_reads(frames):
            sent_s = car.time_s
            bus.send(frame)
            yield round((bus.recv(1).timestamp - sent_s) * 1e6 / BIT_US) + INTERMISSION_BITS


def test_frames_are_as_long_as_canbusload_counts_them(rig):
    start_bus(rig)
    meter = rig.spawn(*EXEC, "stdbuf", "-oL", "canbusload", "vcan0@500000", "vcan1@500000", "-e")

    def totals(bus):
        """Frames and bits, of all the seconds that it has printed."""
        seconds = re.findall(rf"{bus}@\S+ +(\d+) +(\d+) .*\n", meter.output())
        return [sum(int(second[column]) for second in seconds) for column in (0, 1)]

    wait_for(lambda: "vcan1" in meter.output(), "its first second")
    batches = {bus: list(random_frames(random.Random(bus), 1000)) for bus in ("vcan0", "vcan1")}
    rig.acnet("replay", write_log(rig, [f"{bus} {it}" for bus, frames in batches.items() for it in frames]))
    wait_for(lambda: all(totals(bus)[0] == 1000 for bus in batches), meter.output)
    for bus, frames in batches.items():
        assert sum(bits_of(frames)) == totals(bus)[1]


def response_bound_us(own, streams):
    """Davis, Burns, Bril and Lukkien, 2007, equations 8 to 13, from the moment that a frame is queued.

    A stream is its ID, its data bytes, its period and its jitter.
    """
    cost = {id: (55 + 10 * length) * BIT_US for id, length, *_ in streams}
    id, _, period, jitter = own

    def least_span(fixed, others, slack):
        span = fixed or cost[id]
        while True:
            longer = fixed + sum(math.ceil((span + j + slack) / t) * cost[k] for k, _, t, j in others)
            if longer == span:
                return span
            span = longer

    blocking = max((cost[k] for k in cost if k > id), default=0)
    higher = [it for it in streams if it[0] < id]
    instances = math.ceil((least_span(blocking, [*higher, own], 0) + jitter) / period)
    waits = (least_span(blocking + q * cost[id], higher, BIT_US) for q in range(instances))
    # A later instance can be queued that soon after the first.
    return max(wait - max(0, q * period - jitter) + cost[id] for q, wait in enumerate(waits))


@pytest.mark.parametrize(
    "others", [[], [(0x010, 1), (0x200, 1), (0x300, 2), (0x7F0, 4)]], ids=["alone", "busy"]
)
def test_the_worst_latencies_lie_within_the_response_time_bound(command, others):
    # Clocks are up to 750 ppm fast, and tasks up to 1.7 ms late.
    streams = [(it.frame_id, it.length, it.cycle_time * 1000 * (1 - 750e-6), 1700) for it in CYCLIC]
    streams += [(id, 8, period_ms * 1000, 0) for id, period_ms in others]
    steps = [
        f"{{ at = '0s', send = {{ frame = '{id:03X}#{'00' * 8}', every = '{ms}ms' }} }}" for id, ms in others
    ]
    steps += ["{ at = '0s', set = { driver.ignition = 'run', panel.auto = true } }"]
    write("busy.toml", f"timing = 'real'\nduration = '5m'\nstep = [{', '.join(steps)}]")
    traces = [
        acnet.run("busy.toml", seed=seed, record="worst_latency", every="5m").results[0].trace
        for seed in range(4)
    ]
    for it, stream in zip(CYCLIC, streams, strict=False):
        worst_us = max(trace[f"worst_latency.{it.name}"][-1] for trace in traces) * 1e6
        bound_us = response_bound_us(stream, streams)
        print(f"{it.name}: {worst_us:.0f} of {bound_us:.0f} µs")
        # Each has had to wait for another frame.
        assert (47 + 8 * it.length + 100) * BIT_US < worst_us <= bound_us, it.name


@pytest.mark.parametrize("seed", range(3))
def test_drift_and_jitter_lie_within_what_real_nissans_show(command, seed):
    """The ranges are from the logs of an e-NV200 and a Leaf, in dalathegreat/EV-CANlogs."""
    command(f"run dataset/quiet --seed {seed} --candump quiet.log")
    times_s = defaultdict(list)
    for frame in can.CanutilsLogReader("quiet.log"):
        times_s[frame.arbitration_id].append(frame.timestamp)
    drifts_ppm = defaultdict(list)
    for it in CYCLIC:
        times = times_s[it.frame_id]
        period_s = statistics.linear_regression(range(len(times)), times).slope
        drifts_ppm[it.senders[0]].append((period_s / (it.cycle_time / 1000) - 1) * 1e6)
        errors_us = [(late - early - period_s) * 1e6 for early, late in zip(times, times[1:], strict=False)]
        assert 209 <= statistics.stdev(errors_us) <= 1538
        assert 668 <= statistics.quantiles(map(abs, errors_us), n=100)[98] <= 1810
    for drifts in drifts_ppm.values():
        assert -2369 <= drifts[0] <= 759 and max(drifts) - min(drifts) < 1
    assert len({round(drifts[0]) for drifts in drifts_ppm.values()}) == 5


def test_the_example_detector_catches_flood_and_spoof_and_misses_masquerade(command, rig):
    command("run dataset/quiet dataset/flood dataset/spoof dataset/masquerade --out data --sample 1m")
    files = {path.name.split(".")[0]: path for path in Path("data").glob("*.labels.csv")}
    said = rig.run(sys.executable, ROOT / "examples" / "timing_detector.py", files["quiet"], *files.values())
    marks = re.findall(r"(\w+)\.reference.*caught (\d+) of (\d+) attack frames; (\d+) false", said.stdout)
    caught, attacks, false_alarms = ({mark[0]: int(mark[column]) for mark in marks} for column in (1, 2, 3))
    assert all(caught[kind] > 0.99 * attacks[kind] for kind in ("flood", "spoof"))
    assert caught["masquerade"] == 0 < attacks["masquerade"]
    assert false_alarms["quiet"] == false_alarms["masquerade"] == attacks["quiet"] == 0


@pytest.mark.parametrize("seed", range(2))
def test_every_built_in_scenario_passes_with_real_timing(command, seed):
    assert " 0 failed" in command(f"run --timing real --seed {seed}").stdout


def test_a_hundred_seeded_hours_of_healthy_driving_set_no_code(command):
    """Each hour has six trips, with the key off and on again between them."""
    write("city.csv", (ROOT / "scenarios" / "cycles" / "city.csv").read_text())
    steps = ["{ at = '0s', set = { env.ambient_c = 30, env.sun_wm2 = 600, panel.fan = 4, panel.ac = true } }"]
    for start_s in range(0, 3600, 600):
        steps += [
            f"{{ at = '{start_s}s', set = {{ driver.ignition = 'off' }} }}",
            f"{{ at = '{start_s + 1 + start_s // 150}s', set = {{ driver.ignition = 'run' }} }}",
            f"{{ at = '{start_s + 25}s', drive = 'city.csv' }}",
        ]
    steps += [
        f"{{ at = '1h', expect = '{ecu}.dtcs == none' }}" for ecu in ("acamp", "ecm", "bcm", "ipdm", "meter")
    ]
    steps += ["{ at = '1h', expect = 'error_frames.vcan0 == 0 and load.vcan0 > 5' }"]
    write("hour.toml", f"timing = 'real'\nduration = '1h'\nstep = [{', '.join(steps)}]")
    for first, vehicle in enumerate(acnet.VEHICLES):
        seeds = ",".join(map(str, range(first, 100, len(acnet.VEHICLES))))
        command(f"sweep hour.toml --vehicle {vehicle} --vary seed={seeds} --sample 1h --csv {vehicle}.csv")
    assert sorted(int(row["seed"]) for it in acnet.VEHICLES for row in rows(f"{it}.csv")) == list(range(100))


def test_every_kind_of_frame_passes_and_a_full_queue_is_an_error():
    frames = ["123#R5", "123##1" + "5A" * 64, "1FFFFFFF#0102"]
    _, bus = deserted_bus()
    with bus:
        for sent in python_can_reads(frames):
            bus.send(sent)
            assert bus.recv(1).equals(sent, timestamp_delta=None, check_direction=False)
        with pytest.raises(can.CanOperationError, match="queue is full"):
            for _ in range(65):
                bus.send(message("123#"))


def test_a_python_car_has_the_times_of_the_commands_log(command):
    write(
        "on.toml",
        "duration = '2s'\nstep = [{ at = '0s', set = { driver.ignition = 'run', panel.auto = true } }]",
    )
    command("run on.toml --timing real --seed 7 --candump on.log")
    car = acnet.Car(timing="real", seed=7)
    with can.Bus(interface="acnet", car=car) as bus:
        car.set(RUNNING)
        car.run("2s")
        heard = [f"{it.timestamp:.6f} {notation(it)}" for it in iter(lambda: bus.recv(0), None)]
    assert heard == [f"{it.timestamp:.6f} {notation(it)}" for it in can.CanutilsLogReader("on.log")]
    # Measuring the traffic lives the past again, with the same clocks.
    latency_s = car["worst_latency.EngineData"]
    assert car["rate.EngineData"] in (99, 100, 101) and car["worst_latency.EngineData"] == latency_s


def test_the_tables_of_a_run_and_of_a_sweep_have_the_buses_values(command):
    write("on.toml", "duration = '3s'\nstep = [{ at = '0s', set = { driver.ignition = 'run' } }]")
    command("run on.toml --timing real --csv run.csv")
    command("sweep on.toml --timing real --vary seed=0,1 --csv sweep.csv --html sweep.html")
    last, point = rows("run.csv")[-1], rows("sweep.csv")[0]
    # 310 frames a second, of 111 to 135 bits.
    assert 6.8 < float(last["load.vcan0"]) < 8.4 and last["error_state.ecm"] == "error-active"
    assert point["worst_latency.EngineData.last"] == last["worst_latency.EngineData"] != ""


def test_what_needs_real_timing_or_virtual_time_says_so(command):
    write("load.toml", "duration = '2s'\nstep = [{ at = '2s', expect = 'load.vcan0 < 10' }]")
    assert (
        'load.toml:2: load.vcan0 is measured only with timing = "real"' in command("run load.toml", 2).stderr
    )
    command("run load.toml --timing real")
    with pytest.raises(acnet.Unsupported, match="only with timing"):
        acnet.Car()["load.vcan0"]
    assert "in virtual time" in command("get load.vcan0", 2).stderr
    assert "an attack needs virtual time" in command("run dataset/flood --live", 2).stderr
    assert "real timing, which needs virtual time" in command("check ipdm --timing real --live", 2).stderr


def test_what_a_hunt_finds_with_real_timing_keeps_it(command):
    write(
        "hunt.toml",
        "duration = '5s'\nstep = [{ at = '0s', set = { driver.ignition = 'run' } }]\n"
        "always = [{ expect = 'error_frames.vcan0 == 0' }]\nexplore = { faults = ['plant.can-l-to-ground'] }",
    )
    command("hunt hunt.toml --timing real --runs 50 --found found.toml", 1)
    assert 'timing = "real"' in read("found.toml")
    command("run found.toml", 1)


@pytest.mark.both_buses
def test_a_fault_of_the_can_wires_cuts_a_live_ecu_off_until_it_is_cleared(network):
    network.set(RUNNING)
    network.inject("meter", "can-l-open")
    network.expect("ecm.current_dtcs has U1000 and meter.current_dtcs has U1000", within=SOON)
    network.clear()
    network.expect("ecm.current_dtcs == none and meter.current_dtcs == none", within=SOON)
