"""The network keeps running, or says why not."""

import os
import random
import signal
import time

import psutil
import pytest
from acnet import ECUS
from acnet.live import NODES, PORTS, is_free
from rig import BRISK, PATIENCE_S, SOON, codes, wait_for

ENGINE_DATA = 0x180  # every 10 ms


def stamps_s(bus, count):
    """When the hub or the kernel saw each of the next frames of the ECM's fastest message."""
    stamps = []
    while len(stamps) < count:
        frame = bus.recv(PATIENCE_S)
        if frame.arbitration_id == ENGINE_DATA:
            stamps.append(frame.timestamp)
    return stamps


def assert_no_burst(stamps):
    # A late node makes up for 100 ms at most; the rest is room for a loaded machine.
    assert stamps[-1] - stamps[0] > 0.01 * len(stamps) - 0.3


def outage(rig, cut, mend):
    network = rig.connect()
    network.expect("plant.clutch == true", within=SOON)
    cut()
    network.expect("plant.clutch == false", within=SOON)
    assert "it has no bus" in rig.acnet("status", status=1).stderr
    mend()
    assert_no_burst(stamps_s(rig.can_bus(), 60))
    rig.wait_until_ready()
    network.expect("plant.clutch == true", within=SOON)


def test_nodes_come_back_after_the_hub_with_no_stale_frames(rig):
    bus = rig.start_each()["bus"]
    outage(rig, bus.kill, lambda: rig.start("bus").wait_for_output("ready"))


@pytest.mark.vcan
def test_nodes_come_back_after_vcan0_went_down(rig):
    rig.up()
    outage(rig, *[lambda to=to: rig.run("ip", "link", "set", rig.link(), to) for to in ("down", "up")])


@pytest.mark.both_buses
def test_a_stopped_node_wakes_with_no_burst_and_no_code_of_its_own(rig):
    def own_time_s():
        return rig.call("ecm", "Control/GetState", values_only=True)["time_s"]

    up = rig.up()
    network = rig.connect()
    network.expect("plant.clutch == true", within=SOON)
    pid, slept_at_s = rig.pid("ecm"), own_time_s()
    os.kill(pid, signal.SIGSTOP)
    network.run(10)
    assert not network["plant.clutch"]
    bus, woken_at = rig.can_bus(), time.monotonic()
    os.kill(pid, signal.SIGCONT)
    assert_no_burst(stamps_s(bus, 60))
    assert own_time_s() - slept_at_s < time.monotonic() - woken_at + 1
    network.expect("plant.clutch == true", within=SOON)
    assert network["ecm.dtcs"] == []
    assert "stood still" in up.output()


@pytest.mark.both_buses
def test_without_the_plant_the_ecus_fail_safe_and_status_says_why(network, rig):
    rig.kill("plant")
    # `expect` goes by the plant's clock.
    for name in ("ipdm.ac_relay", "ecm.compressor_request", "acamp.blower_on"):
        wait_for(lambda name=name: network[name] is False, f"{name} to be false")
    status = rig.acnet("status", status=1)
    assert "The plant does not answer" in status.stdout
    assert "the ECM runs, but it does not hear the plant" in status.stderr

    rig.start("plant", "--speed", BRISK)
    rig.wait_until_ready()
    network.expect("plant.clutch == true", within=SOON)
    assert codes(network) == {}


def test_a_node_that_cannot_keep_up_says_so(rig):
    up = rig.up("--speed", "10", "--without", "acamp,ecm,bcm,ipdm,meter")
    plant = psutil.Process(rig.pid("plant"))

    def starve():
        plant.suspend()
        time.sleep(0.1)
        plant.resume()
        return "cannot keep up with --speed 10" in up.output()

    wait_for(starve, "the warning")
    assert "the plant cannot keep up" in rig.acnet("status").stdout


def test_a_starved_network_slows_down_and_sets_no_code(rig):
    running, draw = rig.up("--speed", "100"), random.Random(1)
    family = [it for it in psutil.Process(running.pid).children() if "dashboard" not in it.cmdline()]
    network = rig.connect()
    network.expect("plant.clutch == true", within=SOON)
    for process in draw.choices(family, k=40):
        process.suspend()
        time.sleep(0.1)
        process.resume()
        network.run(1)
    assert codes(network) == {}


def test_codes_and_their_snapshots_outlast_a_kill_but_not_a_clear_or_the_network(rig):
    def stored():
        return rig.call("acamp", "Control/ReadDtcs")["dtcs"]

    def restart():
        rig.kill("acamp")
        rig.start("acamp")
        rig.wait_until_ready()

    def set_a_code():
        network = rig.connect()
        network.inject("acamp", "ambient-sensor-open")
        network.expect("acamp.dtcs == B257C", within=SOON)
        network.clear()
        network.expect("acamp.current_dtcs == none", within=SOON)

    up = rig.up("--speed", BRISK)
    set_a_code()
    before = stored()
    restart()
    assert stored() == before and before[0]["snapshot"]["acamp.ambient_sensor_c"] == -42
    rig.acnet("dtc", "--clear")
    restart()
    assert stored() == []

    set_a_code()
    up.kill()
    rig.kill("acamp")
    wait_for(lambda: all(is_free(rig.port(name)) for name in PORTS), "the network to end")
    rig.up()
    assert codes(rig.connect()) == {}


def test_200_kills_restarts_and_injections_leave_a_healthy_network_with_flat_memory(rig):
    draw = random.Random(1)
    running = rig.start_each()
    network = rig.connect()
    catalogue = [
        (node, it["name"]) for node in NODES for it in rig.call(node, "Control/ListFaults")["faults"]
    ]
    # The hub and these two live through it all, so that a leak would show.
    survivors = ["bus", "plant", "ipdm"]
    mortal = [ecu for ecu in ECUS if ecu not in survivors]

    def shake(steps):
        for _ in range(steps):
            node, fault = draw.choice(catalogue)
            if draw.random() < 0.5:
                rig.call(node, "Control/InjectFault", name=fault, duration="300ms")
            else:
                victim = draw.choice(mortal)
                running[victim].kill()
                running[victim].wait()
                running[victim] = rig.start(victim)
        rig.wait_until_ready()
        return {name: psutil.Process(running[name].pid) for name in survivors}

    def footprint(processes):
        return {
            name: (it.memory_info().rss - it.memory_info().shared, it.num_fds())
            for name, it in processes.items()
        }

    before, after = footprint(shake(50)), footprint(shake(150))
    for name in survivors:
        assert after[name][0] - before[name][0] < 2**20, f"{name} grew from {before[name]} to {after[name]}"
        assert after[name][1] - before[name][1] <= len(ECUS), (
            f"{name} keeps sockets: {before[name]}, {after[name]}"
        )

    network.clear()
    network.expect("plant.clutch == true", within=SOON)
    for ecu in ECUS:
        network.expect(f"{ecu}.current_dtcs == none", within=SOON)
    assert rig.status()["healthy"]
