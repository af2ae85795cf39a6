"""Scenarios to start from, and files in the current folder."""

import csv
import os

from rig import ROOT

EXAMPLE = (ROOT / "scenarios" / "high-pressure.toml").read_text()
ONE_VEHICLE = EXAMPLE.replace(', "altima-2014"', "")
FLICKERING = ONE_VEHICLE.replace('"high-pressure" }', '"high-pressure", intermittent = 0.5 }')
FAILING = ONE_VEHICLE.replace("== false", "== true").replace('within = "200ms"\n', "")


def write(name, text):
    os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
    with open(name, "w") as file:
        file.write(text)


def read(name):
    with open(name) as file:
        return file.read()


def rows(name):
    return list(csv.DictReader(read(name).splitlines()))
