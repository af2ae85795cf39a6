"""What the package does not give tests and benchmarks: single processes, and outside clients."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self, TypeVar

import can
import grpc
import psutil
from acnet import ECUS, BaseCar, LiveCar, _programs, connect
from acnet.live import NODES, PORTS, FreePorts, is_free
from google.protobuf import json_format, message_factory
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

ROOT = Path(__file__).resolve().parent.parent
BIN_DIR = _programs.folder()
EXEC = [BIN_DIR / "acnet", "exec", "--"]
GRPCURL = shutil.which("grpcurl") or ROOT / ".tools" / "bin" / "grpcurl"
ON_KERNEL = os.environ.get("ACNET_TEST_BUS") == "socketcan"
# The kernel may be an emulated one, which is many times slower.
PATIENCE_S = 180 if ON_KERNEL else 30
# Stories that span many simulated seconds run this fast. At 4, a node may be held up for half a second.
BRISK = "1" if ON_KERNEL else "4"
# Simulated seconds, for an expectation that sets no bound of its own.
SOON = PATIENCE_S * int(BRISK)

T = TypeVar("T")


def wait_for(condition: Callable[[], T], what: str | Callable[[], str], timeout_s: float = PATIENCE_S) -> T:
    """Returns the first true result of `condition`."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {timeout_s} s for {what() if callable(what) else what}"
        time.sleep(0.03)
    return result


def codes(car: BaseCar, ecus: Iterable[str] = ECUS) -> dict[str, list[str]]:
    """The stored codes of those ECUs that have any."""
    return {ecu: stored for ecu in ecus if (stored := car[f"{ecu}.dtcs"])}


def delete_links(offset: int) -> None:
    """The kernel's links outlast the network that made them."""
    for number in (offset, offset + 1) if ON_KERNEL else ():
        subprocess.run(["ip", "link", "delete", f"vcan{number}"], capture_output=True)


def is_gone(process: psutil.Process) -> bool:
    try:
        return bool(process.status() == psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return True


class Process(subprocess.Popen[bytes]):
    """A process whose standard output and error go to one file."""

    def __init__(self, command: list[str], env: dict[str, str], log: Path) -> None:
        self.log = log
        with log.open("wb") as file:
            super().__init__(command, env=env, stdin=subprocess.DEVNULL, stdout=file, stderr=file)

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def wait_for_output(self, text: str) -> None:
        wait_for(lambda: self.poll() is not None or text in self.output(), f"`{text}` in {self.log}")
        assert text in self.output(), f"it ended with {self.returncode}, and no `{text}`:\n{self.output()}"


class Rig:
    """It aims at the network of that port offset, or else at free ports. Leaving it ends what it started."""

    def __init__(self, offset: int | None = None) -> None:
        self._cleanup = ExitStack()
        # These are closed first: python-can spins once its server has gone.
        self._clients = ExitStack()
        self.folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="acnet-")))
        self.offset = self._claim_offset() if offset is None else offset
        self.processes: list[Process] = []
        self._channels: dict[str, grpc.Channel] = {}
        self._pool: DescriptorPool | None = None
        # Pass this to any program that is to find the network.
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("ACNET_")} | {
            "ACNET_PORT_OFFSET": str(self.offset),
            "ACNET_BUS": "socketcan" if ON_KERNEL else f"tcp://127.0.0.1:{self.port('bus')}",
        }

    def _claim_offset(self) -> int:
        ports = FreePorts()
        self._cleanup.callback(ports.close)
        self._cleanup.callback(delete_links, ports.offset)
        return ports.offset

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._clients.close()
        for process in reversed(self.processes):
            process.terminate()
            process.send_signal(signal.SIGCONT)
        for process in self.processes:
            process.wait(PATIENCE_S)
        self._cleanup.close()

    def port(self, name: str) -> int:
        """Of a node, "bus" or "dashboard"."""
        return PORTS[name] + self.offset

    def link(self, bus: str = "vcan0") -> str:
        """The kernel's name for this network's vcan0 or vcan1."""
        return f"vcan{int(bus[-1]) + self.offset}"

    def spawn(self, *command: str | Path) -> Process:
        """Starts any program, with this network's settings in its environment."""
        log = self.folder / f"{len(self.processes)}-{Path(command[0]).name}.log"
        self.processes.append(Process([str(word) for word in command], self.env, log))
        return self.processes[-1]

    def print_outputs(self) -> None:
        """For pytest to show if the test has failed."""
        for process in self.processes:
            print(f"--- {process.args!r}\n{process.output()}")

    def start(self, name: str, *args: str | Path) -> Process:
        """Starts an ECU by its node's name, or a command of acnet's, and does not wait."""
        program: list[str | Path] = [BIN_DIR / f"ecu-{name}"] if name in ECUS else [BIN_DIR / "acnet", name]
        # grpcio may not yet know that an earlier process has gone, and would send a call to it.
        for node in NODES if name == "up" else [name]:
            self._channels.pop(node, None)
        return self.spawn(*program, *args)

    def start_each(self, names: Iterable[str] = ("bus", *NODES)) -> dict[str, Process]:
        """The network as separate processes, once it is ready."""
        started = {name: self.start(name) for name in names}
        self.wait_until_ready()
        return started

    def up(self, *args: str | Path) -> Process:
        """`acnet up`, once it is ready."""
        up = self.start("up", *args)
        up.wait_for_output("\nready")
        return up

    def wait_until_ready(self) -> None:
        self.acnet("wait", "--timeout", f"{PATIENCE_S}s")

    def connect(self) -> LiveCar:
        """The package's view of a network that was started by other means than `acnet.Network`."""
        return self._clients.enter_context(connect(port_offset=self.offset, bus=self.env.get("ACNET_BUS")))

    def run(self, *command: str | Path, status: int | None = 0) -> subprocess.CompletedProcess[str]:
        """Runs any program to its end, and checks its exit status unless that is None."""
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=4 * PATIENCE_S)
        assert status in (None, done.returncode), f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def acnet(self, *args: str | Path, status: int | None = 0) -> subprocess.CompletedProcess[str]:
        return self.run(BIN_DIR / "acnet", *args, status=status)

    def status(self) -> Any:
        return json.loads(self.acnet("status", "--json", status=None).stdout)

    def grpcurl(self, node: str, method: str, request: object = None, refusal: str | None = None) -> Any:
        """The answer to `Control/ReadDtcs`, say; or the message, if a refusal such as "NotFound" is due."""
        data = [] if request is None else ["-d", json.dumps(request)]
        target = [f"127.0.0.1:{self.port(node)}", f"acnet.v1.{method}"]
        done = self.run(GRPCURL, "-plaintext", *data, *target, status=None if refusal else 0)
        if refusal is None:
            return json.loads(done.stdout)
        assert f"Code: {refusal}\n" in done.stderr, done.stdout + done.stderr
        return done.stderr

    def channel(self, node: str) -> grpc.Channel:
        if node not in self._channels:
            retries = [(f"grpc.{which}_reconnect_backoff_ms", 100) for which in ("initial", "max")]
            options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1), *retries]
            channel = grpc.insecure_channel(f"127.0.0.1:{self.port(node)}", options)
            self._channels[node] = self._clients.enter_context(channel)
        return self._channels[node]

    def rpc(self, node: str, method: str) -> Callable[..., Any]:
        """A method as grpcio finds it by reflection. It takes a request's fields, and gives protobuf."""
        channel = self.channel(node)
        if self._pool is None:
            grpc.channel_ready_future(channel).result(PATIENCE_S)
            self._pool = DescriptorPool(ProtoReflectionDescriptorDatabase(channel))
            for service in ("Control", "Vehicle"):
                self._pool.FindServiceByName(f"acnet.v1.{service}")
        service, name = method.split("/")
        found = self._pool.FindServiceByName(f"acnet.v1.{service}").methods_by_name[name]
        request, response = map(message_factory.GetMessageClass, (found.input_type, found.output_type))
        kind = channel.unary_stream if found.server_streaming else channel.unary_unary
        stub = kind(f"/acnet.v1.{method}", request.SerializeToString, response.FromString)
        return lambda **fields: stub(request(**fields), timeout=PATIENCE_S, wait_for_ready=True)

    def call(self, node: str, method: str, /, **fields: object) -> Any:
        """As `grpcurl`, without a process for each call. Every field is there, by its name in the .proto."""
        answer = self.rpc(node, method)(**fields)
        return json_format.MessageToDict(
            answer, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
        )

    def pid(self, node: str) -> int:
        return int(self.call(node, "Control/GetState", values_only=True)["pid"])

    def kill(self, node: str) -> None:
        """`kill -9` of one of this network's nodes."""
        os.kill(self.pid(node), signal.SIGKILL)
        wait_for(lambda: is_free(self.port(node)), f"{node} to die")

    def can_bus(self, bus: str = "vcan0") -> can.BusABC:
        """python-can's own interface to the kernel's link or to the hub, which owes nothing to acnet."""
        if ON_KERNEL:
            return self._clients.enter_context(can.Bus(interface="socketcan", channel=self.link(bus)))
        opened = can.Bus(interface="socketcand", channel=bus, host="127.0.0.1", port=self.port("bus"))
        return self._clients.enter_context(opened)
