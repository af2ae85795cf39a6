"""`acnet.Car`, held against the command and the manuals' rules."""

import copy
import csv
import math
import random
import threading
from datetime import timedelta

import acnet
import numpy
import pytest

COOLING = {"driver.ignition": "run", "panel.fan": 7, "panel.ac": True}
pytestmark = pytest.mark.acnet(ambient_c=35)


@pytest.fixture
def cooling(car):
    car.set(COOLING)
    car.run("20s")
    return car


STORY = """
duration = "40s"
step = [
  { at = "0s", set = { env.ambient_c = 35, driver.ignition = "run", panel.fan = 7, panel.ac = true } },
  { at = "5s", force = { plant.engine_rpm = 1600 } },
  { at = "10s", inject = { node = "ecm", fault = "high-pressure", intermittent = 0.5, duration = "9s" } },
  { at = "10s", inject = { node = "acamp", fault = "ambient-sensor-open" } },
  { at = "20s", send = { frame = "35D#2000000000000000" } },
  { at = "20s", release = ["plant.engine_rpm"] },
  { at = "30s", clear = { node = "acamp" } },
  { at = "30s", service = { do = "charge", grams = 12 } },
]
"""


@pytest.mark.parametrize("vehicle", ["reference", "altima-2014", "qx56-2010"])
def test_every_value_is_what_the_command_writes_for_the_same_steps(rig, vehicle):
    scenario, table = rig.folder / "story.toml", rig.folder / "story.csv"
    scenario.write_text(STORY)
    rig.acnet("run", scenario, "--vehicle", vehicle, "--seed", "7", "--csv", table)

    car = acnet.Car(vehicle, ambient_c=35, seed=7)
    trace = car.record()
    car.set(COOLING)
    car.run(5)
    car.force({"plant.engine_rpm": 1600})
    car.run(timedelta(seconds=5))
    car.inject("ecm", "high-pressure", intermittent=0.5, duration=9)
    car.inject("acamp", "ambient-sensor-open")
    car.run("10s")
    car.send("35D#2000000000000000")
    car.release("plant.engine_rpm")
    car.run(10.0)
    assert [str(fault) for fault in car.clear("acamp")] == ["acamp ambient-sensor-open seed=7"]
    car.service("charge", grams=12)
    car.run("10s")

    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert ["time_s", *trace.names] == list(rows[0])
    for name in rows[0]:
        cells, column = [row[name] for row in rows], trace[name]
        if column.dtype == object:
            assert [text or "" for text in column] == cells, name
        else:
            numpy.testing.assert_array_equal(column, [float(cell or "nan") for cell in cells], name)


def test_values_have_python_types(cooling):
    cooling.inject("acamp", "ambient-sensor-open")
    cooling.run(3)
    names = ["ipdm.ac_relay", "panel.fan", "env.ambient_c", "driver.ignition", "acamp.dtcs", "ecm.dtcs"]
    assert repr(list(cooling.get(*names).values())) == "[True, 7, 35.0, 'run', ['B257C'], []]"
    assert set(cooling.get("meter")) == {name for name in cooling.get() if name.startswith("meter.")}
    # The diesel has a pressure switch, and no sensor.
    assert acnet.Car("xtrail-2003-diesel")["ecm.pressure_mpa"] is None

    cooling.clear()
    cooling.run(1)
    cooling.clear_codes("acamp")
    assert (cooling["acamp.dtcs"], cooling.faults()) == ([], [])


@pytest.mark.parametrize(
    ("condition", "within", "hold"),
    [
        ("ipdm.ac_relay == false", "0s", "0s"),
        ("ipdm.ac_relay == false", "6ms", "0s"),
        ("ipdm.ac_relay == false", "7ms", "0s"),
        ("ipdm.ac_relay == false", "200ms", "900ms"),
        ("ipdm.ac_relay == false", "200ms", "9s"),
        ("ipdm.ac_relay == true", "0s", "1s"),
        ("plant.cabin_c < 10 or plant.vent_c > 90", "2s", "0s"),
        ("age.PowerStatus < 0.1", "0s", "1s"),
        ("age.PowerStatus < 0.099", "0s", "1s"),
    ],
)
def test_an_expectation_has_the_verdict_and_the_words_of_a_scenarios(rig, cooling, condition, within, hold):
    scenario = rig.folder / "one.toml"
    scenario.write_text(f"""
        duration = "40s"
        step = [
          {{ at = "0s", set = {{ env.ambient_c = 35, driver.ignition = "run", panel.fan = 7 }} }},
          {{ at = "0s", set = {{ panel.ac = true }} }},
          {{ at = "20s", inject = {{ node = "ecm", fault = "high-pressure", duration = "1s" }} }},
          {{ at = "20s", expect = "{condition}", within = "{within}", hold = "{hold}" }},
        ]""")
    done = rig.acnet("run", scenario, status=None)
    cooling.inject("ecm", "high-pressure", duration="1s")
    if done.returncode == 0:
        took_s = cooling.expect(condition, within=within, hold=hold)
        assert cooling.time_s == pytest.approx(20 + took_s + acnet._native.parse_time(hold) / 1000)
    else:
        with pytest.raises(AssertionError) as failure:
            cooling.expect(condition, within=within, hold=hold)
        assert f"one.toml:7: {str(failure.value).splitlines()[0]}\n" in done.stdout


def test_a_failure_shows_how_its_values_went(cooling):
    cooling.inject("ecm", "high-pressure")
    with pytest.raises(acnet.ExpectationFailed) as failure:
        cooling.expect("plant.clutch == true", hold="1s")
    times, clutch = (line.split() for line in str(failure.value).splitlines()[1:])
    assert (times, clutch) == (
        ["time_s", "20.000", f"{cooling.time_s:.3f}"],
        ["plant.clutch", "true", "false"],
    )


@pytest.mark.parametrize("fork", [acnet.Car.copy, copy.copy, copy.deepcopy])
def test_a_copy_goes_on_alike_and_apart(cooling, fork):
    cooling.inject("plant", "fan-seized", intermittent=0.5)
    twin, other = fork(cooling), fork(cooling)
    other.set({"panel.ac": False})
    for car in cooling, twin, other:
        car.run("1m")
    assert twin.get() == cooling.get() and twin.time_s == 80
    assert (twin["acamp.ac_on"], other["acamp.ac_on"]) == (True, False)


def act_at_random(car, rng):
    match rng.randrange(6):
        case 0:
            car.set({"driver.ignition": rng.choice(["run", "run", "off"]), "panel.fan": rng.randrange(8)})
        case 1:
            fault = rng.choice(["bus-off", "power-loss", "bad-counter", "bad-checksum"])
            car.inject(rng.choice(["ecm", "acamp"]), fault, duration=rng.choice([0.2, 3]))
        case 2:
            car.send(f"552#{rng.randbytes(8).hex()}")
        case _:
            car.run(rng.choice([0, 0.001, 0.037, 1, 4]))


@pytest.mark.parametrize("seed", range(20))
def test_traffic_that_is_first_asked_for_late_was_measured_from_the_start(seed):
    early, late, unmeasured = cars = [acnet.Car() for _ in range(3)]
    assert early["counter_errors.EcmClimate"] is None
    for car in cars:
        rng = random.Random(seed)
        car.set(COOLING)
        for _ in range(2500 if seed == 0 else 40):
            act_at_random(car, rng)
    measures = ["age", "period", "rate", "length", "counter_errors", "crc_errors"]
    assert late.copy().get(*measures) == late.get(*measures) == early.get(*measures)
    assert late["age.EcmClimate"] is not None
    for car in cars:
        car.run(2)
    assert late.get() == early.get() == unmeasured.get()


def test_a_job_can_be_waited_for_and_a_car_parked_anew(cooling):
    cooling.service("recover", wait=True)
    # docs/workshop.md gives it 12 minutes.
    assert cooling.time_s == pytest.approx(20 + 12 * 60, abs=1.5)
    assert cooling["plant.charge_g"] < 20
    cooling.park(ambient_c=10)
    cooling.run(1)
    assert (cooling["driver.ignition"], cooling["plant.cabin_c"]) == ("off", pytest.approx(10, abs=0.5))


@pytest.mark.parametrize(
    ("call", "words", "kind"),
    [
        (lambda car: car["plant.cabin"], ["get", "plant.cabin"], acnet.UnknownName),
        (lambda car: car.set({"panel.fan": 9}), ["set", "panel.fan=9"], acnet.BadInput),
        (lambda car: car.set({"ipdm.ac_relay": True}), ["set", "ipdm.ac_relay=True"], acnet.BadInput),
        (lambda car: car.force({"panel.fan": 1}), ["force", "panel.fan=1"], acnet.BadInput),
        (lambda car: car.inject("ecm", "hi"), ["fault", "inject", "ecm", "hi"], acnet.UnknownName),
        (lambda car: car.service("replace", "fuse"), ["service", "replace", "fuse"], acnet.UnknownName),
        (lambda _: acnet.Car("altima"), ["run", "seized-fan", "--vehicle", "altima"], acnet.BadInput),
        (lambda _: acnet.run("seized"), ["run", "seized"], acnet.BadInput),
        (lambda _: acnet.check("ipdm", skip="UDX"), ["check", "ipdm", "--skip", "UDX"], acnet.UnknownName),
        (lambda _: acnet.Car(ecus={"bcm": "./no"}), ["run", "--ecu", "bcm=./no"], acnet.BadInput),
    ],
)
def test_a_refusal_has_its_type_and_the_commands_message(rig, car, call, words, kind):
    before = car.get()
    with pytest.raises(kind) as refusal:
        call(car)
    assert f"error: {refusal.value}\n" == rig.acnet(*words, status=2).stderr
    assert car.get() == before


def test_other_refusals_name_their_cause(car):
    for call, kind, cause in [
        (lambda: car.set({"panel.fan": 3, "panel.ac": "maybe"}), ValueError, "true or false"),
        (lambda: car.set("panel.fan=3"), TypeError, "takes a dict"),
        (lambda: car["nothing"], KeyError, "^there is no value"),
        (lambda: car.run(-1), acnet.BadInput, "0 to 30 years"),
        (lambda: car.run(math.nan), acnet.BadInput, "0 to 30 years"),
        (lambda: car.run(0.0015), acnet.BadInput, "finer than the clock's step"),
        (lambda: car.run("5"), acnet.BadInput, "such as `200ms`"),
        (lambda: car.run(None), TypeError, "a time is seconds"),
        (lambda: acnet.Car(ambient_c=900), acnet.BadInput, "env.ambient_c goes from"),
        (lambda: acnet.Car(seed=-1), acnet.BadInput, "a seed is a whole number"),
        (lambda: acnet.Car(timing="slow"), acnet.BadInput, "no timing `slow`"),
        (lambda: acnet.Car(ecus={"plant": None}), acnet.BadInput, "the plant is none"),
        (lambda: acnet.Car(ecus={"bcm": 5}), TypeError, "takes an acnet.Ecu"),
        (
            lambda: acnet.Car("xtrail-2003-diesel").inject("ecm", "high-pressure"),
            acnet.NotFitted,
            "no pressure",
        ),
        (lambda: acnet.Car(ecus={"ecm": None}).inject("ecm", "bus-off"), acnet.NotFitted, "seat is empty"),
    ]:
        with pytest.raises(kind, match=cause):
            call()
    assert (car["panel.fan"], car.time_s) == (0, 0)
    car.close()
    with pytest.raises(acnet.Unsupported, match="closed"):
        car.run(1)


ODD = [
    None,
    True,
    -1,
    0,
    0.5,
    2**70,
    10**400,
    math.inf,
    math.nan,
    "",
    " ",
    "\0",
    "\ud800",
    "é" * 300,
    b"1",
    [],
    {},
]
ODD += [
    "ecm",
    "plant",
    "panel.fan",
    "1s",
    "high-pressure",
    "(" * 99,
    "age.vcan0 > 1",
    "123#",
    "charge",
    ["run"],
]


def test_no_argument_makes_it_panic():
    rng = random.Random(1)
    car = acnet.Car()
    calls = [car.get, car.release, car.inject, car.clear, car.clear_codes, car.service, car.park, car.send]
    calls += [car.run, car.expect, car.record, car.uds, car.__getitem__, car.__setitem__, acnet.Car]
    calls += [lambda value: car.inject("ecm", "high-pressure", **{rng.choice(["mpa", "duration"]): value})]
    calls += [lambda time: car.expect("panel.fan == 9", within=time), lambda time: car.record(every=time)]
    accepted = 0
    for _ in range(20_000):
        try:
            rng.choice(calls)(*rng.choices(ODD, k=rng.randrange(3)))
            accepted += 1
        except (acnet.BadInput, acnet.ExpectationFailed, TypeError, UnicodeError):
            pass
    assert accepted > 1000


def test_threads_can_share_a_car(cooling):
    def work():
        for _ in range(200):
            cooling.set({"panel.fan": 3})
            cooling.run(1)
            seen.append(cooling["panel.fan"])

    seen, threads = [], [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert seen == [3] * 800


def test_a_trace_is_arrays_a_dataframe_and_a_plot(car):
    names = ["plant.cabin_c", "plant.vent_c", "plant.clutch", "driver.ignition", "can.AcRelay"]
    with car.record(*names, every="1s") as trace:
        car.run(2)
        car.set(COOLING)
        car.run(58)
    car.run(5)
    assert list(trace.time_s) == list(range(61))
    assert list(trace["driver.ignition"][:3]) == ["off", "off", "run"]
    assert (trace["plant.clutch"][0], trace["plant.clutch"][-1]) == (0, 1)
    assert math.isnan(trace["can.AcRelay"][0])

    frame = trace.to_dataframe()
    assert (list(frame.columns), frame.index.name, frame.loc[0, "plant.cabin_c"]) == (names, "time_s", 35)
    assert frame.attrs["units"]["plant.vent_c"] == "°C"

    panels = trace.plot()
    assert [[line.get_label() for line in panel.lines] for panel in panels] == [
        names[:2],
        *([it] for it in names[2:]),
    ]
    assert (panels[0].get_ylabel(), list(panels[0].lines[1].get_ydata())) == (
        "°C",
        list(frame["plant.vent_c"]),
    )
    with pytest.raises(acnet.UnknownName, match="not in this trace"):
        trace["panel.fan"]


def test_a_run_that_would_overfill_a_trace_is_refused_at_once(car):
    trace = car.record(every="1ms")
    with pytest.raises(acnet.BadInput, match="over its limit"):
        car.run("1h")
    assert (car.time_s, len(trace)) == (0, 1)
