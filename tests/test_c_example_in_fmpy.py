"""The C example's FMUs under FMPy, an importer that owes nothing to acnet. Figures are from docs/rules.md."""

import struct
from contextlib import contextmanager

import fmpy
import numpy
import pytest
from fmpy.fmi1 import FMICallException
from fmpy.validation import validate_fmu

PORT_FMUS = ["ipdm-ports.fmu", "ipdm-ports-fmi2.fmu"]
OFF, ACC, ON = 0, 1, 3
INPUTS = {
    "IpdmIgnition": "i4",
    "CompressorRequest": "?",
    "CoolingFanDemand": "f8",
    "EcvDuty": "f8",
    "DriverDoorOpen": "?",
    "lost_EngineRequests": "?",
}


def simulate(fmu, changes, times_s):
    """The relay, fan and valve at those times. `changes` gives the inputs that change, by the time."""
    rows, now = [], dict.fromkeys(INPUTS, 0)
    for time_s, changed in changes.items():
        now |= changed
        rows.append((time_s, *now.values()))
    inputs = numpy.array(rows, [("time", "f8"), *INPUTS.items()])
    result = fmpy.simulate_fmu(fmu, stop_time=max(times_s), output_interval=0.1, input=inputs)
    assert list(result["AcRelay"]) == list(result["AcRelayCoil"])
    nearest = (result[abs(result["time"] - time_s).argmin()] for time_s in times_s)
    return [(row["AcRelayCoil"], row["FanDrive"], row["EcvDrive"]) for row in nearest]


@pytest.mark.parametrize("name", ["ipdm.fmu", *PORT_FMUS])
def test_an_fmu_is_valid(c_ipdm, name):
    assert validate_fmu(str(c_ipdm / name)) == []


@pytest.mark.parametrize("name", PORT_FMUS)
def test_the_ports_follow_the_requests_and_fail_safe(c_ipdm, name):
    changes = {
        0: {"IpdmIgnition": ACC, "CompressorRequest": True, "CoolingFanDemand": 40, "EcvDuty": 62.5},
        1: {"IpdmIgnition": ON},
        5: {"lost_EngineRequests": True, "CompressorRequest": False},
        7: {"IpdmIgnition": OFF},
    }
    wanted = {0.5: (False, 0, 0), 4.5: (True, 40, 62.5), 5.5: (False, 100, 62.5), 7.5: (False, 0, 0)}
    assert simulate(c_ipdm / name, changes, wanted) == list(wanted.values())


@pytest.mark.parametrize("name", PORT_FMUS)
def test_the_ports_run_three_rounds_of_the_auto_active_test(c_ipdm, name):
    door = {1 + edge / 2: {"DriverDoorOpen": edge % 2 == 0} for edge in range(20)}
    changes = {0: {"IpdmIgnition": ON}, **door, 15: {"IpdmIgnition": OFF}, 20: {"IpdmIgnition": ON}}
    one_round = 5 * [(True, 0, 0), (False, 0, 0)] + 10 * [(False, 100, 0)]
    each_second = [20.5 + second for second in range(62)]
    assert simulate(c_ipdm / name, changes, each_second) == 3 * one_round + 2 * [(False, 0, 0)]


def transmit(frame_id, data):
    """The operation "CAN transmit" of FMI-LS-BUS."""
    data = bytes.fromhex(data)
    return struct.pack("<IIIBBH", 0x10, 16 + len(data), frame_id, 0, 0, len(data)) + data


@contextmanager
def bus_fmu(c_ipdm, folder):
    """The FMU in event mode, and its value references."""
    folder = fmpy.extract(c_ipdm / "ipdm.fmu", folder)
    description = fmpy.read_model_description(folder)
    fmu = fmpy.instantiate_fmu(folder, description, event_mode_used=True)
    fmu.enterInitializationMode()
    fmu.exitInitializationMode()
    yield fmu, {variable.name: [variable.valueReference] for variable in description.modelVariables}
    fmu.freeInstance()


def test_the_terminals_carry_frames_both_ways(c_ipdm, tmp_path):
    confirm = struct.pack("<III", 0x20, 12, 0x625)
    received = {"vcan0": confirm + transmit(0x1F9, "0800000000000000"), "vcan1": transmit(0x300, "00C0")}
    wanted = {"vcan0": transmit(0x625, "008000000000"), "vcan1": transmit(0x380, "000080")}
    with bus_fmu(c_ipdm, tmp_path) as (fmu, references):
        for bus, operations in received.items():
            fmu.setClock(references[f"{bus}.Rx_Clock"], [True])
            fmu.setBinary(references[f"{bus}.Rx_Data"], [operations])
        fmu.updateDiscreteStates()
        fmu.enterStepMode()
        has_event, *_ = fmu.doStep(0, 0.01)
        assert has_event
        fmu.enterEventMode()
        for bus, operations in wanted.items():
            assert fmu.getClock(references[f"{bus}.Tx_Clock"]) == [True]
            assert fmu.getBinary(references[f"{bus}.Tx_Data"]) == [operations]
            assert fmu.getClock(references[f"{bus}.Tx_Clock"]) == [False]


@pytest.mark.parametrize("length", [0, 9])
def test_a_terminal_refuses_an_operation_of_an_impossible_length(c_ipdm, tmp_path, length):
    with bus_fmu(c_ipdm, tmp_path) as (fmu, references), pytest.raises(FMICallException):
        fmu.setBinary(references["vcan0.Rx_Data"], [struct.pack("<II", 0x10, length)])
