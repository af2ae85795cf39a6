"""The meter on the live network."""

import re

from rig import ROOT


def test_the_commands_of_the_circuits_page_measure_the_drop(rig):
    rig.up("--speed", "10")
    block = re.search(r"```sh\n(.*?)```", (ROOT / "docs/circuits.md").read_text(), re.DOTALL)[1]
    inject, place_leads, read = (line.split()[1:] for line in block.splitlines())
    rig.expect("plant.clutch", True)
    rig.acnet(*inject)
    rig.acnet(*place_leads)
    # About 14 V, divided between 2 Ω and the coil's 3.86 Ω.
    assert 4.6 < float(re.search(r"\d+\.\d+", rig.acnet(*read).stdout)[0]) < 4.9

    rig.acnet("set", "workshop.unplugged=ipdm compressor", "workshop.meter=ohms")
    rig.expect("workshop.reading", 2.02)
    rig.expect("plant.clutch", False)
