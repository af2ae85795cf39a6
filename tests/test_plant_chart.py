"""Three vehicles, started afresh at each point, against Nissan's performance charts."""

import sys

from rig import BIN_DIR, ROOT


def test_the_bands_are_met_and_the_docs_show_it(rig):
    rig.run("env", f"ACNET_BIN_DIR={BIN_DIR}", sys.executable, ROOT / "scripts/plot-chart.py", "--check")
