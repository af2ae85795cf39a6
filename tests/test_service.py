"""A technician's jobs on the live network."""

import re

from rig import ROOT

FAST = ("--speed", "100")


def test_the_commands_of_the_workshop_page_do_what_it_says(rig):
    rig.up(*FAST)
    block = re.search(r"```sh\n(.*?)```", (ROOT / "docs/workshop.md").read_text(), re.DOTALL)[1]
    inject, look, fuse, wire, fuse_again = (line.split("#")[0].split()[1:] for line in block.splitlines())
    rig.acnet("set", "panel.temp_c=18", "driver.windows_open=true")
    rig.expect("plant.clutch", True)
    rig.acnet(*inject)
    rig.expect("plant.clutch", False)
    assert "clutch-still" in rig.acnet(*look).stdout
    assert rig.acnet(*fuse).stdout == "started replace ac-fuse, which takes 1 simulated min\n"
    rig.expect("workshop.ac_fuse_continuity", False)
    rig.acnet(*wire)
    waiting = rig.start(*fuse_again)
    waiting.wait_for_output("queued replace ac-fuse")
    assert waiting.wait(timeout=300) == 0
    rig.expect("plant.clutch", True)


def test_a_new_ecu_ends_a_fault_that_its_process_keeps(rig):
    rig.up(*FAST)
    rig.acnet("fault", "inject", "ipdm", "power-loss")
    rig.expect("ipdm.powered", False)
    assert (
        rig.grpcurl("plant", "Vehicle/Service", {"action": "replace", "part": "ipdm"})["durationS"] == 25 * 60
    )
    rig.expect("ipdm.powered", True, timeout_s=300)
    assert "ACTIVE" not in rig.acnet("fault", "list").stdout


def test_the_jobs_are_those_of_the_running_vehicle(rig):
    rig.up("--vehicle", "altima-2014")
    listed = rig.acnet("service").stdout
    assert "specified charge is 525 g" in listed
    assert "replace ac-relay" in listed
    assert "rear-air-mix-door" not in listed
    assert "altima-2014 has no" in rig.acnet("service", "replace", "rear-air-mix-door", status=2).stderr
    rig.grpcurl("plant", "Vehicle/Service", {"action": "polish"}, refusal="NotFound")
    rig.grpcurl("plant", "Vehicle/Service", {"action": "charge", "grams": 0}, refusal="InvalidArgument")
    assert rig.get("workshop.job") == "none"
