"""Diagnostic tools against real processes: udsoncan, python-OBD, the kernel's ISO-TP, and `acnet test`."""

import signal
import subprocess
from contextlib import contextmanager

import isotp
import obd
import pytest
import udsoncan
from rig import PATIENCE_S, SOON, wait_for
from traffic import message
from udsoncan.client import Client
from udsoncan.connections import PythonIsoTpConnection
from udsoncan.exceptions import NegativeResponseException

AMP, IPDM = (0x744, 0x764), (0x74D, 0x76D)
BROKEN_SENSORS = {
    "in-vehicle-sensor-open": "B2579",
    "ambient-sensor-open": "B257C",
    "intake-sensor-short": "B2581",
}
RELAY, AMBIENT_SENSOR = 0x1401, 0x1115


@contextmanager
def scan_tool(rig, ids, **isotp_params):
    address = isotp.Address(txid=ids[0], rxid=ids[1])
    stack = isotp.CanStack(rig.can_bus(), address=address, params=isotp_params)
    config = {"use_server_timing": False, "p2_timeout": PATIENCE_S, "request_timeout": PATIENCE_S}
    config["data_identifiers"] = {0xF190: udsoncan.AsciiCodec(17), AMBIENT_SENSOR: ">h"}
    config["input_output"] = {RELAY: "B"}
    with Client(PythonIsoTpConnection(stack), config=config) as client:
        yield client


def leave_three_codes(network):
    """They are history, so they stay cleared."""
    for fault in BROKEN_SENSORS:
        network.inject("acamp", fault)
    network.expect(f"acamp.dtcs has {' '.join(BROKEN_SENSORS.values())}", within=SOON)
    network.clear()
    network.expect("acamp.current_dtcs == none", within=SOON)


def test_udsoncan_reads_the_codes_that_grpc_shows_and_clears_them(network, rig):
    leave_three_codes(network)
    by_grpc = rig.call("acamp", "Control/ReadDtcs")["dtcs"]
    with scan_tool(rig, AMP, blocksize=1, stmin=5) as amp:
        dtcs = amp.get_dtc_by_status_mask(0xFF).service_data.dtcs
        assert [dtc.id for dtc in dtcs][:3] == [0xA57900, 0xA57C00, 0xA58100]
        assert [dtc.status.get_byte_as_int() for dtc in dtcs] == [dtc["status"] for dtc in by_grpc]
        amp.clear_dtc()
        assert amp.get_dtc_by_status_mask(0xFF).service_data.dtcs == []
    assert network["acamp.dtcs"] == []

    # A padded request of several frames, with an answer of several.
    network.inject("acamp", "ambient-sensor-open")
    network.expect("acamp.ambient_sensor_c == -42", within=SOON)
    with scan_tool(rig, AMP, tx_padding=0x55) as amp:
        values = amp.read_data_by_identifier([0xF190, AMBIENT_SENSOR] * 3).service_data.values
    assert values == {0xF190: "ACNETS1MULAT0R345", AMBIENT_SENSOR: (-420,)}


def ask_obd(rig, command):
    """python-OBD's own request and decoding, with an ELM327's part played here."""
    bus, request = rig.can_bus(), bytes.fromhex(command.command.decode())
    bus.send(message("7DF#" + (bytes([len(request)]) + request).ljust(8, b"\0").hex()))
    lines, missing = [], 1
    while missing > 0:
        frame = bus.recv(PATIENCE_S)
        if frame.arbitration_id == 0x7E8:
            lines.append("7E8" + frame.data.hex().upper())
            if frame.data[0] == 0x10:
                missing += frame.data[1] // 7
                bus.send(message("7E0#3000000000000000"))
            missing -= 1
    return command(obd.protocols.ISO_15765_4_11bit_500k(["7E8064100FFFFFFFF"])(lines)).value


def test_python_obd_reads_the_vin_the_readings_and_a_code_in_every_mode(network, rig):
    network.force({"plant.battery_v": 13.5})
    network.inject("ecm", "pressure-sensor-open")
    network.expect("ecm.dtcs == P0533", within=SOON)
    commands = obd.commands
    assert ask_obd(rig, commands.VIN) == b"ACNETS1MULAT0R345"
    assert ask_obd(rig, commands.OBD_COMPLIANCE) == "OBD-II as defined by the CARB"
    assert ask_obd(rig, commands.CONTROL_MODULE_VOLTAGE).m_as("V") == pytest.approx(13.5, abs=0.05)
    assert ask_obd(rig, commands.AMBIANT_AIR_TEMP).m_as("degC") == 35
    for command in (commands.GET_DTC, commands.GET_CURRENT_DTC):
        assert [code for code, _ in ask_obd(rig, command)] == ["P0533"]
    assert ask_obd(rig, commands.DTC_FREEZE_DTC)[0] == "P0533"
    [stored] = rig.call("ecm", "Control/ReadDtcs")["dtcs"]
    assert ask_obd(rig, commands.DTC_RPM).m_as("rpm") == pytest.approx(
        stored["snapshot"]["ecm.engine_rpm"], abs=1
    )


def test_an_active_test_by_udsoncan_lapses_in_real_time_once_the_tester_has_left(network, rig):
    with scan_tool(rig, IPDM) as ipdm:
        with pytest.raises(NegativeResponseException, match="ServiceNotSupportedInActiveSession"):
            ipdm.io_control(RELAY, 3, [0])
        ipdm.change_session(3)
        ipdm.io_control(RELAY, 3, [0])
        began_s = rig.call("ipdm", "Control/GetState")["time_s"]
    network.expect("plant.clutch == false", within=SOON)
    network.expect("plant.clutch == true", within=SOON)
    state = rig.call("ipdm", "Control/GetState")
    assert state["speed"] > 1 and state["time_s"] - began_s > 3 * state["speed"]


def test_acnet_test_holds_an_output_until_its_time_ctrl_c_or_the_ignition_ends_it(network, rig):
    assert "released" in rig.acnet("test", "bcm", "Defogger-Relay", "on", "--for", "100ms").stdout
    assert network["bcm.defogger_relay"] is False

    test = rig.start("test", "ipdm", "ac_relay", "off", "--for", "1h")
    network.expect("plant.clutch == false", within=SOON)
    test.send_signal(signal.SIGINT)
    assert test.wait(PATIENCE_S) == 0
    assert network["ipdm.ac_relay"] is True

    assert (
        "has no acamp.rear_air_mix_pct"
        in rig.acnet("test", "acamp", "rear_air_mix_pct", "5", status=2).stderr
    )
    assert "has no acamp.mode `all`" in rig.acnet("test", "acamp", "mode", "all", status=2).stderr

    test = rig.start("test", "acamp", "blower_duty_pct", "33", "--for", "1h")
    network.expect("pin.BlowerDrive == 33", within=SOON)
    network["driver.ignition"] = "off"
    assert test.wait(PATIENCE_S) == 1
    assert "is the ignition on?" in test.output()

    rig.kill("ipdm")
    assert "does not answer" in rig.acnet("test", "ipdm", "ac_relay", "on", status=1).stderr


def test_acnet_test_refuses_bad_input_before_it_looks_for_a_network(rig):
    for args, cause in [
        ("ipdm relay on", "It has ac_relay, cooling_fan_pct, ecv_duty_pct"),
        ("ipdm cooling_fan_pct -5", "0 to 100 %"),
        ("ipdm ac_relay on --for 0s", "--for"),
        ("meter speed_kph 1", "no active tests"),
        ("plant clutch on", "no ECU"),
    ]:
        assert cause in rig.acnet("test", *args.split(), status=2).stderr
    assert "ipdm.cooling_fan_pct (0 to 100 %)" in rig.acnet("test", "ipdm").stdout
    assert "acnet up" in rig.acnet("test", "ipdm", "ac_relay", "on", status=1).stderr


class KernelTester:
    """can-utils' isotpsend and isotprecv, on the kernel's own ISO-TP."""

    def __init__(self, rig, ids):
        self.options = ["-s", f"{ids[0]:X}", "-d", f"{ids[1]:X}", rig.link()]
        self.receiver = rig.spawn("stdbuf", "-oL", "isotprecv", "-l", "-b", "1", "-m", "5", *self.options)
        wait_for(lambda: self.send("3E 00") and "7E 00" in self.receiver.output(), "isotprecv to listen")

    def send(self, request):
        return subprocess.run(["isotpsend", *self.options], input=request, text=True, check=True)

    def ask(self, request, response):
        self.send(request)
        self.receiver.wait_for_output(f"\n{response}")


@pytest.mark.vcan
@pytest.mark.kernel_isotp
def test_the_kernels_isotp_reads_a_code_list_clears_it_and_runs_an_active_test(network, rig):
    leave_three_codes(network)
    amp = KernelTester(rig, AMP)
    amp.ask("19 02 FF", "59 02 2F A5 79 00 2E A5 7C 00 2E A5 81 00 2E")
    amp.ask("14 FF FF FF", "54")
    assert not set(network["acamp.dtcs"]) & set(BROKEN_SENSORS.values())

    network.expect("plant.clutch == true", within=SOON)
    present = rig.spawn("cangen", rig.link(), "-I", "74D", "-L", "3", "-D", "023E80", "-g", "200")
    ipdm = KernelTester(rig, IPDM)
    ipdm.ask("10 03", "50 03")
    ipdm.ask("2F 14 01 03 00", "6F 14 01 03 00")
    network.run(7)
    assert network["plant.clutch"] is False
    present.terminate()
    network.expect("plant.clutch == true", within=SOON)


@pytest.mark.vcan
def test_with_the_ecm_stopped_frames_from_can_utils_close_the_relay(network, rig):
    rig.kill("ecm")
    network.expect("pin.AcRelayCoil == false", within=SOON)
    # One frame is good for 2 s, and a slow machine may take that long to look.
    relay = rig.spawn("stdbuf", "-oL", "candump", "-L", f"{rig.link()},625:7FF")
    relay.wait_for_output("625#0000")
    rig.run("cansend", rig.link(), "1F9#0800000000000000")
    relay.wait_for_output("625#0080")
    network.expect("pin.AcRelayCoil == false", within=SOON)

    rig.spawn("cangen", rig.link(), "-I", "1F9", "-L", "8", "-D", "0800000000000000", "-g", "10")
    network.expect("plant.clutch == true", within=SOON)
