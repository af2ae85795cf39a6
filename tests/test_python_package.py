"""The package's manners, its stubs, and its docs and notebook as they are written."""

import re
import signal
import sys
import threading

import acnet
import nbclient
import nbformat
import psutil
import pytest
from rig import PATIENCE_S, ROOT, wait_for


def test_the_stubs_agree_with_the_module(rig, monkeypatch):
    monkeypatch.chdir(ROOT)
    rig.run(sys.executable, "-m", "mypy.stubtest", "acnet", "--mypy-config-file", "pyproject.toml")


def test_importing_it_loads_no_other_package(rig):
    others = {"numpy", "pandas", "matplotlib", "distributed", "can", "udsoncan", "pytest"}
    script = f"import acnet, sys; acnet.Car().run(1); print({others} & set(sys.modules))"
    assert rig.run(sys.executable, "-c", script).stdout == "set()\n"


def test_another_thread_runs_during_a_long_call():
    def times_seen_in_one_native_call():
        runner, times_s = threading.Thread(target=car._native.run, args=[10**11]), set()
        runner.start()
        while runner.is_alive():
            times_s.add(car.time_s)
        return len(times_s)

    # With the GIL held, this thread could see only the time before the call and the time after it.
    car = acnet.Car()
    wait_for(lambda: times_seen_in_one_native_call() > 2, "a look in the middle of a call")


def busy_s(python):
    itself = psutil.Process(python.pid)
    return sum(sum(process.cpu_times()[:2]) for process in [itself, *itself.children(recursive=True)])


INTERRUPTED = """
import acnet, pathlib

class Idle(acnet.Ecu):
    def step(self):
        pass

pathlib.Path("week.toml").write_text('duration = "7d"')
car = acnet.Car()
try:
    print("began", flush=True)
    {call}
except KeyboardInterrupt:
    car.run(1)
    print("stopped", flush=True)
"""


@pytest.mark.parametrize(
    "call",
    [
        "car.run('1000d')",
        "car.expect('panel.fan == 7', within='1000d')",
        "car.can_bus().recv()",
        "acnet.Car(ecus={'ipdm': Idle}).run('1000d')",
        "acnet.Car(ecus={'ipdm': 'ecu-ipdm'}).run('1000d')",
        "acnet.run('week.toml', ecus={'ipdm': 'ecu-ipdm'})",
        "acnet.sweep('week.toml', {'seed': range(100)}, sample='1ms')",
        "acnet.sweep('week.toml', {'seed': range(100)}, ecus={'ipdm': Idle})",
        "acnet.Network().run('1d')",
    ],
)
def test_ctrl_c_stops_a_long_call(rig, monkeypatch, call):
    monkeypatch.chdir(rig.folder)
    python = rig.spawn(sys.executable, "-c", INTERRUPTED.format(call=call))
    python.wait_for_output("began")
    # So that it is well inside the call.
    began_s = busy_s(python)
    wait_for(lambda: busy_s(python) > began_s + 0.3, "it to work")
    python.send_signal(signal.SIGINT)
    assert python.wait(PATIENCE_S) == 0 and "stopped" in python.output()


DAEMON = """
import acnet, threading

class Busy(acnet.Ecu):
    def step(self):
        sum(range(1000))

car = acnet.Car(ecus={"ipdm": Busy})
threading.Thread(target=car.run, args=["1000d"], daemon=True).start()
while car.time_s < 10:
    pass
"""


def test_python_can_end_while_a_daemon_thread_runs_an_ecu(rig):
    for _ in range(5):
        rig.run(sys.executable, "-c", DAEMON)


def test_ctrl_c_stops_the_replay_for_traffic_and_leaves_the_car_as_it_was():
    car = acnet.Car()
    car.set({"driver.ignition": "run"})
    car.run("20h")
    before = car.get()
    # This timer counts only the time that the process works.
    earlier = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            car["age.vcan0"]
        # Had the replay run to its end first, there would be none left to stop.
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            car["age.vcan0"]
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
    assert car.get() == before


def test_the_readme_and_the_docs_page_run_as_they_are_written(rig, monkeypatch):
    monkeypatch.chdir(rig.folder)
    pages = (ROOT / "README.md").read_text() + (ROOT / "docs" / "python.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", pages, re.S)
    [tests] = [block for block in blocks if block.startswith("# test_")]
    (rig.folder / "test_relay.py").write_text(tests)
    assert "2 passed" in rig.run(sys.executable, "-m", "pytest").stdout
    (rig.folder / "examples").symlink_to(ROOT / "examples")
    rig.env["MPLBACKEND"] = "agg"
    rig.run(sys.executable, "-c", "\n".join(blocks))


def test_the_notebook_runs_and_draws():
    folder = ROOT / "examples" / "python"
    notebook = nbformat.read(folder / "tour.ipynb", as_version=4)
    nbclient.NotebookClient(
        notebook, timeout=4 * PATIENCE_S, resources={"metadata": {"path": folder}}
    ).execute()
    kinds = [kind for cell in notebook.cells for it in cell.get("outputs", []) for kind in it.get("data", [])]
    assert "image/png" in kinds and "text/html" in kinds
