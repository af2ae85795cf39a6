"""Run Nissan's performance test on the reference car, and draw it against the chart.

Writes docs/plant-chart.svg and the table of bands in docs/plant.md. With --check it writes
nothing, and fails if either is stale. It fails too if the model misses a band.
It runs the release build, or the one in ACNET_BIN_DIR.
"""

import argparse
import csv
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ACNET = Path(os.environ.get("ACNET_BIN_DIR", ROOT / "target/release")) / "acnet"
AMBIENTS_C = [20 + 2.5 * step for step in range(9)]
PANEL_WIDTH, PANEL_HEIGHT, LEFT, TOP, GAP = 200, 240, 48, 62, 52
INK, GRID, BAND, MODEL = "#24292f", "#d8dee4", "#f0b35b", "#0b5cad"

Readings = dict[tuple[float, float], dict[str, str]]


@dataclass
class Series:
    """One column of the 2010 GT-R's chart."""

    title: str
    value: str
    humidity_pct: int
    ticks: list[float]
    decimals: int
    bands: dict[int, tuple[float, float]]

    def reading(self, readings: Readings, ambient_c: float) -> float:
        return float(readings[ambient_c, self.humidity_pct][f"plant.{self.value}.last"])

    def margin(self, readings: Readings, ambient_c: int) -> float:
        """How far the model is inside the band; negative outside."""
        (least, most), reading = self.bands[ambient_c], self.reading(readings, ambient_c)
        return min(reading - least, most - reading)


VENT_TICKS = [5.0, 10, 15, 20, 25, 30]
CHART = [
    Series(
        "Vent at 55 % RH, °C", "vent_c", 55, VENT_TICKS, 2, {20: (6, 8), 25: (8.4, 10.9), 30: (14.5, 17.5)}
    ),
    Series(
        "Vent at 65 % RH, °C",
        "vent_c",
        65,
        VENT_TICKS,
        2,
        {20: (7.1, 9.1), 25: (10.9, 13.4), 30: (17.5, 20.5)},
    ),
    Series(
        "High side at 60 % RH, MPa",
        "high_side_mpa",
        60,
        [0.8, 1.2, 1.6, 2.0, 2.4],
        3,
        {25: (1.204, 1.471), 30: (1.300, 1.590), 35: (1.500, 1.820), 40: (1.870, 2.285)},
    ),
    Series(
        "Low side at 60 % RH, MPa",
        "low_side_mpa",
        60,
        [0.15, 0.2, 0.25, 0.3, 0.35, 0.4],
        3,
        {25: (0.171, 0.209), 30: (0.196, 0.240), 35: (0.229, 0.280), 40: (0.292, 0.357)},
    ),
]


def measure() -> Readings:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "sweep.csv"
        ambients = ",".join(map(str, AMBIENTS_C))
        axes = ["vehicle=reference", f"env.ambient_c={ambients}", "env.humidity_pct=55,60,65"]
        scenario = ROOT / "scenarios/plant/performance-test.toml"
        command = [str(ACNET), "sweep", str(scenario), f"--csv={table}", *(f"--vary={axis}" for axis in axes)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        rows = csv.DictReader(table.read_text(encoding="utf-8").splitlines())
        return {(float(row["env.ambient_c"]), float(row["env.humidity_pct"])): row for row in rows}


def text(x: float, y: float, words: object, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def panel(series: Series, readings: Readings) -> list[str]:
    def x(ambient_c: float) -> float:
        return round((ambient_c - 18) / 24 * PANEL_WIDTH, 1)

    def y(value: float) -> float:
        return round((series.ticks[-1] - value) / (series.ticks[-1] - series.ticks[0]) * PANEL_HEIGHT, 1)

    shapes = [f'<g font-weight="bold">{text(PANEL_WIDTH / 2, -14, series.title)}</g>']
    for tick in series.ticks:
        shapes.append(f'<path d="M0 {y(tick)}h{PANEL_WIDTH}" stroke="{GRID}"/>')
        shapes.append(text(-6, y(tick) + 4, f"{tick:g}", "end"))
    shapes += [text(x(ambient_c), PANEL_HEIGHT + 18, f"{ambient_c:g}") for ambient_c in AMBIENTS_C[::2]]
    shapes.append(text(PANEL_WIDTH / 2, PANEL_HEIGHT + 36, "Air, °C"))
    for band_c, (least, most) in series.bands.items():
        shapes.append(f'<path d="M{x(band_c)} {y(least)}V{y(most)}" stroke="{BAND}" stroke-width="16"/>')
    points = [(x(ambient_c), y(series.reading(readings, ambient_c))) for ambient_c in AMBIENTS_C]
    line = " ".join(f"{across},{down}" for across, down in points)
    shapes.append(f'<polyline points="{line}" fill="none" stroke="{MODEL}" stroke-width="1.5"/>')
    return shapes + [f'<circle cx="{across}" cy="{down}" r="2.5" fill="{MODEL}"/>' for across, down in points]


def picture(readings: Readings) -> str:
    width, height = LEFT + len(CHART) * (PANEL_WIDTH + GAP) - GAP + 16, TOP + PANEL_HEIGHT + 48
    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"'
        f' font-family="sans-serif" font-size="12" fill="{INK}">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        f'<path d="M{LEFT} 18h24" stroke="{MODEL}" stroke-width="2"/>',
        text(LEFT + 32, 22, "The reference car, after 10 minutes", "start"),
        f'<path d="M{LEFT + 290} 11v14" stroke="{BAND}" stroke-width="16"/>',
        text(LEFT + 306, 22, "Nissan's band", "start"),
    ]
    for place, series in enumerate(CHART):
        shapes.append(f'<g transform="translate({LEFT + place * (PANEL_WIDTH + GAP)} {TOP})">')
        shapes += [*panel(series, readings), "</g>"]
    return "\n".join([*shapes, "</svg>\n"])


def table(readings: Readings) -> str:
    rows = ["| reading | air, °C | band | model | inside by |", "|---|---|---|---|---|"]
    for series in CHART:
        for ambient_c, band in series.bands.items():
            figures = (*band, series.reading(readings, ambient_c), series.margin(readings, ambient_c))
            least, most, model, margin = (f"{figure:.{series.decimals}f}" for figure in figures)
            rows.append(f"| {series.title} | {ambient_c} | {least} to {most} | {model} | {margin} |")
    return "\n".join(rows) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the docs are stale")
    check = parser.parse_args().check

    readings, page = measure(), ROOT / "docs/plant.md"
    fresh_page, tables = re.subn(r"\| reading \| air.*\n(\|.*\n)+", table(readings), page.read_text("utf-8"))
    problems = [] if tables == 1 else [f"{page} has lost its table of bands"]
    for path, fresh in ((page, fresh_page), (ROOT / "docs/plant-chart.svg", picture(readings))):
        if not check:
            path.write_text(fresh, "utf-8")
        elif path.read_text("utf-8") != fresh:
            problems.append(f"{path} is stale: run `python3 scripts/plot-chart.py`")
    for series in CHART:
        missed = [ambient_c for ambient_c in series.bands if series.margin(readings, ambient_c) < 0]
        problems += [f"{series.title}: outside the band at {ambient_c} °C" for ambient_c in missed]
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
