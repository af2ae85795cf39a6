"""python-can and udsoncan on a car in virtual time, where a timeout of a day passes in a moment."""

import gc

import acnet
import can
import cantools
import pytest
from rig import ROOT
from udsoncan import AsciiCodec, configs
from udsoncan.client import Client
from udsoncan.exceptions import NegativeResponseException, TimeoutException

COOLING = {"driver.ignition": "run", "panel.fan": 7, "panel.ac": True}
DAY_S = 24 * 3600
pytestmark = pytest.mark.acnet(ambient_c=35)


@pytest.fixture
def bus(car):
    with can.Bus(interface="acnet", channel="vcan0", car=car) as bus:
        yield bus


def frame(frame_id, data=b"", **options):
    return can.Message(arbitration_id=frame_id, data=data, is_extended_id=frame_id > 0x7FF, **options)


def drain(bus):
    return list(iter(lambda: bus.recv(0), None))


def essence(messages):
    return [(round(it.timestamp, 3), it.arbitration_id, bytes(it.data)) for it in messages]


@pytest.mark.parametrize("way", ["recv", "run, then recv", "notifier"])
def test_the_frames_are_those_of_the_commands_log(rig, car, bus, way):
    log = rig.folder / "run.log"
    rig.acnet("run", "high-pressure", "--vehicle", "reference", "--candump", log)
    logged = [message for message in can.LogReader(log) if message.timestamp <= 10]

    car.set(COOLING)
    heard = []
    if way == "recv":
        while len(heard) < len(logged):
            heard.append(bus.recv())
            assert car.time_s == heard[-1].timestamp
    elif way == "notifier":
        with can.Notifier(bus, [heard.append]):
            car.run(10)
        assert car.time_s == 10
    else:
        car.run(10)
        heard = drain(bus)
    assert essence(heard) == essence(logged) and len(heard) > 3000


def test_cantools_reads_the_harness(car):
    dbc = cantools.database.load_file(ROOT / "dbc" / "vcan1.dbc")
    car.set(COOLING)
    car.run(5)
    with car.can_bus("vcan1", can_filters=[{"can_id": 0x380, "can_mask": 0x7FF}]) as pins:
        message = pins.recv(1)
    assert dbc.decode_message(message.arbitration_id, message.data)["AcRelayCoil"] == 1
    assert (message.channel, message.is_rx, message.is_extended_id) == ("vcan1", True, False)


def test_frames_that_came_before_a_filter_do_not_end_a_wait(car, bus):
    car.send("123#")
    car.run(1)
    car.set(COOLING)
    bus.set_filters([{"can_id": 0x625, "can_mask": 0x7FF}])
    assert bus.recv(1).arbitration_id == 0x625


def test_a_timeout_is_simulated_time(car, bus):
    assert (bus.recv(0), car.time_s) == (None, 0)
    assert (bus.recv(0.0004), car.time_s) == (None, 0.001)
    assert (bus.recv(DAY_S), car.time_s) == (None, DAY_S + 0.001)


def test_others_hear_a_frame_and_its_sender_only_if_it_asks_to(car, bus):
    with car.can_bus(receive_own_messages=True) as echoing:
        bus.send(frame(0x123, b"a"))
        echoing.send(frame(0x18FF0001, b"b"))
        assert [(it.arbitration_id, it.is_extended_id) for it in drain(bus)] == [(0x18FF0001, True)]
        assert [(bytes(it.data), it.is_rx) for it in drain(echoing)] == [(b"a", True), (b"b", False)]


@pytest.mark.acnet(ecus={"meter": None})
def test_a_periodic_frame_goes_by_the_cars_clock_and_has_its_effect(car, bus):
    dbc = cantools.database.load_file(ROOT / "dbc" / "vcan0.dbc")
    car.set(COOLING)
    task = bus.send_periodic(frame(0x280, dbc.encode_message(0x280, {"VehicleSpeed": 100})), 0.02)
    car.expect("ecm.speed_kph == 100 and period.MeterSpeed == 0.02", within="100ms", hold="1m")
    task.modify_data(frame(0x280, dbc.encode_message(0x280, {"VehicleSpeed": 50})))
    car.expect("ecm.speed_kph == 50", within="100ms")
    task.stop()
    car.expect("age.MeterSpeed > 5", within="5.1s")
    task.start()
    car.expect("age.MeterSpeed < 0.02", within="1ms")


def test_a_periodic_task_keeps_its_grid_its_duration_and_its_callback(car, bus):
    def count(message):
        message.data[0] += 1

    with car.can_bus() as sender:
        sender.send_periodic(frame(0x123, b"\0"), 0.0025, duration=0.01, modifier_callback=count)
        car.run(1)
    assert [(it.timestamp, it.data[0]) for it in drain(bus)] == [(0, 1), (0.003, 2), (0.005, 3), (0.008, 4)]


def test_a_task_goes_on_though_nobody_holds_its_bus(car, bus):
    car.can_bus().send_periodic(frame(0x123), 0.1)
    gc.collect()
    car.run(1)
    assert len(drain(bus)) == 11


def test_a_notifier_on_a_thread_safe_bus_leaves_the_clock_alone(car):
    car.set(COOLING)
    heard = []
    with (
        can.ThreadSafeBus(interface="acnet", channel="vcan0", car=car) as bus,
        can.Notifier(bus, [heard.append]),
    ):
        assert (bus.recv(1), car.time_s) == (None, 0)
        car.run(1)
    assert car.time_s == 1 and 0.99 < heard[-1].timestamp <= 1


def test_frames_that_found_no_room_are_not_lost_in_silence(car, bus):
    car.set(COOLING)
    car.run("2h")
    with pytest.raises(can.CanOperationError, match="frames were lost unread"):
        bus.recv(0)
    assert bus.recv(0).timestamp > 3600


def test_what_the_buses_cannot_carry_is_refused(car, bus):
    for message in [
        frame(1, bytes(9)),
        frame(1, bytes(65), is_fd=True),
        frame(1, is_remote_frame=True, dlc=9),
        frame(1, is_remote_frame=True, is_fd=True),
        frame(1, is_error_frame=True),
        frame(1 << 29),
    ]:
        with pytest.raises(can.CanOperationError):
            bus.send(message)
    with pytest.raises(can.CanInitializationError, match="needs car="):
        can.Bus(interface="acnet", channel="vcan0")
    with pytest.raises(acnet.BadInput, match="vcan0 and vcan1"):
        car.can_bus("can0")
    car.close()
    with pytest.raises(can.CanOperationError, match="shut down"):
        bus.recv(1)


@pytest.fixture
def tester(car):
    car.set(COOLING)
    car.run(5)
    config = configs.default_client_config | {"data_identifiers": {0xF190: AsciiCodec(17), 0x1115: ">h"}}
    with Client(car.uds("acamp"), config) as tester:
        yield tester


def test_udsoncan_reads_codes_and_long_replies(car, tester):
    assert tester.read_data_by_identifier_first(0xF190) == "ACNETS1MULAT0R345"
    car.inject("acamp", "ambient-sensor-open")
    car.run(3)
    [dtc] = tester.get_dtc_by_status_mask(0xFF).service_data.dtcs
    assert (dtc.id, dtc.status.test_failed) == (0xA57C00, True)
    assert tester.read_data_by_identifier_first(0x1115) == (-420,)
    assert car.time_s < 8.1


def test_a_long_request_is_sent_in_parts(tester):
    tester.conn.send(b"\x22" + b"\xf1\x90" * 20)
    assert tester.conn.wait_frame(1) == b"\x62" + b"\xf1\x90ACNETS1MULAT0R345" * 20


def test_a_session_lapses_and_a_dead_ecu_times_out_in_simulated_time(car, tester):
    tester.change_session(3)
    car.run(6)
    with pytest.raises(NegativeResponseException, match="0x7f"):
        tester.start_routine(0x3101)

    car.inject("acamp", "power-loss")
    before_s = car.time_s
    with pytest.raises(TimeoutException):
        tester.tester_present()
    assert car.time_s - before_s == pytest.approx(tester.session_timing.p2_server_max)
    assert tester.conn.wait_frame(DAY_S) is None


def test_response_pending_stretches_a_request_only_to_its_timeout():
    class Slow(acnet.Ecu):
        period = 1

        def step(self):
            self.send(frame(0x76D, b"\x02\x7e\x00" if self.time_s == 30 else b"\x03\x7f\x3e\x78"))

    car = acnet.Car(ecus={"ipdm": Slow})
    with Client(car.uds("ipdm")) as tester, pytest.raises(TimeoutException):
        tester.tester_present()
    assert car.time_s == configs.default_client_config["request_timeout"]
    with Client(car.uds("ipdm", request_timeout=60), request_timeout=60) as tester:
        assert tester.tester_present().positive and car.time_s == 30
