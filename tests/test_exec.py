"""`acnet exec` as a way to start a program, and what it refuses. test_socket_behaviour.py has the sockets."""

import os
import pty
import re
import shutil
import signal
import socket
import subprocess
import sys

import psutil
import pytest
from c_programs import compile_sockets
from rig import BIN_DIR, EXEC, PATIENCE_S, SOON, is_gone, wait_for
from terminal import Terminal
from traffic import heard, message, send_until, start_bus

ACNET = BIN_DIR / "acnet"


@pytest.fixture
def bus(rig):
    start_bus(rig)
    return rig


def test_stock_tools_see_and_steer_the_car(network, rig):
    dump = rig.run(*EXEC, "candump", "-L", "-n", "1", "vcan0,625:7FF").stdout
    assert dump.endswith(" vcan0 625#008000000000\n")
    rig.kill("ecm")
    network.expect("plant.clutch == false", within=SOON)
    rig.spawn(*EXEC, "cangen", "vcan0", "-I", "1F9", "-L", "8", "-D", "0800000000000000", "-g", "10")
    network.expect("plant.clutch == true", within=SOON)


@pytest.mark.parametrize(
    ("script", "status"),
    [("true", 0), ("exit 42", 42), ("kill -SEGV $$", -signal.SIGSEGV), ("kill -PIPE $$", -signal.SIGPIPE)],
)
def test_its_status_is_the_programs(bus, script, status):
    assert bus.run(*EXEC, "sh", "-c", f"ulimit -c 0; {script}", status=status).stderr == ""


def test_the_program_has_the_callers_input_arguments_and_variables(bus):
    bus.env["LD_PRELOAD"] = "libm.so.6"
    script = 'cat; printf "%s|" "$@" "${LD_PRELOAD#*:}" "${ACNET_HOST-none}"'
    words = ["sh", "-c", script, "sh", "--bus", "--", "a b", b"\xff"]
    done = subprocess.run([*EXEC, *words], env=bus.env, input=b"in|", capture_output=True)
    assert (done.stdout, done.stderr) == (b"in|--bus|--|a b|\xff|libm.so.6|none|", b"")


def test_a_typed_setting_also_holds_for_acnet_commands_inside(bus):
    del bus.env["ACNET_BUS"], bus.env["ACNET_PORT_OFFSET"]
    bus.acnet("exec", "--port-offset", str(bus.offset), "--", ACNET, "dump", "-n", "0")


def test_a_missing_program_or_network_is_named(rig):
    assert "is `acnet up` or `acnet bus` running?" in rig.run(*EXEC, "true", status=1).stderr
    start_bus(rig)
    assert "cannot run no-such-program: No such file" in rig.run(*EXEC, "no-such-program", status=127).stderr
    assert "Permission denied" in rig.run(*EXEC, __file__, status=126).stderr
    assert "<PROGRAM>" in rig.acnet("exec", status=2).stderr


def test_a_signal_reaches_the_program_which_can_still_send(bus):
    listener = bus.can_bus()
    script = 'trap "cansend vcan0 123#; exit 7" TERM; echo ready; while :; do sleep 0.05; done'
    program = bus.spawn(*EXEC, "sh", "-c", script)
    program.wait_for_output("ready")
    program.terminate()
    assert (program.wait(PATIENCE_S), heard(listener, 1)) == (7, ["123#"])


COUNTS_INTERRUPTS = """
import signal, subprocess
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGUSR1])
print("ready", flush=True)
signal.sigwait([signal.SIGINT])
print("interrupted", flush=True)
signal.sigwait([signal.SIGUSR1])
subprocess.run(["cansend", "vcan0", "123#"], check=True)
exit(len(signal.sigpending()))
"""


def test_ctrl_c_reaches_the_program_once(bus):
    terminal, theirs = pty.openpty()
    command = ["setsid", "--ctty", *EXEC, sys.executable, "-c", COUNTS_INTERRUPTS]
    with subprocess.Popen(command, env=bus.env, stdin=theirs, stdout=subprocess.PIPE, text=True) as program:
        assert program.stdout.readline() == "ready\n"
        # A second interrupt, passed on late, would not merge with the first.
        program.send_signal(signal.SIGSTOP)
        os.write(terminal, b"\x03")
        assert program.stdout.readline() == "interrupted\n"
        program.send_signal(signal.SIGCONT)
        program.send_signal(signal.SIGUSR1)
    assert program.returncode == 0
    os.close(terminal)
    os.close(theirs)


def test_a_warning_does_not_hang_a_terminal_that_stops_background_output(rig):
    server = start_bus(rig)
    with Terminal(rig.env) as terminal:
        terminal.type(f"stty tostop; {ACNET} exec -- candump vcan0")
        rig.spawn(*EXEC, "cangen", "vcan0", "-I123", "-g10")
        terminal.wait_for("123")
        server.kill()
        status, output = terminal.finish()
    assert status == 1 and "lost vcan0" in output and "read: Network is down" in output


def test_kill_9_leaves_no_process(bus):
    program = bus.spawn(*EXEC, "sh", "-c", "echo ready; exec candump vcan0")
    program.wait_for_output("ready")
    family = psutil.Process(program.pid).children(recursive=True)
    program.kill()
    wait_for(lambda: len(family) == 2 and all(map(is_gone, family)), f"{family} to end")


def test_what_a_script_leaves_running_keeps_the_buses(bus):
    go, log = bus.folder / "go", bus.folder / "late.log"
    script = f"(until [ -e {go} ]; do sleep 0.05; done; candump -L -n 1 vcan0) >{log} 2>&1 & echo $PPID"
    supervisor = psutil.Process(int(bus.run(*EXEC, "sh", "-c", script).stdout))
    go.touch()
    send_until(bus.can_bus(), ["123#45"], lambda: is_gone(supervisor))
    assert log.read_text().endswith(" vcan0 123#45\n")


@pytest.mark.both_buses
def test_acnets_own_commands_and_a_second_exec_work_inside(bus):
    inner = bus.spawn(*EXEC, *EXEC, "candump", "-n", "1", "vcan1")
    own = bus.spawn(*EXEC, ACNET, "dump", "-n", "1", "vcan1")
    send_until(bus.can_bus("vcan1"), ["123#45"], lambda: None not in (inner.poll(), own.poll()))
    assert inner.output() == own.output() == "  vcan1  123   [1]  45\n"


def test_it_needs_no_root_and_no_folder_to_write_to(bus):
    listener = bus.can_bus()
    bus.folder.chmod(0o755)
    acnet = shutil.copy(ACNET, bus.folder / "a c:net")
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if os.geteuid() == 0 else []
    bus.run(*nobody, "env", "HOME=/none", "TMPDIR=/none", acnet, "exec", "cansend", "vcan0", "123#")
    assert heard(listener, 1) == ["123#"]
    assert "sudo acnet exec -- PROGRAM" in bus.run(*nobody, acnet, "exec", "su", status=2).stderr


@pytest.mark.parametrize("flag", ["-static", "-static-pie"])
def test_a_static_program_is_refused_with_the_way_round(bus, flag):
    refusal = bus.run(*EXEC, compile_sockets(bus.folder, flag), "links", status=2).stderr
    assert "is statically linked" in refusal and "Link it dynamically" in refusal


def test_a_program_built_with_sanitizers_runs(bus):
    sockets = compile_sockets(bus.folder, "-fsanitize=address,undefined")
    for case in ("every_call", "timestamps"):
        assert bus.run(*EXEC, sockets, case).stderr == ""


PERIODIC = """
import can, sys, time
with can.Bus(interface="socketcan", channel="vcan0") as bus:
    bus.send_periodic(can.Message(arbitration_id=1), 0.01, modifier_callback=eval(sys.argv[1]))
    time.sleep(600)
"""


def test_isotp_and_bcm_fail_at_once_and_the_way_round_works(bus):
    assert "isotp.CanStack" in bus.run(*EXEC, "isotprecv", "-s1", "-d2", "vcan0", status=1).stderr
    assert "modifier_callback" in bus.run(*EXEC, sys.executable, "-c", PERIODIC, "None", status=1).stderr
    listener = bus.can_bus()
    bus.spawn(*EXEC, sys.executable, "-c", PERIODIC, "lambda _: None")
    assert heard(listener, 3) == ["00000001#"] * 3


def test_an_error_frame_is_refused(bus):
    assert "error frames need" in bus.run(*EXEC, "cansend", "vcan0", "20000004#00", status=1).stderr


def test_stdio_is_refused_where_it_would_misread(bus):
    assert (
        "use read or recv" in bus.run(*EXEC, compile_sockets(bus.folder), "reads_by_stdio", status=1).stderr
    )


def test_a_gap_in_what_was_read_is_reported(bus):
    done = bus.run(*EXEC, compile_sockets(bus.folder), "slow_reader")
    _, usual, _, small = done.stdout.split()
    for kept in (usual, small):
        assert f"a socket on vcan0 lost {1500 - int(kept)} frames" in done.stderr


ONLY_SENDS = """
import can, time
with can.Bus(interface="socketcan", channel="vcan0") as bus:
    for _ in range(20):
        bus.send(can.Message())
        time.sleep(0.03)
"""


def test_a_program_that_only_sends_on_a_busy_bus_gets_no_warning(bus):
    bus.spawn(*EXEC, "cangen", "vcan0", "-g0.2")
    assert bus.run(*EXEC, sys.executable, "-c", ONLY_SENDS).stderr == ""


def test_a_flood_is_counted_and_ends_no_reader(bus):
    flood, dump = 600_000, bus.spawn(*EXEC, "candump", "-d", "vcan0")
    with socket.create_connection(("127.0.0.1", bus.port("bus"))) as client:
        client.sendall(b"< open vcan0 >")

        def is_heard(identifier):
            client.sendall(f"< send {identifier} 0 >".encode())
            return f" {identifier} " in dump.output() or dump.poll() is not None

        wait_for(lambda: is_heard("7FF"), "candump")
        client.sendall(b"< send 100 0 >" * flood)
        wait_for(lambda: is_heard("101"), "the flood to end")
    assert dump.poll() is None
    dropped = sum(map(int, re.findall(r"dropped (\d+) CAN", dump.output())))
    # Some of the closing frames may have been dropped, too.
    assert flood <= dump.output().count(" 100 ") + dropped < flood + 1000


def test_a_large_receive_buffer_holds_a_burst(bus):
    dump = bus.spawn(*EXEC, "sh", "-c", "echo $$; exec candump -r 200000 -L vcan0")
    sender = bus.can_bus()
    send_until(sender, ["7FF#"], lambda: "7FF#" in dump.output())
    candump = psutil.Process(int(dump.output().split()[0]))
    candump.suspend()
    bus.run(*EXEC, "cangen", "vcan0", "-I100", "-g0.5", "-n450")
    sender.send(message("101#"))
    candump.resume()
    dump.wait_for_output("101#")
    assert dump.output().count(" 100#") == 450
