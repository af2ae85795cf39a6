"""`acnet class`: the command, and a lab in Chromium. The server's own rules are tested in crates/io/class."""

import csv
import io
from urllib.parse import urlsplit

import psutil
import pytest
from classroom import Class, Client
from rig import ROOT, wait_for
from selenium.webdriver.support.select import Select

RELAY_LAB = 'name = "Relays"\nvehicles = ["rogue-2015"]\nfaults = ["ipdm ac-relay-open"]\njobs = 1\n'
MARKUP = "<img src=x onerror=alert(1)>Zoë"
FORMULA = '=HYPERLINK("x";"Ben")'


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "relays.toml").write_text(RELAY_LAB)
    return tmp_path / "relays.toml"


def marks(room):
    status, table = room.instructor.asks("/api/marks.csv")
    assert status == 200
    return {row["student"]: row for row in csv.DictReader(io.StringIO(table.decode("utf-8-sig")))}


def test_with_no_argument_it_serves_on_loopback_and_keeps_its_work_to_its_owner(rig, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    process = rig.start("class")
    process.wait_for_output("\nready\n")
    port = 8085 + rig.offset
    assert f"\ninstructor: http://127.0.0.1:{port}/instructor?key=" in process.output()
    assert [it.laddr for it in psutil.Process(process.pid).net_connections()] == [("127.0.0.1", port)]
    kept = [tmp_path / "acnet-class", *(tmp_path / "acnet-class").iterdir()]
    assert len(kept) > 1 and all(path.stat().st_mode & 0o077 == 0 for path in kept)
    assert [Client(port, query).asks("/instructor")[0] for query in ("", "key=wrong")] == [403, 403]
    process.terminate()
    assert process.wait() == 0


@pytest.mark.parametrize("file", sorted((ROOT / "labs").glob("*.toml")), ids=lambda it: it.stem)
def test_each_lab_is_built_in_and_deals_all_its_faults_fairly(rig, tmp_path, file):
    assert rig.acnet("class", file.stem, "--print").stdout == file.read_text()
    assert Class(rig, tmp_path, file.stem).instructor.gets("room")["warnings"] == []


def test_the_lab_in_the_docs_deals_all_its_faults(rig, tmp_path):
    (tmp_path / "mine.toml").write_text(
        (ROOT / "docs" / "class.md").read_text().split("```toml\n")[1].split("```")[0]
    )
    room = Class(rig, tmp_path, tmp_path / "mine.toml").instructor.gets("room")
    assert (room["warnings"], room["lab"]["marking"]["time_allowed_s"]) == ([], 1200)


def test_what_cannot_start_says_why(rig, tmp_path, lab):
    (tmp_path / "quiet.toml").write_text('faults = ["ecm terminator-lost"]')
    (tmp_path / "typo.toml").write_text('faults = ["plant low-charge"]\ntool = ["meter"]')
    room = Class(rig, tmp_path / "taken", lab)
    for args, cause in [
        (["guages"], "did you mean `gauges`"),
        ([tmp_path / "typo.toml"], "typo.toml:2: unknown key `tool`"),
        ([tmp_path / "quiet.toml"], "a customer would notice nothing"),
        ([lab, "--data", tmp_path / "taken"], "another class is using it"),
        ([lab, "--data", lab], "cannot write it"),
        ([lab, "--port", str(room.port)], "--port chooses another"),
    ]:
        data = [] if "--data" in args else ["--data", tmp_path / "new"]
        done = rig.acnet("class", *args, *data, status=None)
        assert done.returncode in (1, 2) and cause in done.stderr and done.stdout == "", done
    assert not (tmp_path / "new").exists()


def test_other_sites_are_kept_out_and_an_allowed_name_is_the_students_address(rig, tmp_path, lab):
    room = Class(rig, tmp_path, lab, "--allow-host", "lab.example")
    assert urlsplit(room.students_url).netloc == f"lab.example:{room.port}"
    ada, start = room.join("Ada"), {"marked": True}
    assert ada.asks("/api/lobby", Host="lab.example")[0] == 200
    assert ada.asks("/api/lobby", Host="other.example")[0] == 403
    assert ada.asks("/api/start", start, Origin="http://other.example")[0] == 403
    assert ada.asks("/api/start", start, **{"Content-Type": "text/plain"})[0] == 415
    assert ada.gets("lobby")["inHand"] is None


def test_kill_9_loses_no_finished_job_and_no_step_and_names_stay_text_in_the_marks(rig, tmp_path, lab):
    room = Class(rig, tmp_path, lab)
    students = {name: room.join(name) for name in (FORMULA, MARKUP, "007")}
    for student in students.values():
        student.does("start", marked=True)
        student.does("service", do="replace", part="ac-relay")
        student.does("bay", do="fast-forward", seconds=130)
    students[FORMULA].does("hand-back")
    room.process.kill()
    room.process.wait()

    again = Class(rig, tmp_path, lab, port=room.port)
    assert (again.instructor_url, again.students_url) == (room.instructor_url, room.students_url)
    students[MARKUP].does("hand-back")
    assert {name: row["mark"] for name, row in marks(again).items()} == {
        f"'{FORMULA}": "80",
        MARKUP: "80",
        "'007": "",
    }


def join(page, room, name):
    page.browser.get(room.students_url)
    page.type('[name="student"]', name)
    page.expect("#lab", "Relays")
    assert page.texts("#student") == [name]


def run_test(page, verdict):
    page.click('[name="performance-test"]')
    page.expect("#test-state", "Settling")
    page.click('[name="skip-test"]')
    page.expect('#performance [data-value="plant.vent_c"] .status', verdict)


def replace(page, part):
    page.click('.counter [value="Fuses, relays and switches"]')
    for _ in ("press", "confirm"):
        page.click(f'.parts [value="{part}"]')
    page.expect(".job-line", "Replacing")
    page.click('[name="skip-job"]')
    page.expect(".job-line", "No job in hand")


def hand_back(page):
    page.click('[name="hand-back"]')
    page.press('[name="confirm-hand-back"]')
    page.expect("#points")
    return page.texts("#points")[0]


def test_two_students_and_an_instructor_go_through_a_lab(rig, tmp_path, lab, page):
    room, browser = Class(rig, tmp_path, lab), page.browser
    windows = {}
    for name in (MARKUP, FORMULA):
        windows[name] = page.new_window()
        join(page, room, name)
        page.press('[name="start"]')
        page.expect(".complaint", "does not cool at all")

    # The second tries a fuse, and is given a hint and one more fault.
    replace(page, "ac-fuse")
    windows["instructor"] = page.new_window()
    browser.get(room.instructor_url)
    page.expect("#count", "2 joined, 2 at work")
    assert sorted(page.texts(".tile h3")) == [MARKUP, FORMULA] and page.texts(".chip") == []
    page.click('[name="answers"]')
    page.expect('[data-student="2"] .chips', "ipdm ac-relay-open.*1 wasted")
    page.press('[data-student="2"] [name="look-in"]')
    page.expect(".job-line", "No job in hand")
    page.type('[name="hint"]', "<b>Follow</b> the volts")
    page.expect('[name="fault"]', "blower-relay-open")
    Select(page.find('[name="fault"]')).select_by_visible_text("bcm blower-relay-open")
    page.click('[name="add-fault"]')
    page.expect(".notes", "added a fault")

    # The first, whose car has felt none of that, finds the relay, and goes on after a reload and a crash.
    browser.switch_to.window(windows[MARKUP])
    run_test(page, "high")
    page.expect("#senses", "clutch's plate stands still.*The blower runs")
    page.click('#wiring [value="volts"]')
    for point, volts in (("ac-relay-3", r"1[34]\.\d\dV"), ("ac-relay-5", r"0\.000V")):
        page.press(f'[data-point="{point}"]')
        page.expect(".meter output", volts)
    replace(page, "ac-relay")
    browser.refresh()
    page.expect("#clutch", "engaged")
    room.process.kill()
    page.expect("#connection", "Offline")
    room = Class(rig, tmp_path, lab, port=room.port)
    page.expect("#connection", "Live")
    run_test(page, "in band")
    page.expect("#job-card", "Performance test passed")
    assert page.texts(".notes li") == [] and hand_back(page) == "100 of 100"
    page.expect("#fault-0", "contacts do not close.*A short way.*A/C relay terminal 5.*Replace: A/C relay")
    page.expect("#steps", "Measured 0.00 V from A/C relay terminal 5")
    page.press('[name="home"]')
    page.expect("#lab", "You have done every marked job")

    browser.switch_to.window(windows[FORMULA])
    page.expect("#connection", "Live")
    page.expect(".notes", "says: <b>Follow</b> the volts")
    replace(page, "ac-relay")
    replace(page, "blower-relay")
    assert hand_back(page) == "65 of 100"
    page.expect(".mark", "did not pass a performance test.*Wasted, at 15 each: Replace: A/C fuse")

    browser.switch_to.window(windows["instructor"])
    browser.get(room.instructor_url)
    page.expect('[data-student="2"]', "Finished.*Job 1: 65/100")
    browser.execute_cdp_cmd(
        "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)}
    )
    page.press('[name="marks"]')
    wait_for((tmp_path / "marks.csv").exists, "the marks")
    rows = csv.DictReader(io.StringIO((tmp_path / "marks.csv").read_text("utf-8-sig")))
    assert [(row["student"], row["mark"], row["hints"]) for row in rows] == [
        (MARKUP, "100", "0"),
        (f"'{FORMULA}", "65", "1"),
    ]


def test_every_page_fits_a_phone_a_tablet_a_laptop_and_a_finger(rig, tmp_path, lab, page):
    lab.write_text(RELAY_LAB + 'tools = ["meter"]')
    room = Class(rig, tmp_path, lab)
    student = room.join("W" * 60)
    student.does("start", marked=True)
    student.does("service", do="replace", part="air-mix-door")
    student.does("hand-back")
    student.does("start", marked=False)
    student.does("own-hint")
    site = f"http://127.0.0.1:{room.port}"
    pages = {
        room.students_url: "#join",
        f"{site}/?{student.query}": "#finished",
        f"{site}/?{student.query}&job=0": "#steps",
        f"{site}/bench?{student.query}": ".notes li",
        room.instructor_url: ".tile",
        f"{site}/bench?{room.instructor.query}&student=1": "#look-in bdi:not(:empty)",
    }
    for width in (360, 768, 1366):
        page.be_touch_screen(width)
        for url, last_part in pages.items():
            page.browser.get(url)
            page.expect(last_part)
            assert page.misfits(width) == [], f"{url} at {width}"
    assert page.texts("#wiring") and not page.texts("#gauges, #pipes, #leaks, #scan, #bus")
