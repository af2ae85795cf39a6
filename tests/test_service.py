"""A technician's jobs on the live network."""

import re

import pytest
from rig import ROOT, SOON

fast = pytest.mark.acnet(speed=100)


@fast
def test_the_commands_of_the_workshop_page_do_what_it_says(network, rig):
    block = re.search(r"```sh\n(.*?)```", (ROOT / "docs/workshop.md").read_text(), re.DOTALL)[1]
    inject, look, fuse, wire, fuse_again = (line.split("#")[0].split()[1:] for line in block.splitlines())
    network.set({"panel.temp_c": 18, "driver.windows_open": True})
    network.expect("plant.clutch == true", within=SOON)
    rig.acnet(*inject)
    network.expect("plant.clutch == false", within=SOON)
    assert "clutch-still" in rig.acnet(*look).stdout
    assert rig.acnet(*fuse).stdout == "started replace ac-fuse, which takes 1 simulated min\n"
    network.expect("workshop.ac_fuse_continuity == false", within=SOON)
    rig.acnet(*wire)
    waiting = rig.start(*fuse_again)
    waiting.wait_for_output("queued replace ac-fuse")
    assert waiting.wait(timeout=300) == 0
    network.expect("plant.clutch == true", within=SOON)


@fast
def test_a_new_ecu_ends_a_fault_that_its_process_keeps(network, rig):
    network.inject("ipdm", "power-loss")
    network.expect("ipdm.powered == false", within=SOON)
    assert (
        rig.grpcurl("plant", "Vehicle/Service", {"action": "replace", "part": "ipdm"})["durationS"] == 25 * 60
    )
    network.expect("ipdm.powered == true", within=25 * 60 + SOON)
    assert "ACTIVE" not in rig.acnet("fault", "list").stdout


@pytest.mark.acnet(vehicle="altima-2014")
def test_the_jobs_are_those_of_the_running_vehicle(network, rig):
    listed = rig.acnet("service").stdout
    assert "specified charge is 525 g" in listed
    assert "replace ac-relay" in listed
    assert "rear-air-mix-door" not in listed
    assert "altima-2014 has no" in rig.acnet("service", "replace", "rear-air-mix-door", status=2).stderr
    rig.grpcurl("plant", "Vehicle/Service", {"action": "polish"}, refusal="NotFound")
    rig.grpcurl("plant", "Vehicle/Service", {"action": "charge", "grams": 0}, refusal="InvalidArgument")
    assert network["workshop.job"] == "none"
