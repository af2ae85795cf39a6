"""Run Nissan's performance test on the three vehicles that have a chart, and draw each against it.

Writes docs/plant-chart.svg and the table of bands in docs/plant.md. With --check it writes
nothing, and fails if either is stale. It fails too if the model misses a band that it should meet.
It needs the Python package, which scripts/develop installs.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import acnet

ROOT = Path(__file__).resolve().parent.parent
AMBIENTS_C = [20 + 2.5 * step for step in range(9)]
PANEL_WIDTH, PANEL_HEIGHT, LEFT, TOP, GAP = 200, 200, 48, 62, 52
ROW_HEIGHT = TOP + PANEL_HEIGHT + 48
INK, GRID, BAND, MODEL = "#24292f", "#d8dee4", "#f0b35b", "#0b5cad"

Readings = dict[tuple[float, float], dict[str, acnet.Value]]
Bands = dict[int, tuple[float, float]]


@dataclass
class Column:
    """One reading of the test."""

    title: str
    value: str
    humidity_pct: int
    ticks: list[float]
    decimals: int

    def reading(self, readings: Readings, ambient_c: float) -> float:
        return float(readings[ambient_c, self.humidity_pct][f"plant.{self.value}.last"])


@dataclass
class Chart:
    """A Nissan's chart, and the vehicle that is held to it."""

    vehicle: str
    source: str
    bands: list[Bands]
    """One for each of the columns."""
    out_of_reach: tuple[tuple[str, int], ...] = ()
    """Each as a column's title and a temperature."""


VENT_TICKS = [5.0, 10, 15, 20, 25, 30]
COLUMNS = [
    Column("Vent at 55 % RH, °C", "vent_c", 55, VENT_TICKS, 1),
    Column("Vent at 65 % RH, °C", "vent_c", 65, VENT_TICKS, 1),
    Column("High side at 60 % RH, MPa", "high_side_mpa", 60, [0.4, 0.8, 1.2, 1.6, 2.0, 2.4], 3),
    Column("Low side at 60 % RH, MPa", "low_side_mpa", 60, [0.1, 0.2, 0.3, 0.4], 3),
]
# The QX56's own freeze table stops the compressor first (CMP-6).
OUT_OF_REACH = {"qx56-2010": (("Vent at 55 % RH, °C", 20),)}


def read_charts() -> Iterator[Chart]:
    """From the file that the dashboard draws too."""
    charts = json.loads((ROOT / "crates/io/dashboard/charts.json").read_text("utf-8"))["charts"]
    for vehicle, chart in charts.items():
        bands = [
            {
                ambient_c: (least, most)
                for given in chart["columns"]
                if given["value"] == f"plant.{column.value}"
                and given["humidityPct"][0] <= column.humidity_pct <= given["humidityPct"][1]
                for ambient_c, least, most in given["bands"]
            }
            for column in COLUMNS
        ]
        yield Chart(vehicle, chart["from"], bands, OUT_OF_REACH.get(vehicle, ()))


CHARTS = list(read_charts())


def measure(vehicle: str) -> Readings:
    grid = {"env.ambient_c": AMBIENTS_C, "env.humidity_pct": [55.0, 60, 65]}
    rows = acnet.sweep(ROOT / "scenarios/plant/performance-test.toml", grid, vehicle=vehicle)
    if failures := [row["failure"] for row in rows if row["verdict"] == "fail"]:
        sys.exit("\n".join(failures))
    return {(row["env.ambient_c"], row["env.humidity_pct"]): row for row in rows}


def text(x: float, y: float, words: object, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def panel(column: Column, bands: Bands, readings: Readings) -> list[str]:
    def x(ambient_c: float) -> float:
        return round((ambient_c - 18) / 24 * PANEL_WIDTH, 1)

    def y(value: float) -> float:
        return round((column.ticks[-1] - value) / (column.ticks[-1] - column.ticks[0]) * PANEL_HEIGHT, 1)

    shapes = [f'<g font-weight="bold">{text(PANEL_WIDTH / 2, -14, column.title)}</g>']
    for tick in column.ticks:
        shapes.append(f'<path d="M0 {y(tick)}h{PANEL_WIDTH}" stroke="{GRID}"/>')
        shapes.append(text(-6, y(tick) + 4, f"{tick:g}", "end"))
    shapes += [text(x(ambient_c), PANEL_HEIGHT + 18, f"{ambient_c:g}") for ambient_c in AMBIENTS_C[::2]]
    shapes.append(text(PANEL_WIDTH / 2, PANEL_HEIGHT + 36, "Air, °C"))
    for band_c, (least, most) in bands.items():
        shapes.append(f'<path d="M{x(band_c)} {y(least)}V{y(most)}" stroke="{BAND}" stroke-width="16"/>')
    points = [(x(ambient_c), y(column.reading(readings, ambient_c))) for ambient_c in AMBIENTS_C]
    line = " ".join(f"{across},{down}" for across, down in points)
    shapes.append(f'<polyline points="{line}" fill="none" stroke="{MODEL}" stroke-width="1.5"/>')
    return shapes + [f'<circle cx="{across}" cy="{down}" r="2.5" fill="{MODEL}"/>' for across, down in points]


def row_of_panels(chart: Chart, readings: Readings) -> list[str]:
    shapes = [
        f'<path d="M{LEFT} 18h24" stroke="{MODEL}" stroke-width="2"/>',
        text(LEFT + 32, 22, f"{chart.vehicle}, after 10 minutes", "start"),
        f'<path d="M{LEFT + 290} 11v14" stroke="{BAND}" stroke-width="16"/>',
        text(LEFT + 306, 22, f"Nissan's band for the {chart.source}", "start"),
    ]
    for place, (column, bands) in enumerate(zip(COLUMNS, chart.bands, strict=True)):
        shapes.append(f'<g transform="translate({LEFT + place * (PANEL_WIDTH + GAP)} {TOP})">')
        shapes += [*panel(column, bands, readings), "</g>"]
    return shapes


def picture(readings: dict[str, Readings]) -> str:
    width, height = LEFT + len(COLUMNS) * (PANEL_WIDTH + GAP) - GAP + 16, len(CHARTS) * ROW_HEIGHT
    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"'
        f' font-family="sans-serif" font-size="12" fill="{INK}">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for place, chart in enumerate(CHARTS):
        shapes.append(f'<g transform="translate(0 {place * ROW_HEIGHT})">')
        shapes += [*row_of_panels(chart, readings[chart.vehicle]), "</g>"]
    return "\n".join([*shapes, "</svg>\n"])


def cell(column: Column, bands: Bands, readings: Readings, ambient_c: int) -> str:
    if ambient_c not in bands:
        return ""
    (least, most), reading = bands[ambient_c], column.reading(readings, ambient_c)
    mark = "" if least <= reading <= most else "**"
    return f"{mark}{reading:.{column.decimals}f}{mark} ({least:g} to {most:g})"


def table(readings: dict[str, Readings]) -> str:
    rows = [["vehicle", "air, °C", *(column.title for column in COLUMNS)], ["---"] * (2 + len(COLUMNS))]
    for chart in CHARTS:
        for ambient_c in sorted(set().union(*chart.bands)):
            columns = zip(COLUMNS, chart.bands, strict=True)
            cells = [cell(column, bands, readings[chart.vehicle], ambient_c) for column, bands in columns]
            rows.append([f"`{chart.vehicle}`", str(ambient_c), *cells])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def misses(chart: Chart, readings: Readings) -> Iterator[str]:
    for column, bands in zip(COLUMNS, chart.bands, strict=True):
        for ambient_c, (least, most) in bands.items():
            is_met = least <= column.reading(readings, ambient_c) <= most
            if not is_met and (column.title, ambient_c) not in chart.out_of_reach:
                yield f"{chart.vehicle}, {column.title}: outside the band at {ambient_c} °C"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the docs are stale")
    check = parser.parse_args().check

    readings = {chart.vehicle: measure(chart.vehicle) for chart in CHARTS}
    page = ROOT / "docs/plant.md"
    fresh_page, tables = re.subn(r"\| vehicle \| air.*\n(\|.*\n)+", table(readings), page.read_text("utf-8"))
    problems = [] if tables == 1 else [f"{page} has lost its table of bands"]
    for path, fresh in ((page, fresh_page), (ROOT / "docs/plant-chart.svg", picture(readings))):
        if not check:
            path.write_text(fresh, "utf-8")
        elif path.read_text("utf-8") != fresh:
            problems.append(f"{path} is stale: run `python3 scripts/plot-chart.py`")
    for chart in CHARTS:
        problems += misses(chart, readings[chart.vehicle])
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
