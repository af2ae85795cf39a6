"""What `acnet bus` says on each kind of kernel. One virtual machine loses its CAN support, step by step."""

import subprocess

import pytest
from rig import BIN_DIR, ROOT

WITH_VCAN = ROOT / "scripts" / "with-vcan"
pytestmark = pytest.mark.vm

# `show CASE COMMAND…` prints the case, what the command says until it is ready or ends, and its status.
STEPS = r"""
show() {
  echo "== $1"
  shift
  : >/run/said
  "$@" &>/run/said &
  until grep -qx ready /run/said || ! kill -0 $! 2>/dev/null; do sleep 0.1; done
  kill $! 2>/dev/null
  wait $!
  echo "status $?" >>/run/said
  cat /run/said
}
both() {
  show "$@" acnet bus
  show "$1, insisting" "${@:2}" acnet bus --bus socketcan
}
ip link delete vcan0
both "no permission" setpriv --bounding-set=-net_admin
show "links are missing" acnet bus
show "links are there" setpriv --bounding-set=-net_admin acnet bus
show "not CAN" acnet bus --can-interface lo

modprobe slcan
python3 -c 'import os, time; print(os.ttyname(os.openpty()[1]), flush=True); time.sleep(999)' >/run/tty &
until [ -s /run/tty ]; do sleep 0.1; done
slcand "$(cat /run/tty)" serial0
until ip link set serial0 up 2>/dev/null; do sleep 0.1; done
show "hardware" acnet bus --can-interface serial0
show "hardware, allowed" acnet bus --can-interface serial0 --allow-hardware

ip link set vcan1 down
both "link down"
echo /bin/false >/proc/sys/kernel/modprobe
rmmod vcan
both "no vcan"
rmmod can_raw
both "no raw sockets"
rmmod can_isotp can_bcm can_gw can
both "no CAN"
"""


@pytest.fixture(scope="module")
def said():
    available = subprocess.run([WITH_VCAN, "--available"], capture_output=True, text=True)
    if available.returncode != 0:
        pytest.skip(available.stderr.strip())
    command = [WITH_VCAN, "bash", "-c", f'PATH="$0:$PATH"; {STEPS}', BIN_DIR]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return dict(part.split("\n", 1) for part in done.stdout.split("== ")[1:])


@pytest.mark.parametrize(
    ("case", "cause", "cure"),
    [
        ("no permission", "no permission to create vcan0", "sudo ip link add vcan0 up type vcan"),
        ("link down", "the link vcan1 is down", "sudo ip link set vcan1 up"),
        ("no vcan", "has CAN but no vcan module", "sudo modprobe vcan"),
        ("no raw sockets", "has no CAN support", "sudo modprobe -a can_raw vcan"),
        ("no CAN", "has no CAN support", "sudo modprobe -a can_raw vcan"),
    ],
)
def test_auto_falls_back_and_socketcan_fails_with_the_cause_and_the_cure(said, case, cause, cure):
    fallback, failure = said[case], said[f"{case}, insisting"]
    assert "fell back to the hub" in fallback and fallback.endswith("ready\nstatus 0\n")
    assert failure.endswith("status 1\n")
    assert all(text in output for text in (cause, cure) for output in (fallback, failure))


@pytest.mark.parametrize("case", ["links are missing", "links are there", "hardware, allowed"])
def test_auto_takes_the_kernel_when_it_can(said, case):
    assert said[case].startswith("kernel SocketCAN on") and said[case].endswith("ready\nstatus 0\n")


@pytest.mark.parametrize(
    ("case", "cause"), [("not CAN", "not a CAN interface"), ("hardware", "--allow-hardware")]
)
def test_a_wrong_link_is_refused_and_not_replaced_by_the_hub(said, case, cause):
    assert cause in said[case] and said[case].endswith("status 2\n")
