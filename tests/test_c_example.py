"""`acnet check` passes the C example in each of its forms, and fails a bug in it under the right rule."""

import re
import shutil
from pathlib import Path

import acnet
import pytest
from c_programs import IPDM_SOURCE, make_ipdm
from junitparser import JUnitXml
from rig import BIN_DIR, ROOT

PLACE_OF_THE_FAIL_SAFE = "    // The fail-safe belongs here.\n"

# The rule that each must break, and the edit that plants it.
BUGS = {
    "no fail-safe fan": ("FSF-2", "control.c", "control->is_supervising && in->ecm_lost", "false"),
    "a fail-safe with the key off": ("FSF-2", "control.c", "supervising = on &&", "supervising ="),
    "no timeout": ("FSF-2", "network.c", " TIMEOUT_MS = 2000", " TIMEOUT_MS = 2000000"),
    "a hasty timeout": ("FSF-2", "network.c", " TIMEOUT_MS = 2000", " TIMEOUT_MS = 200"),
    "one message unwatched": ("FSF-3", "network.c", " || lost[ECM_CLIMATE]", ""),
    "a wrong period": ("NET-1", "network.c", "PERIOD_MS = 100", "PERIOD_MS = 200"),
    "a wrong ID": ("NET-1", "network.c", "0x625", "0x652"),
    "a wrong length": ("NET-1", "network.c", "POWER_STATUS_ID, 6", "POWER_STATUS_ID, 8"),
    "no sleep": ("NET-2", "network.c", "is_due && is_awake", "is_due"),
    "no CRC check": ("NET-5", "network.c", "frame->data[7] != crc8_sae_j1850(frame->data, 7)", "false"),
    "no counter check": ("NET-6", "network.c", "return follows;", "return true;"),
    "a lax counter check": ("NET-6", "network.c", "== (mailbox->counter + 1) % 16", "!= mailbox->counter"),
    "no wrap at 15": ("NET-6", "network.c", "(mailbox->counter + 1) % 16", "mailbox->counter + 1"),
    "no length check": ("NET-7", "network.c", "frame->length != message->length", "false"),
    "a fan that does not follow": ("FAN-3", "control.c", "in->fan_demand_pct;", "40;"),
    "a wrong scale for the ECV": ("CMP-8", "network.c", "[AMP_CLIMATE][0] * PCT_PER_BIT", "[AMP_CLIMATE][0]"),
    "a relay that is not reported": ("REQ-2", "network.c", "{0, relay_bit}", "{0, 0}"),
    "a relay that stays closed": ("REQ-2", "control.c", "in->compressor_request;", "true;"),
    "a relay that ignores the key": ("REQ-6", "control.c", "out = {0}", "out = {in->compressor_request}"),
    "a self-test after nine doors": ("DIA-5", "auto_test.c", "DOOR_OPERATIONS = 10", "DOOR_OPERATIONS = 9"),
    "a self-test of two rounds": ("DIA-5", "auto_test.c", "ROUNDS = 3", "ROUNDS = 2"),
    "a wrong refusal": ("UDS-1", "uds.c", "WRONG_LENGTH = 0x13", "WRONG_LENGTH = 0x31"),
    "a wrong sequence number": ("UDS-1", "isotp.c", "CONSECUTIVE | response->sequence", "CONSECUTIVE"),
    "no block size": ("UDS-1", "isotp.c", "block_size > 0 ? block_size : SIZE_MAX", "SIZE_MAX"),
    "no U1000": ("UDS-2", "ecu.c", "? CHECK_FAILED", "? CHECK_PASSED"),
    "a U1000 that cannot be cleared": ("UDS-2", "uds.c", "it->u1000->status = 0;", ""),
    "a test that outlasts its session": ("UDS-3", "uds.c", "is_extended(uds, now_ms) && is_on", "is_on"),
}


def assert_passes_with_no_warning(rig, ecu, *options):
    junit = rig.folder / "check.xml"
    said = rig.acnet("check", "ipdm", "--ecu", f"ipdm={ecu}", "--junit", junit, *options).stdout
    cases = [case for suite in JUnitXml.fromfile(junit) for case in suite]
    assert any(case.is_passed for case in cases)
    assert [case.name for case in cases if not case.is_passed and not case.is_skipped] == []
    assert "warn" not in said.lower()


def edit(path, old, new):
    text = path.read_text()
    assert text.count(old) == 1
    path.write_text(text.replace(old, new))


@pytest.mark.parametrize("name", ["ipdm", "ipdm.fmu"])
def test_the_whole_ecu_passes_every_case_on_every_vehicle(rig, c_ipdm, name):
    assert_passes_with_no_warning(rig, c_ipdm / name)


@pytest.mark.parametrize("name", ["ipdm-ports.fmu", "ipdm-ports-fmi2.fmu"])
def test_the_logic_behind_plain_ports_passes_all_but_uds(rig, c_ipdm, name):
    assert_passes_with_no_warning(rig, c_ipdm / name, "--skip", "UDS")


def test_the_program_refuses_a_step_that_it_cannot_keep_its_periods_with(rig, c_ipdm):
    for step_ms in ("0", "101", "10ms"):
        assert "from 1 to 100" in rig.run(c_ipdm / "ipdm", step_ms, status=2).stderr


def test_the_docs_lead_from_a_red_check_to_a_green_one_and_through_gdb_word_for_word(
    rig, tmp_path, monkeypatch
):
    page = (ROOT / "docs" / "own-ecu.md").read_text()
    (first_steps, *_), (fail_safe,) = (re.findall(f"```{kind}\n(.*?)```", page, re.S) for kind in ("sh", "c"))
    copy, build, run_check = first_steps.splitlines()
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")
    rig.env["PATH"] = f"{BIN_DIR}:{rig.env['PATH']}"

    red = rig.run("sh", "-ec", f"{copy}\n{build}\n{run_check}", status=1).stdout
    assert "\nipdm: 2 rules FAILED: FSF-2 FSF-3\n" in red and "ipdm: 2 rules FAILED: FSF-2 FSF-3" in page
    edit(Path("my-ipdm.c"), PLACE_OF_THE_FAIL_SAFE, fail_safe)
    green = rig.run("sh", "-ec", f"{build}\n{run_check}").stdout
    assert "warn" not in green and "FAIL" not in green

    shutil.which("gdb") or pytest.skip("needs gdb")
    (words,), commands = re.findall(r"^\$ gdb (.*)", page, re.M), re.findall(r"^\(gdb\) (.*)", page, re.M)
    said = rig.run("gdb", "-batch", *(f"-ex={it}" for it in commands), *words.split()).stdout
    assert re.search(r"^\$1 = \d+$", page, re.M)[0] in said and "pass  FSF-2" in said


@pytest.mark.parametrize(("rule", "file", "old", "new"), BUGS.values(), ids=BUGS)
def test_a_bug_fails_under_its_rule(tmp_path, rule, file, old, new):
    source = shutil.copytree(IPDM_SOURCE, tmp_path / "source", ignore=shutil.ignore_patterns("build"))
    edit(source / file, old, new)
    program = tmp_path / "ipdm"
    # Without -Werror, since an edit may leave something unused.
    make_ipdm(tmp_path, "CFLAGS=-std=c11", str(program), source=source)
    report = acnet.check("ipdm", program, vehicle="reference")
    assert any(result.verdict == "pass" for result in report)
    assert report.rules[rule] == "fail"
