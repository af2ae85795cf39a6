"""The gRPC interface, as grpcurl and grpcio find it by reflection."""

import socket
from contextlib import ExitStack

import grpc
import pytest
from acnet.live import NODES
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from rig import BRISK, GRPCURL, PATIENCE_S, SOON, Rig, codes, wait_for

# With an empty SETTINGS frame.
HTTP2_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])


@pytest.fixture(scope="module")
def shared():
    with Rig() as rig:
        rig.up("--speed", BRISK)
        yield rig


@pytest.fixture(scope="module")
def live(shared):
    return shared.connect()


@pytest.fixture
def net(shared, live):
    """One network for the whole file, with no faults left over."""
    yield shared
    live.clear()


def faults(rig, node):
    return [fault["name"] for fault in rig.call(node, "Control/GetState")["faults"]]


@pytest.mark.both_buses
@pytest.mark.parametrize("node", NODES)
def test_every_port_has_reflection_and_health(net, node):
    listed = net.run(GRPCURL, "-plaintext", f"127.0.0.1:{net.port(node)}", "list").stdout.split()
    own = ["acnet.v1.Control", "acnet.v1.Vehicle"] if node == "plant" else ["acnet.v1.Control"]
    assert [name for name in listed if "reflection" not in name] == [*own, "grpc.health.v1.Health"]
    for service in ("", *own):
        answer = HealthStub(net.channel(node)).Check(HealthCheckRequest(service=service), timeout=PATIENCE_S)
        assert answer.status == HealthCheckResponse.SERVING


def test_a_node_without_its_plant_is_not_serving_and_says_where_faults_are_kept(rig):
    rig.start("ecm").wait_for_output("running")
    answer = HealthStub(rig.channel("ecm")).Check(
        HealthCheckRequest(), wait_for_ready=True, timeout=PATIENCE_S
    )
    assert answer.status == HealthCheckResponse.NOT_SERVING
    assert "the plant keeps" in rig.grpcurl(
        "ecm", "Control/InjectFault", {"name": "high-load"}, "Unavailable"
    )
    rig.grpcurl("ecm", "Control/InjectFault", {"name": "bus-off"})
    assert [fault["name"] for fault in rig.grpcurl("ecm", "Control/ClearFaults")["cleared"]] == ["bus-off"]


@pytest.mark.parametrize("node", NODES)
def test_every_listed_fault_works_bare_and_every_other_is_refused_with_its_reason(net, node):
    listed = net.call(node, "Control/ListFaults")
    assert listed["faults"]
    for name in [fault["name"] for fault in listed["faults"]]:
        net.call(node, "Control/InjectFault", name=name)
        expected = [name, "ac-fuse-blown"] if name == "clutch-wire-shorted" else [name]
        wait_for(lambda expected=expected: faults(net, node) == expected, f"the faults {expected}")
        assert [fault["name"] for fault in net.call(node, "Control/ClearFaults")["cleared"]] == expected
    for other in listed["not_applicable"]:
        assert other["reason"] in net.grpcurl(
            node, "Control/InjectFault", {"name": other["name"]}, "FailedPrecondition"
        )


@pytest.mark.both_buses
def test_refusals_have_their_codes_and_change_nothing(net, live):
    message = net.grpcurl("ecm", "Control/InjectFault", {"name": "high-presure"}, "NotFound")
    assert all(fault["name"] in message for fault in net.call("ecm", "Control/ListFaults")["faults"])
    for bad in ({"params": {"mpa": 99}}, {"params": {"mp": 3}}, {"duration": "soon"}, {"node": "bcm"}):
        net.grpcurl("ecm", "Control/InjectFault", {"name": "high-pressure", **bad}, "InvalidArgument")
    net.grpcurl("ecm", "Control/ClearFaults", {"name": "nothing"}, "NotFound")
    net.grpcurl("ecm", "Control/GetState", {"names": ["ecm.nothing"]}, "NotFound")
    net.grpcurl("ecm", "Control/Reset", {"parked": {}}, "InvalidArgument")
    net.grpcurl("plant", "Control/Reset", {"parked": {"ambient_c": 500}}, "InvalidArgument")
    net.grpcurl("plant", "Control/InjectFault", {"node": "ecm", "name": "bus-off"}, "FailedPrecondition")
    assert faults(net, "ecm") == faults(net, "plant") == []

    for method, bad, code in [
        ("Set", {"driver.sped_kph": 1}, "NotFound"),
        ("Set", {"panel.fan": 8}, "InvalidArgument"),
        ("Set", {"panel.fan": None}, "InvalidArgument"),
        ("Set", {"can.AcOn": True}, "InvalidArgument"),
        ("Set", {"panel.rear_temp_c": 20}, "FailedPrecondition"),
        ("Force", {"plant.engine_rpm": 900}, "InvalidArgument"),
    ]:
        net.grpcurl("plant", f"Vehicle/{method}", {"values": {"env.sun_wm2": 123, **bad}}, code)
    assert live["env.sun_wm2"] != 123
    assert net.call("plant", "Control/GetState")["forced"] == []


def test_an_oversized_request_is_refused(net):
    with pytest.raises(grpc.RpcError) as refusal:
        net.call("ecm", "Control/InjectFault", name="x" * 65_536)
    assert refusal.value.code() == grpc.StatusCode.OUT_OF_RANGE


def test_a_fault_with_a_duration_ends_by_itself(net, live):
    net.grpcurl(
        "ecm", "Control/InjectFault", {"name": "high-pressure", "duration": "3s", "params": {"mpa": 4}}
    )
    live.expect("ecm.pressure_mpa == 4", within=SOON)
    wait_for(lambda: not faults(net, "ecm"), "the fault to end")
    live.expect("ecm.pressure_mpa < 3", within=SOON)


def test_a_broken_wire_is_the_ecus_own_outlasts_its_process_and_ends_with_its_reset(network, rig):
    rig.call("acamp", "Control/InjectFault", name="ambient-sensor-open")
    rig.call("plant", "Control/InjectFault", name="low-charge", params={"severity": 0.1})
    rig.kill("acamp")
    rig.start("acamp")
    rig.wait_until_ready()
    network.expect("acamp.dtcs == B257C", within=SOON)
    assert faults(rig, "acamp") == ["ambient-sensor-open"]
    rig.call("acamp", "Control/Reset")
    assert (faults(rig, "acamp"), faults(rig, "plant"), codes(network, ["acamp"])) == (
        [],
        ["low-charge"],
        {},
    )

    rig.call("plant", "Vehicle/Force", values={"plant.engine_rpm": 1600})
    rig.grpcurl("plant", "Control/Reset", {"parked": {"ambient_c": -5}})
    state = rig.call("plant", "Control/GetState")
    assert (state["faults"], state["forced"], state["values"]["driver.ignition"]) == ([], [], "off")
    assert (state["values"]["plant.cabin_c"], state["values"]["env.humidity_pct"]) == (-5, 50)


def test_panel_actions_in_order_count_as_written(net, live):
    auto, fan = ({"name": "panel.auto", "value": True}, {"name": "panel.fan", "value": 2})
    net.grpcurl("plant", "Vehicle/Set", {"in_order": [auto, fan]})
    live.expect("panel.auto == false", within=SOON)
    net.grpcurl("plant", "Vehicle/Set", {"in_order": [fan, auto]})
    live.expect("panel.auto == true", within=SOON)


def test_streams_are_limited_and_one_that_is_not_read_holds_nothing_up(rig):
    rig.start("meter")
    watch = rig.rpc("meter", "Control/WatchState")
    streams = [watch(interval="10ms") for _ in range(32)]
    assert {next(stream).node for stream in streams} == {"meter"}
    rig.grpcurl("meter", "Control/WatchState", refusal="ResourceExhausted")
    rig.grpcurl("meter", "Control/WatchState", {"interval": "1ms"}, "InvalidArgument")
    times_s = [next(streams[0]).time_s for _ in range(20)]
    assert times_s == sorted(times_s) and times_s[-1] > times_s[0]

    def has_room():
        try:
            return next(watch())
        except grpc.RpcError:
            return None

    streams[1].cancel()
    wait_for(has_room, "the stream's place to be free")


@pytest.mark.parametrize("greeting", [b"", HTTP2_PREFACE], ids=["silent", "after-a-handshake"])
def test_idle_connections_lock_no_client_out_and_end_no_stream(network, rig, greeting):
    stream = rig.rpc("ecm", "Control/WatchState")(interval="2s", values_only=True)
    next(stream)
    with ExitStack() as held:
        for _ in range(300):
            address = ("127.0.0.1", network.port("ecm"))
            held.enter_context(socket.create_connection(address, PATIENCE_S)).sendall(greeting)
        assert rig.status()["healthy"]
        assert next(stream).node == next(stream).node == "ecm"


def test_silent_connections_are_closed_and_those_past_the_limit_first(rig):
    meter = rig.start("meter")
    meter.wait_for_output("running")
    held = [socket.create_connection(("127.0.0.1", rig.port("meter")), PATIENCE_S) for _ in range(129)]
    try:
        assert held[-1].recv(1) == b""
        meter.wait_for_output("128 are open")
        while held[0].recv(1024):
            pass
    finally:
        for connection in held:
            connection.close()
    assert rig.call("meter", "Control/ReadDtcs") == {"dtcs": []}
