"""Three vehicles, started afresh at each point, against Nissan's performance charts."""

import json
import sys
import tomllib

from rig import ROOT


def test_the_bands_are_met_and_the_docs_show_it(rig):
    rig.run(sys.executable, ROOT / "scripts/plot-chart.py", "--check")


def test_the_scenarios_expect_the_bands_that_the_dashboard_draws():
    """A scenario stands by itself, so it has to repeat its bands."""
    folder = ROOT / "scenarios" / "plant"
    charts = json.loads((ROOT / "crates/io/dashboard/charts.json").read_text())["charts"]
    bounds = {
        (vehicle, air_c, sum(column["humidityPct"]) / 2, column["value"], sign, bound)
        for vehicle, chart in charts.items()
        for column in chart["columns"]
        for air_c, *band in column["bands"]
        for sign, bound in zip((">=", "<="), band, strict=True)
    }
    expected = set()
    for path in set(folder.glob("chart-*.toml")) - {folder / "chart-other-vehicles.toml"}:
        scenario, weather = tomllib.loads(path.read_text()), {}
        for step in scenario["step"]:
            weather |= step.get("set", {}).get("env", {})
            if "expect" in step:
                value, sign, bound = step["expect"].split()
                point = (scenario["vehicles"][0], weather["ambient_c"], weather["humidity_pct"])
                expected.add((*point, value, sign, float(bound)))
    assert expected <= bounds
    assert {bound[:4] for bound in bounds - expected} == {("qx56-2010", 20, 55, "plant.vent_c")}
