"""A pytest plugin: picks the tests of one suite, and lets none be skipped in silence."""

import os
import subprocess

import pytest

ON_KERNEL = os.environ.get("ACNET_TEST_BUS") == "socketcan"
# A marker whose tests this machine is known not to run. They are listed as skipped, and CI lets that pass.
LACKS = os.environ.get("ACNET_TEST_LACKS", "")
EXCUSE = f"ACNET_TEST_LACKS says that this machine lacks {LACKS}"
SPECIAL = {"vcan", "vm", "install", "compose"}


def pytest_configure(config):
    # Every skip is listed by name, with its reason.
    config.option.reportchars += "s"
    config.option.fold_skipped = False


def pytest_collection_modifyitems(config, items):
    """Without -m, runs what suits the transport that ACNET_TEST_BUS names."""
    if config.option.markexpr:
        return

    def suits(item):
        marks = {mark.name for mark in item.iter_markers()}
        return bool(marks & {"vcan", "both_buses"}) if ON_KERNEL else not marks & SPECIAL

    config.hook.pytest_deselected(items=[item for item in items if not suits(item)])
    items[:] = filter(suits, items)
    for item in items:
        if LACKS and item.get_closest_marker(LACKS):
            item.add_marker(pytest.mark.skip(EXCUSE))
    if ON_KERNEL and not can_create_links():
        for item in items:
            item.add_marker(pytest.mark.skip("needs a kernel with vcan, and the right to create links"))


def can_create_links():
    probe = f"ip link add probe{os.getpid()} type vcan && ip link delete probe{os.getpid()}"
    return subprocess.run(probe, shell=True, capture_output=True).returncode == 0


def fail_if_skipped_in_ci(report):
    is_skip = report.skipped and not hasattr(report, "wasxfail")
    if is_skip and EXCUSE not in report.longrepr[-1] and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"In CI every test must run. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))
