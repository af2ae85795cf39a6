"""Extended, remote and CAN FD frames on every way through acnet, as can-utils and python-can see them."""

import shlex
import sys

import acnet
import can
import pytest
from rig import BIN_DIR, EXEC, ROOT, wait_for
from scenario_files import write
from traffic import heard, python_can_reads, receive, send_until, start_bus, write_log

FRAMES = [
    "1FFFFFFF#0102",
    "123#R",
    "123#R5",
    "00000123#R8",
    "123##0",
    "123##1A1",
    "123##2" + "5A" * 12,
    "1FFFFFFF##3" + bytes(range(64)).hex().upper(),
]
COOLING = {"driver.ignition": "run", "panel.fan": 7, "panel.ac": True}


def essence(messages):
    fields = (
        "arbitration_id is_extended_id is_remote_frame is_fd bitrate_switch error_state_indicator dlc data"
    )
    return [[getattr(it, field) for field in fields.split()] for it in messages]


EXPECTED = essence(python_can_reads(FRAMES))


def started_dumps(rig, *commands):
    """Returns a function that waits for so many more frames, and gives the lines that each has printed."""
    dumps = [rig.spawn(*command) for command in commands]
    send_until(rig.can_bus(), ["7FF#"], lambda: all(it.output() for it in dumps))

    def lines_of(dump):
        return [line for line in dump.output().split("\n")[:-1] if " 7FF" not in line]

    def lines(count):
        wait_for(lambda: all(len(lines_of(it)) >= count for it in dumps), f"{count} frames")
        return map(lines_of, dumps)

    return lines


def logged(lines):
    return essence(python_can_reads(line.split()[2] for line in lines))


@pytest.mark.both_buses
@pytest.mark.parametrize("sender", ["cansend", "replay"])
def test_candump_and_dump_show_what_was_sent(rig, sender):
    start_bus(rig)
    candump, dump = [*EXEC, "candump"], [BIN_DIR / "acnet", "dump"]
    lines = started_dumps(rig, [*candump, "-L", "vcan0"], [*dump, "-L"], [*candump, "vcan0"], dump)
    if sender == "replay":
        rig.acnet("replay", write_log(rig, [f"vcan0 {it}" for it in FRAMES]))
    else:
        rig.run(*EXEC, "sh", "-ec", "; ".join(f"cansend vcan0 {it}" for it in FRAMES))
    their_log, our_log, their_screen, our_screen = lines(len(FRAMES))
    assert logged(their_log) == EXPECTED
    assert [line.split()[2] for line in our_log] == FRAMES
    assert our_screen == their_screen


@pytest.mark.both_buses
def test_a_socketcand_client_sends_what_it_can_mark_and_is_spared_what_it_cannot_read(rig):
    start_bus(rig)
    lines = started_dumps(rig, [*EXEC, "candump", "-L", "vcan0"])
    marked = ["123#R5", "00000123#R8", "123##0" + "5A" * 12, "123##0" + "A5" * 32, "123##0" + "FF" * 64]
    with can.Bus(interface="socketcand", channel="vcan0", host="127.0.0.1", port=rig.port("bus")) as client:
        for frame in python_can_reads(marked):
            client.send(frame)
        assert logged(*lines(len(marked))) == essence(python_can_reads(marked))
        rig.acnet("replay", write_log(rig, [f"vcan0 {it}" for it in [*FRAMES, "124#01"]]))
        assert heard(client, 2) == ["1FFFFFFF#0102", "124#01"]


@pytest.mark.vcan
def test_a_link_that_is_classic_refuses_fd_frames_with_the_cure(rig):
    rig.run("ip", "link", "add", rig.link(), "up", "mtu", "16", "type", "vcan")
    start_bus(rig)
    said = rig.acnet("replay", write_log(rig, ["vcan0 123#R", "vcan0 123##1AA"]), status=1).stderr
    assert "line 2" in said and f"ip link set {rig.link()} mtu 72" in said
    assert "mtu 72" in rig.run(*EXEC, "cansend", "vcan0", "123##1AA", status=1).stderr


def test_decode_takes_none_for_the_message_of_its_id(rig):
    frames = ["0000035D#A100000000000000", "35D#R", "35D##3A100000000000000"]
    with can.Logger(log := rig.folder / "python-can.log") as logger:
        for frame in python_can_reads(frames):
            logger(frame)
    assert [line.split(" ", 2)[2] for line in rig.acnet("decode", log).stdout.splitlines()] == frames


def scenario(rig, frames):
    """It sends one of the frames every 50 ms."""
    sends = [f'at = "{50 * place}ms", send = {{ frame = "{it}" }}' for place, it in enumerate(frames, 1)]
    steps = ", ".join(f"{{ {it} }}" for it in sends)
    write(rig.folder / "my.toml", f'duration = "1s"\nstep = [{steps}]\n')
    return rig.folder / "my.toml"


ECHOING_PROGRAM = """
import sys
print("hear vcan0 123,00000123,1FFFFFFF")
for line in sys.stdin:
    word, *rest = line.split()
    if word == "frame" and rest[0] == "vcan0":
        print("frame vcan0", rest[1])
    if word == "step":
        print("wake", int(rest[0]) + 1000, flush=True)
"""


@pytest.mark.parametrize("is_live", [False, True])
def test_a_scenario_sends_them_and_a_program_takes_and_sends_them(rig, is_live):
    write(source := rig.folder / "echo.py", ECHOING_PROGRAM)
    seat, log = "--ecu=meter=" + shlex.join([sys.executable, str(source)]), rig.folder / "run.log"
    if is_live:
        rig.up(seat)
    rig.acnet("run", scenario(rig, FRAMES), "--live" if is_live else seat, "--candump", log)
    ours = [it for it in can.LogReader(log) if it.arbitration_id in (0x123, 0x1FFFFFFF)]
    assert essence(ours[::2]) == essence(ours[1::2]) == EXPECTED


def test_a_python_ecu_takes_and_sends_them():
    class Echo(acnet.Ecu):
        hears_all = True

        def on_message(self, message):
            if message.arbitration_id in (0x123, 0x1FFFFFFF):
                message.channel = "vcan1"
                self.send(message)

        def step(self):
            pass

    car = acnet.Car(ecus={"meter": Echo})
    with car.can_bus("vcan0") as vehicle, car.can_bus("vcan1") as harness:
        harness.set_filters([{"can_id": it, "can_mask": 0x1FFFFFFF} for it in (0x123, 0x1FFFFFFF)])
        for frame in python_can_reads(FRAMES):
            vehicle.send(frame)
            car.run("50ms")
        assert essence(receive(harness, len(FRAMES))) == EXPECTED


@pytest.mark.both_buses
def test_the_package_sends_and_hears_them_on_a_live_network(network, rig):
    with network.can_bus("vcan0") as listener, rig.connect().can_bus("vcan0") as sender:
        listener.set_filters([{"can_id": it, "can_mask": 0x1FFFFFFF} for it in (0x123, 0x1FFFFFFF)])
        for frame in python_can_reads(FRAMES):
            sender.send(frame)
        assert essence(receive(listener, len(FRAMES))) == EXPECTED


def disguised(frame):
    """A classic data frame's ID and data in each of the other kinds."""
    frame_id, data = frame.split("#")
    return [f"00000{frame}", f"{frame_id}#R{len(data) // 2}", f"{frame_id}##0{data}"]


@pytest.mark.parametrize(
    "ipdm", [None, BIN_DIR / "ecu-ipdm", "ipdm", "ipdm.fmu"], ids=["own", "program", "C", "FMU"]
)
def test_an_ecu_ignores_those_that_have_its_ids(c_ipdm, ipdm):
    ecus = {"ipdm": str(c_ipdm / ipdm)} if ipdm else {}
    tester_present = "74D#023E00CCCCCCCCCC"
    with acnet.Car(ecus=ecus) as car, car.can_bus("vcan0") as bus:
        car.set(COOLING)
        car.run("2s")
        bus.set_filters([{"can_id": 0x76D, "can_mask": 0x7FF}])
        for frame in disguised(tester_present):
            car.send(frame)
        assert bus.recv(1) is None
        car.send(tester_present)
        assert bus.recv(1).data[:3] == b"\x02\x7e\x00"


def test_no_value_follows_them(car):
    speed = "280#0000000027100000"
    car.set(COOLING)
    car.run("2005ms")

    def speeds_after(frame):
        car.send(frame)
        car.run("2ms")
        return car["can.VehicleSpeed"], car["ecm.speed_kph"]

    assert [speeds_after(it) for it in disguised(speed)] == [(0, 0)] * 3
    assert speeds_after(speed) == (100, 100)


def test_the_python_example_ignores_them():
    ac_on = "35D#A100000000000000"
    ecm = shlex.join([sys.executable, str(ROOT / "examples" / "ecm.py")])
    with acnet.Car(ambient_c=35, ecus={"ecm": ecm, "bcm": None}) as car:
        car.set(COOLING)
        car.run("3s")

        def request_after(frame):
            car.send(frame)
            car.run("30ms")
            return car["can.CompressorRequest"]

        assert not any(map(request_after, disguised(ac_on)))
        assert request_after(ac_on)
        assert all(map(request_after, disguised("35D#0000000000000000")))


class FdAnswer(acnet.Ecu):
    """It refuses each request in a CAN FD frame, and then answers it in a classic one."""

    def on_message(self, message):
        if message.arbitration_id == 0x74D:
            for data, is_fd in [(b"\x03\x7f\x3e\x11", True), (b"\x02\x7e\x00", False)]:
                self.send(can.Message(arbitration_id=0x76D, is_extended_id=False, data=data, is_fd=is_fd))

    def step(self):
        pass


def test_the_udsoncan_connection_ignores_them():
    with acnet.Car(ecus={"ipdm": FdAnswer}).uds("ipdm") as tester:
        tester.send(b"\x3e\x00")
        assert tester.wait_frame(0.05) == b"\x7e\x00"


@pytest.mark.parametrize(("refusal", "is_taken"), [("76D#037F1022", True), ("76D##0037F1022", False)])
@pytest.mark.acnet(ecus={"ipdm": None})
def test_the_scan_tool_ignores_them(network, rig, refusal, is_taken):
    with network.can_bus("vcan0") as bus:
        bus.set_filters([{"can_id": 0x76D, "can_mask": 0x7FF}])
        rig.start("replay", write_log(rig, [f"vcan0 {refusal}"] * 30_000))
        receive(bus, 1)
    said = rig.acnet("test", "ipdm", "ac_relay", "off", status=1).stderr
    assert ("refuses with code 22" in said, "not answer" in said) == (is_taken, not is_taken), said


def test_the_dashboard_gives_them_rows_of_their_own(network, page):
    page.open(network)
    for frame in ["280#R8", "280##1" + "00" * 63 + "A5"]:
        network.send(frame)
    for row in ["MeterSpeed", "remote frame.*DLC 8", "CAN FD frame.*(00){63}A5BRS 1ESI 0"]:
        page.expect('tr[data-id="280"]', row)
