"""The meter on the live network."""

import re

import pytest
from rig import ROOT, SOON


@pytest.mark.acnet(speed=10)
def test_the_commands_of_the_circuits_page_measure_the_drop(network, rig):
    block = re.search(r"```sh\n(.*?)```", (ROOT / "docs/circuits.md").read_text(), re.DOTALL)[1]
    inject, place_leads, read = (line.split()[1:] for line in block.splitlines())
    rig.acnet(*inject)
    rig.acnet(*place_leads)
    # About 14 V, divided between 2 Ω and the coil's 3.86 Ω.
    assert 4.6 < float(re.search(r"\d+\.\d+", rig.acnet(*read).stdout)[0]) < 4.9

    network.set({"workshop.unplugged": ["ipdm", "compressor"], "workshop.meter": "ohms"})
    network.expect("workshop.reading == 2.02", within=SOON)
    network.expect("plant.clutch == false", within=SOON)
